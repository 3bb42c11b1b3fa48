package validate

import (
	"fmt"
	"slices"
	"strings"

	library "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// Topic says which of a validator's complaints is of interest.
type Topic struct {
	// Location leads through the message, by names and indexes.
	Location []string
	// Name is the member there that is missing or refused, if any.
	Name    string
	Keyword string
}

// Describe words the complaint that is nearest to the topic, the same on every run.
func Describe(failure *library.ValidationError, topic Topic) string {
	var nearest []*library.ValidationError
	best := -1
	var visit func(e *library.ValidationError)
	visit = func(e *library.ValidationError) {
		if _, isName := e.ErrorKind.(*kind.PropertyNames); isName {
			// The library goes on writing to this slice.
			e.InstanceLocation, e.Causes = nil, nil
		}
		switch e.ErrorKind.(type) {
		case *kind.Schema, *kind.Group, *kind.AllOf:
		default:
			if score := topic.nearness(e); score > best {
				best, nearest = score, append(nearest[:0], e)
			} else if score == best {
				nearest = append(nearest, e)
			}
		}
		for _, cause := range e.Causes {
			visit(cause)
		}
	}
	visit(failure)
	texts := make([]string, len(nearest))
	for i, e := range nearest {
		texts[i] = topic.word(e)
	}
	return slices.Min(texts)
}

func (t Topic) nearness(e *library.ValidationError) (score int) {
	shared := 0
	for shared < min(len(t.Location), len(e.InstanceLocation)) && t.Location[shared] == e.InstanceLocation[shared] {
		shared++
	}
	score = 8 * shared
	if rest := e.InstanceLocation[shared:]; len(rest) > 0 && rest[0] == t.Name || slices.Contains(names(e), t.Name) {
		score += 4
	} else if len(rest) == 0 {
		score++
	}
	if path := e.ErrorKind.KeywordPath(); len(path) > 0 && path[0] == t.Keyword {
		score += 2
	}
	if _, isName := e.ErrorKind.(*kind.PropertyNames); isName && t.Keyword == "propertyNames" {
		score += 8 * (len(t.Location) + 1)
	}
	return score
}

func names(e *library.ValidationError) []string {
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return k.Missing
	case *kind.AdditionalProperties:
		return k.Properties
	default:
		return nil
	}
}

func (t Topic) word(e *library.ValidationError) string {
	const longest = 200
	name := t.Name
	if all := names(e); len(all) > 0 && !slices.Contains(all, name) {
		name = slices.Min(all)
	}
	var text string
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		text = fmt.Sprintf("missing property %.*q", longest, name)
	case *kind.AdditionalProperties:
		text = fmt.Sprintf("property %.*q is not allowed", longest, name)
	case *kind.PropertyNames:
		text = fmt.Sprintf("the name %.*q is not allowed", longest, k.Property)
	case *kind.Minimum, *kind.Maximum, *kind.ExclusiveMinimum, *kind.ExclusiveMaximum, *kind.MultipleOf:
		// The library's own words round the numbers.
		text = "the number breaks " + k.KeywordPath()[0]
	case *kind.AnyOf:
		text = "no branch of anyOf takes the value"
	case *kind.Not:
		text = `the value is excluded by "not"`
	case *kind.FalseSchema:
		text = "no value is allowed"
	case *kind.Enum:
		text = "the value is not in the enum"
	case *kind.Format:
		text = "the string is no valid " + k.Want
	case *kind.Pattern:
		text = fmt.Sprintf("the string does not match %.*q", longest, k.Want)
	default:
		bare := library.ValidationError{ErrorKind: k}
		text = fmt.Sprintf("%.*s", longest, strings.TrimPrefix(bare.Error(), "at '': "))
	}
	if len(e.InstanceLocation) == 0 {
		return text
	}
	return fmt.Sprintf("at %.*q, %s", longest, "/"+strings.Join(e.InstanceLocation, "/"), text)
}
