package datarules

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

func TestRulesAgree(t *testing.T) {
	s := newSite(t)
	for _, row := range slices.Concat(conditions, functions, transforms) {
		last := row.rules[len(row.rules)-1]
		eachFormat(t, fmt.Sprintf("%.70s", last.Expr), row.only, func(t *testing.T, format schema.Format) {
			r := s.register(t, format, schema.RuleSet{DomainRules: row.rules}, &schema.Metadata{Tags: row.tags})
			s.exchange(t, r, sample(row.given), sample(row.given, row.want))
			if row.refused == "" {
				return
			}
			for _, p := range s.peers {
				message, err := p.write(t, r, sample(row.refused))
				if last.Mode == "READ" {
					peertest.Check(t, err)
					_, err = p.read(t, r, message)
				}
				wantError(t, p, err, cmp.Or(row.cause, p.breach(last)))
			}
		})
	}
}
