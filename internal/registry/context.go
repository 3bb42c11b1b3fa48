package registry

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// DefaultContextName is what clients that write no dot call the default context.
const DefaultContextName = "default-registry"

// reservedContext would go by the same name as the default one.
const reservedContext = "." + DefaultContextName

// ContextNamed returns the context that a name without a dot stands for.
func ContextNamed(name string) string {
	if name == DefaultContextName {
		return DefaultContext
	}
	return "." + name
}

// NameOfContext is the reverse of [ContextNamed].
func NameOfContext(context string) string {
	return cmp.Or(strings.TrimPrefix(context, "."), DefaultContextName)
}

// ContextDetails is the record of a context.
type ContextDetails struct {
	Details
	// Format, if set, is the only one that the context takes, through any API.
	Format schema.Format `json:"format,omitzero"`
	// Properties must not be changed in place.
	Properties map[string]string `json:"properties,omitempty"`
}

// bare reports whether the record holds nothing that anyone has said.
func (d *ContextDetails) bare() bool {
	return d == nil || d.Description == "" && d.Format == "" && len(d.Tags)+len(d.Properties) == 0
}

// ContextInfo describes a context.
type ContextInfo struct {
	Context string
	ContextDetails
	// Level is its own or the one that it inherits.
	Level schema.Level
}

func (s *Snapshot) requireContext(context string) error {
	if _, listed := s.contexts.Get(context); !listed && context != DefaultContext {
		return refuse(ContextNotFound, "Context '%s' not found.", context)
	}
	return nil
}

// DescribeContext fails as ContextNotFound. The default context always exists,
// with times of 0 until something is written to it.
func (s *Snapshot) DescribeContext(context string) (ContextInfo, error) {
	if err := s.requireContext(context); err != nil {
		return ContextInfo{}, err
	}
	return s.describeContext(context), nil
}

func (s *Snapshot) describeContext(context string) ContextInfo {
	info := ContextInfo{Context: context, Level: s.level(Name{Context: context})}
	if record := s.contextDetails.get(context); record != nil {
		info.ContextDetails = *record
	} else if key, found := firstKeyIn(s.subjects, context, ""); found {
		created := s.subjects.get(key).versions[0].Created
		info.Created, info.Updated = created, created
	}
	return info
}

// ContextsAfter yields the contexts that sort after one, or after "" all of them,
// the default one first.
func (s *Snapshot) ContextsAfter(after string) iter.Seq[ContextInfo] {
	return func(yield func(ContextInfo) bool) {
		if after < DefaultContext && !yield(s.describeContext(DefaultContext)) {
			return
		}
		s.contexts.Ascend(after+separator, func(context, _ string) bool {
			return context == reservedContext || yield(s.describeContext(context))
		})
	}
}

// ContextEdit changes a context. A zero field changes nothing.
type ContextEdit struct {
	Edit
	Format schema.Format
	// Properties, unless nil, replace all that there were.
	Properties map[string]string
	// Blur, if set, gives a level as the client sees it. A context that exists
	// keeps its level if the client could not tell that from the one it asks for.
	Blur func(schema.Level) schema.Level
}

// Presence is what a write expects of the thing that it names.
type Presence int

// A write that finds otherwise fails as AlreadyExists, or as not found.
const (
	MustExist Presence = iota
	MustBeNew
	NewOrExisting
)

