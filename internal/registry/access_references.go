package registry

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// A visible schema may refer to a hidden one. Its own text and list of references
// are served; nothing that was worked out from the hidden text is.

const withheldMessage = "The details are withheld, since a schema involved refers to a subject outside your grants."

// refersToHidden reports whether any of the schemas does, directly or not.
func (s *Snapshot) refersToHidden(schemas ...*Schema) bool {
	if s.caller == nil {
		return false
	}
	seen := map[*Schema]bool{}
	for waiting := slices.Clip(schemas); len(waiting) > 0; waiting = waiting[1:] {
		for _, reference := range waiting[0].References {
			target, err := s.target(waiting[0].Context, reference)
			if err != nil {
				return true
			}
			if !seen[target.Schema] {
				seen[target.Schema], waiting = true, append(waiting, target.Schema)
			}
		}
	}
	return false
}

func (s *Snapshot) requireVisibleReferences(schemas ...*Schema) error {
	if s.refersToHidden(schemas...) {
		return refuse(Forbidden, "The schema refers, directly or not, to a subject that '%s' may not read.", s.caller.Name)
	}
	return nil
}

func schemasOf(versions []*Version) []*Schema {
	schemas := make([]*Schema, len(versions))
	for i, v := range versions {
		schemas[i] = v.Schema
	}
	return schemas
}

// withhold keeps the outcome of a check against a subject, and one bare finding
// for each version that refers to something hidden.
func (s *Snapshot) withhold(result schema.Result, held *subject) schema.Result {
	if s.caller == nil || len(result.Findings) == 0 {
		return result
	}
	findings, hidden := result.Findings, map[int]bool{}
	result.Findings = nil
	for _, f := range findings {
		hides, met := hidden[f.Version]
		if v := held.version(f.Version); !met && v != nil {
			hides = s.refersToHidden(v.Schema)
			hidden[f.Version] = hides
		}
		if !hides {
			result.Findings = append(result.Findings, f)
		} else if !met {
			result.Findings = append(result.Findings, withheld(f))
		}
	}
	// A suggestion is made to pass against every version, with a finding or not.
	if result.Suggestion != "" && s.refersToHidden(schemasOf(held.all())...) {
		result.Suggestion = ""
	}
	return result
}

func withheld(f schema.Finding) schema.Finding {
	return schema.Finding{Rule: f.Rule, Severity: f.Severity, Direction: f.Direction, Version: f.Version, Message: withheldMessage}
}
