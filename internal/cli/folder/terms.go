package folder

import (
	"cmp"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// terms stand apart from the metadata so that naming an owner keeps the tags
// that the registry holds, on which encryption may depend.
type terms struct {
	Owner           string `yaml:"owner,omitempty"`
	Contact         string `yaml:"contact,omitempty"`
	Freshness       string `yaml:"freshness,omitempty"`
	ChangeProcedure string `yaml:"changeProcedure,omitempty"`
}

type term struct{ key, property, value string }

func (t terms) setTerms() []term {
	return slices.DeleteFunc([]term{
		{"owner", schema.OwnerProperty, t.Owner},
		{"contact", schema.ContactProperty, t.Contact},
		{"freshness", schema.FreshnessProperty, t.Freshness},
		{"changeProcedure", schema.ChangeProcedureProperty, t.ChangeProcedure},
	}, func(t term) bool { return t.value == "" })
}

func (t terms) underTerms(later terms) terms {
	return terms{
		cmp.Or(later.Owner, t.Owner), cmp.Or(later.Contact, t.Contact),
		cmp.Or(later.Freshness, t.Freshness), cmp.Or(later.ChangeProcedure, t.ChangeProcedure),
	}
}

// properties is nil if no term is set.
func (t terms) properties() map[string]string {
	if t == (terms{}) {
		return nil
	}
	properties := map[string]string{}
	for _, term := range t.setTerms() {
		properties[term.property] = term.value
	}
	return properties
}
