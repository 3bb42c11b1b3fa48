package registry

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stempel-registry/stempel/schema"
)

// The parameters by which a rule names its KEK.
const (
	kekNameParam  = "encrypt.kek.name"
	kmsKeyIDParam = "encrypt.kms.key.id"
	kmsTypeParam  = "encrypt.kms.type"
)

const awsKMS = "aws-kms"

var unfitForKEKName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\p{Nd}_-]`) })

// nameKEKs fills in what domain rules leave to their key's id. The set must be the caller's own copy.
func nameKEKs(set *schema.RuleSet) {
	if set == nil {
		return
	}
	for i, rule := range set.DomainRules {
		id, given := rule.Params[kmsKeyIDParam]
		if !given {
			continue
		}
		id, isARN := strings.CutPrefix(id, "arn:")
		params := map[string]string{kekNameParam: unfitForKEKName().ReplaceAllLiteralString(id, "-")}
		if isARN {
			params[kmsTypeParam] = awsKMS
		}
		maps.Copy(params, rule.Params)
		set.DomainRules[i].Params = params
	}
}

// kekUse is a rule that names a KEK.
type kekUse struct {
	subject  Name
	kmsKeyID string
}

// kekUses gathers the rules of the visible subjects, by the KEK's name.
func (s *Snapshot) kekUses() map[string][]kekUse {
	uses := map[string][]kekUse{}
	for held := range s.subjects.under("") {
		for _, v := range held.versions {
			if v.Schema.Rules == nil {
				continue
			}
			for _, rule := range slices.Concat(v.Schema.Rules.DomainRules, v.Schema.Rules.EncodingRules) {
				// Clients take a parameter that the rule lacks from the schema's properties.
				param := func(name string) string {
					property, _ := v.Schema.Metadata.Property(name)
					return cmp.Or(rule.Params[name], property)
				}
				if name := param(kekNameParam); name != "" {
					uses[name] = append(uses[name], kekUse{v.Subject, param(kmsKeyIDParam)})
				}
			}
		}
	}
	return uses
}
