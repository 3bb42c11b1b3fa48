package registry

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// Match is a version that holds the content of a request.
type Match struct {
	*Version
	// Exact is false if the content is only equivalent: see [equivalent].
	Exact bool
}

// match searches the versions of the submission's subject that fit, newest
// first, for the same content, and failing that for equivalent content.
func (w *workbench) match(s *Snapshot, sub submission, fits func(*Version) bool) (Match, error) {
	held := s.subject(sub.subject)
	prints, err := w.fingerprints(s, held, sub)
	if err != nil {
		return Match{}, err
	}
	for v := range held.bearing(prints.canonical) {
		if stored := v.Schema; fits(v) && stored.prints.canonical == prints.canonical && stored.Format == sub.Format && sameAttachments(sub.Content, stored.withoutText()) {
			w.rememberMatch()
			return Match{Version: v, Exact: true}, nil
		}
	}
	for v := range held.bearing(prints.identity) {
		if fits(v) && v.Schema.prints.identity == prints.identity && equivalent(sub.Content, v) {
			w.rememberMatch()
			return Match{Version: v}, nil
		}
	}
	return Match{}, nil
}

func sameAttachments(a, b Content) bool {
	return slices.Equal(a.References, b.References) && sameMetadata(a.Metadata, b.Metadata) && sameRules(a.Rules, b.Rules)
}

// equivalent is for content with the same identity as the version's. It allows
// for a client that sends references written in place, and for a version
// number in the metadata of just one side.
func equivalent(request Content, v *Version) bool {
	stored := v.Schema
	return request.Format == stored.Format &&
		equivalentReferences(request.References, v) &&
		sameRules(request.Rules, stored.Rules) &&
		equivalentMetadata(request.Metadata, v)
}

func equivalentReferences(request []schema.Reference, v *Version) bool {
	return len(request) == 0 || slices.Equal(request, v.Schema.References)
}

func equivalentMetadata(request *schema.Metadata, v *Version) bool {
	stored := v.Schema.Metadata
	asked, requestHas := request.Property(versionProperty)
	_, storedHas := stored.Property(versionProperty)
	if requestHas == storedHas {
		return sameMetadata(request, stored)
	}
	return (storedHas || asked == strconv.Itoa(v.Number)) && sameMetadata(withoutVersion(request), withoutVersion(stored))
}

func sameMetadata(a, b *schema.Metadata) bool {
	if a == nil || b == nil {
		return a == b
	}
	return maps.Equal(a.Properties, b.Properties) && maps.EqualFunc(a.Tags, b.Tags, slices.Equal) && slices.Equal(a.Sensitive, b.Sensitive)
}

// sameRules relies on tidyRules having made every empty list and map nil.
func sameRules(a, b *schema.RuleSet) bool {
	return a == b || reflect.DeepEqual(a, b)
}
