// Package sides names the two schemas of a comparison in a checker's sentences.
package sides

import "github.com/stempel-registry/stempel/schema"

// Candidate is what sentences call the schema that is being checked.
const Candidate = "the new schema"

// Of is embedded in a checker for the words that depend on the direction.
type Of struct{ schema.Comparison }

// Either chooses by direction.
func (c Of) Either(ifNewReads, ifOldReads string) string {
	if c.Direction == schema.OldReadsNew {
		return ifOldReads
	}
	return ifNewReads
}

func (c Of) ReaderName() string { return c.Either(Candidate, c.Old.String()) }
func (c Of) WriterName() string { return c.Either(c.Old.String(), Candidate) }
