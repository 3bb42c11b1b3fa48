package registry

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// DefaultContext holds the subjects whose names have no context.
	DefaultContext = "."
	// GlobalContext holds no subjects, only the config and mode of last resort.
	GlobalContext = ".__GLOBAL"

	contextMark = ":."
	// EveryContext starts a prefix that is looked for in all contexts.
	EveryContext = ":*:"
)

// Name is a subject in a context. With an empty Subject it stands, in config
// and modes, for the context itself.
type Name struct {
	Context string
	Subject string
}

var (
	defaultScope = Name{Context: DefaultContext}
	globalScope  = Name{Context: GlobalContext}
)

// ParseName reads a plain name, or a qualified one such as ":.dev:orders".
func ParseName(text string) Name {
	return parseNameIn(DefaultContext, text)
}

// parseNameIn reads a name that lies in context unless it names another.
func parseNameIn(context, text string) Name {
	if !IsQualified(text) {
		return Name{Context: context, Subject: text}
	}
	context, subject, _ := strings.Cut(text[1:], ":")
	if context == DefaultContext {
		// The default context is not written, so what follows must not look like one.
		return ParseName(subject)
	}
	return Name{Context: context, Subject: subject}
}

// IsQualified reports whether text starts with a context.
func IsQualified(text string) bool { return strings.HasPrefix(text, contextMark) }

// String returns the qualified name, which leaves out the default context.
func (n Name) String() string {
	switch {
	case n.Context == DefaultContext:
		return n.Subject
	case n == globalScope:
		return ":" + GlobalContext + ":" // a constant, since each look for a config or mode ends here
	}
	return ":" + n.Context + ":" + n.Subject
}

func (n Name) isContext() bool { return n.Subject == "" }

func (n Name) scope() Name { return Name{Context: n.Context} }

// validateScope checks a name that config or a mode is to be stored under.
func (n Name) validateScope(limits Limits) error {
	text := n.String()
	switch {
	case len(text) > limits.NameBytes:
		return refuse(InvalidSubject, "The subject name has %d bytes, past the limit of %d (max-name-size).", len(text), limits.NameBytes)
	case !utf8.ValidString(text):
		return refuse(InvalidSubject, "The subject name %q is not valid UTF-8.", text)
	case hasControl(text):
		return refuse(InvalidSubject, "The subject name %q has a control character.", text)
	case n.Subject == "__GLOBAL", n.Subject == "__EMPTY", strings.HasPrefix(text, EveryContext):
		return refuse(InvalidSubject, "The subject name %q is reserved.", text)
	}
	return nil
}

// hasControl is several times as fast as [strings.ContainsFunc], which makes a call for each rune.
func hasControl(text string) bool {
	for _, r := range text {
		if unicode.IsControl(r) {
			return true
		}
	}
	return false
}

// validateSubject checks a name that a schema is to be stored under.
func (n Name) validateSubject(limits Limits) error {
	if n.Context == GlobalContext {
		return refuse(InvalidSubject, "The context %s holds config and modes only.", GlobalContext)
	}
	if n.Context == reservedContext {
		return refuse(InvalidSubject, "The context %s is reserved: that is what Glue's and Azure's clients call the default context.", reservedContext)
	}
	return n.validateScope(limits)
}

// spellable reports whether a name that was put together from parts reads back as itself.
func (n Name) spellable() bool {
	if n.Context == DefaultContext {
		return !IsQualified(n.Subject)
	}
	return strings.HasPrefix(n.Context, DefaultContext) && !strings.Contains(n.Context, ":")
}

func (n Name) requireSpellable() error {
	if !n.spellable() {
		return refuse(InvalidSubject, "A context's name cannot hold a colon, and a name in the default context cannot start with %q.", contextMark)
	}
	return nil
}
