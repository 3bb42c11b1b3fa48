package registry

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Role is what a grant allows. Each allows all that the ones before it do.
type Role int

// The roles. The zero Role allows nothing.
const (
	Reader Role = iota + 1
	Writer
	Owner
	Admin
)

var roleNames = []string{"none", "reader", "writer", "owner", "admin"}

func (r Role) String() string { return roleNames[r] }

// ParseRole reads a role's name, in any letter case.
func ParseRole(text string) (Role, error) {
	if i := slices.Index(roleNames, strings.ToLower(text)); i > 0 {
		return Role(i), nil
	}
	return 0, fmt.Errorf("unknown role %.40q: use reader, writer, owner or admin", text)
}

const (
	wildcard        = "*"
	maxPatternBytes = 1024
)

// Grant gives a role over the subjects that match a pattern. The zero Grant gives nothing.
type Grant struct {
	role             Role
	context, subject glob
}

// GrantAll gives a role over every subject in every context.
func GrantAll(role Role) Grant { return Grant{role, wildcard, wildcard} }

// ParseGrant reads ROLE:PATTERN, where a star stands for any run of characters.
//
//	reader:*            everything; so is a role alone
//	writer:orders-*     in the default context
//	owner::.team:*      all of a context; ":.:*" is the default one
//	reader::*:orders-*  in every context
func ParseGrant(text string) (Grant, error) {
	name, pattern, narrowed := strings.Cut(text, ":")
	role, err := ParseRole(name)
	if err != nil {
		return Grant{}, fmt.Errorf("grant %.80q: %w", text, err)
	}
	grant := GrantAll(role)
	if !narrowed || pattern == wildcard {
		return grant, nil
	}
	context, subject, closed := DefaultContext, pattern, true
	if strings.HasPrefix(pattern, ":") {
		context, subject, closed = strings.Cut(pattern[1:], ":")
		if subject == "" {
			subject = wildcard
		}
	}
	grant.context, grant.subject = glob(context), glob(subject)
	var fault string
	switch {
	case pattern == "":
		fault = "the pattern is empty: write * for every subject"
	case len(pattern) > maxPatternBytes:
		fault = fmt.Sprintf("the pattern is longer than %d bytes", maxPatternBytes)
	case !utf8.ValidString(pattern) || strings.ContainsFunc(pattern, unicode.IsControl):
		fault = "the pattern has a control character, or is not UTF-8"
	case pattern != strings.Trim(pattern, " "):
		fault = "the pattern starts or ends with a space"
	case !closed, context != wildcard && !strings.HasPrefix(context, DefaultContext), lacksColon(pattern):
		fault = "a context is written with a dot and between colons, as in " + name + "::.team:*"
	case context == GlobalContext:
		fault = "the global settings are an admin's alone"
	case role == Admin && !grant.everywhere():
		fault = "admin is over everything and takes no narrower pattern: use owner"
	default:
		return grant, nil
	}
	return Grant{}, fmt.Errorf("grant %.80q: %s", text, fault)
}

// lacksColon spots a context whose first colon was taken for the one after the role.
func lacksColon(pattern string) bool {
	first, _, cut := strings.Cut(pattern, ":")
	return cut && (first == wildcard || strings.HasPrefix(first, DefaultContext))
}

// Role returns the role that the grant gives.
func (g Grant) Role() Role { return g.role }

// String returns what [ParseGrant] reads.
func (g Grant) String() string {
	switch {
	case g.everywhere():
		return g.role.String() + ":" + wildcard
	case g.context == DefaultContext && g.subject != wildcard && !strings.ContainsAny(string(g.subject), ": "):
		return g.role.String() + ":" + string(g.subject)
	}
	return g.role.String() + "::" + string(g.context) + ":" + string(g.subject)
}

// MarshalText writes what [Grant.String] does.
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads what [ParseGrant] does.
func (g *Grant) UnmarshalText(text []byte) (err error) {
	*g, err = ParseGrant(string(text))
	return err
}

func (g Grant) everywhere() bool { return g.context == wildcard && g.subject == wildcard }

// covers takes a context itself to be covered only when all its subjects are.
func (g Grant) covers(name Name) bool {
	if name.isContext() {
		return g.subject == wildcard && g.context.matches(name.Context)
	}
	return g.context.matches(name.Context) && g.subject.matches(name.Subject)
}

// glob is a pattern whose only special character is the star. Those of the
// standard library give a meaning to slashes and brackets, which names may hold.
type glob string

func (g glob) matches(text string) bool {
	part, rest, starred := strings.Cut(string(g), wildcard)
	if !starred {
		return text == part
	}
	text, found := strings.CutPrefix(text, part)
	for found {
		if part, rest, starred = strings.Cut(rest, wildcard); !starred {
			return strings.HasSuffix(text, part)
		}
		_, text, found = strings.Cut(text, part)
	}
	return false
}