// PutContext creates or changes a context, and returns it as it then is.
func (r *Registry) PutContext(ctx context.Context, name string, presence Presence, edit ContextEdit) (ContextInfo, error) {
	scope := Name{Context: name}
	return write(ctx, r, onScope("create or change", scope), func(s *Snapshot, work *workbench) (ContextInfo, []change, error) {
		if err := cmp.Or(scope.validateSubject(s.settings.Limits), scope.requireSpellable()); err != nil {
			return ContextInfo{}, nil, err
		}
		info, missing := s.DescribeContext(name)
		switch {
		case missing != nil && presence == MustExist:
			return info, nil, missing
		case missing == nil && presence == MustBeNew:
			return info, nil, refuse(AlreadyExists, "Context '%s' already exists.", name)
		}
		level := edit.Level
		if missing == nil && edit.Blur != nil && edit.Blur(info.Level) == level {
			level = info.Level
		}
		changes, err := s.setLevel(scope, level, false)
		if err = cmp.Or(s.requireWritable(scope), err, s.requireFormatFits(info, name, edit.Format), requireModest("properties", edit.Properties, "")); err != nil {
			return info, nil, err
		}
		now := work.stamped().millis
		info.Context, info.Level, info.Format, info.Created = name, cmp.Or(level, s.level(scope)), cmp.Or(edit.Format, info.Format), cmp.Or(info.Created, now)
		if edit.Properties != nil {
			info.Properties = edit.Properties
		}
		if missing != nil {
			changes = append(changes, setContext{name, true})
		}
		info.Details, err = info.edited(edit.Edit, now)
		record := info.ContextDetails
		return info, append(changes, setContextDetails{name, &record}), err
	})
}

// requireFormatFits refuses to fix a context to a format that one of its subjects lacks.
func (s *Snapshot) requireFormatFits(was ContextInfo, context string, format schema.Format) error {
	switch {
	case format == "" || format == was.Format:
		return nil
	case !knownFormat(format):
		return refuse(WrongFormat, "The format %.40q is unknown.", format)
	case context == DefaultContext:
		return refuse(NotPermitted, "The default context (%s) takes every format, and cannot be fixed to one.", DefaultContextName)
	}
	for name := range s.namesIn(context) {
		if held := s.formatOf(name); held != "" && held != format {
			return refuse(WrongFormat, "Context '%s' cannot be fixed to %s: its subject '%s' is %s.", context, format, name.Subject, held)
		}
	}
	return nil
}

// requireContextTakes refuses a format other than the one that a context is fixed to.
func (s *Snapshot) requireContextTakes(context string, format schema.Format) error {
	if record := s.contextDetails.get(context); record != nil && record.Format != "" && record.Format != format {
		return refuse(WrongFormat, "Context '%s' takes only %s schemas, and this one is %s.", context, record.Format, format)
	}
	return nil
}

// enterContext returns the changes that make a context exist, with its times.
func (s *Snapshot) enterContext(context string, now int64) []change {
	if s.contextDetails.get(context) != nil {
		return nil
	}
	created := cmp.Or(s.describeContext(context).Created, now)
	changes := []change{setContextDetails{context, &ContextDetails{Details: Details{Created: created, Updated: created}}}}
	if s.requireContext(context) != nil {
		changes = append(changes, setContext{context, true})
	}
	return changes
}

// DeleteContext stops listing a context that holds no subjects. Its config and
// mode stay.
func (r *Registry) DeleteContext(ctx context.Context, name string) error {
	scope := Name{Context: name}
	_, err := write(ctx, r, onScope("delete", scope), func(s *Snapshot, _ *workbench) (Name, []change, error) {
		notEmpty := refuse(ContextNotEmpty, "The specified context '%s' is not empty.", name)
		for range s.subjectsIn(scope) {
			return scope, nil, notEmpty
		}
		for range s.namesIn(name) {
			return scope, nil, notEmpty
		}
		if _, listed := s.contexts.Get(name); !listed {
			return scope, nil, nil
		}
		if err := s.requireWritable(scope); err != nil && !s.contextDetails.get(name).bare() {
			return scope, nil, err
		}
		return scope, s.leaveContext(name), s.requireOpen()
	})
	return err
}

func (s *Snapshot) leaveContext(context string) []change {
	changes := []change{setContext{name: context}}
	if s.contextDetails.get(context) != nil {
		changes = append(changes, setContextDetails{name: context})
	}
	return changes
}
