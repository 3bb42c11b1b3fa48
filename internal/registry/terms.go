package registry

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

func validateTerms(layers ...*schema.Metadata) error {
	for _, metadata := range layers {
		if err := metadata.ValidateTerms(); err != nil {
			return refuse(InvalidSchema, "Invalid metadata: %v.", err)
		}
	}
	return nil
}

// referToOwner adds whom to talk to to the advice of the first error, which
// every API and command shows. The latest version says who that is, not the
// candidate, which anyone may have written.
func referToOwner(findings []schema.Finding, latest *Version) []schema.Finding {
	first := slices.IndexFunc(findings, func(f schema.Finding) bool { return f.Severity == schema.Error })
	if first < 0 || latest == nil {
		return findings
	}
	if referral := latest.Schema.Metadata.Terms().Referral(); referral != "" {
		findings = slices.Clone(findings)
		findings[first].Advice = strings.TrimSpace(findings[first].Advice + " " + referral)
	}
	return findings
}
