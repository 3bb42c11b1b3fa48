package datarules

import (
	"bytes"
	"testing"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// Each of these is listed in ../../README.md.
func TestKnownDifferences(t *testing.T) {
	s := newSite(t)
	ours, theirs := s.peers[0], s.peers[1]
	eachFormat(t, "a condition on an array's items", nil, func(t *testing.T, format schema.Format) {
		rules := eachHolds("name == 'phones' ; value != 'b-phone'")
		r := s.register(t, format, schema.RuleSet{DomainRules: rules}, nil)
		_, err := theirs.write(t, r, sample())
		peertest.Check(t, err)
		_, err = ours.write(t, r, sample())
		wantError(t, ours, err, ours.breach(rules[0]))
	})
	eachFormat(t, "encrypting a map", []schema.Format{schema.Protobuf, schema.JSON}, func(t *testing.T, format schema.Format) {
		r := s.register(t, format, schema.RuleSet{DomainRules: encrypting("ENCRYPT", []string{"LABEL"})}, nil)
		if message, err := theirs.write(t, r, sample()); format == schema.Protobuf {
			wantError(t, theirs, err, "not supported for encryption")
		} else if !bytes.Contains(message, []byte("red-label")) {
			t.Errorf("Python no longer writes the map in the clear: %q, %v", message, err)
		}
		message, err := ours.write(t, r, sample())
		if format == schema.JSON {
			wantError(t, ours, err, "it would stay in the clear")
			return
		}
		peertest.Check(t, err)
		wantHidden(t, [][]byte{message}, "-label")
		wantRead(t, ours, r, message, sample(), "its own")
	})
	for _, row := range variants {
		eachFormat(t, "variants", nil, func(t *testing.T, format schema.Format) {
			r := s.register(t, format, schema.RuleSet{DomainRules: row.rules}, nil)
			wantRead(t, ours, r, peertest.Must(theirs.write(t, r, sample(row.given))), sample(row.given, row.want), "from Python")
			if row.refused != "" {
				_, err := theirs.write(t, r, sample(row.refused))
				wantError(t, theirs, err, theirs.breach(row.rules[0]))
			}
			_, err := ours.write(t, r, sample(row.given))
			wantError(t, ours, err, "do not have the function variants.")
		})
	}
}
