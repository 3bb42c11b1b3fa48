package schema

import "iter"

// Comparison is one question that [Check] puts to a format's checker.
type Comparison struct {
	Old Version
	// Direction says whether the candidate is the reader or the writer.
	Direction Direction
	// Policy lets a checker that searches, such as for the branch that takes a
	// message, tell which differences it can live with.
	Policy Policy
}

// Difference is what a format's checker reports; [Check] makes a [Finding] of it.
type Difference struct {
	Rule Rule
	Path string
	// Offset is the byte in the candidate's text that is nearest to the cause,
	// or NoOffset.
	Offset int
	// Message and Advice are plain, whole sentences.
	Message string
	Advice  string
	// Cause, if set, stands in for the advice when [Check] asks whether a difference
	// of the same rule and place, from another comparison, is the same one again.
	Cause string
	// Unlisted counts the differences of the same severity that follow this one and
	// that the checker left out, or is [Uncounted].
	Unlisted int
	// Witness, if set, builds a message that shows the difference and runs it
	// through a real decoder. It returns nil unless the decoder bears it out.
	Witness func() *Witness
	// Fix, if set, returns edits to the candidate's text that mend the cause.
	Fix func() []Edit
}

// MostListed is how many errors of one comparison become findings, and how many warnings.
const MostListed = 1000

// Uncounted says that a checker stopped looking for differences.
const Uncounted = -1

// Edit replaces the bytes from Start up to End of a text.
type Edit struct {
	Start, End int
	Text       string
}

// Lineage is implemented by a [Schema] whose format has rules that run from
// old to new only, whatever the direction of the level.
type Lineage interface {
	// CompareLineage is called once for each check. Compared yields the versions that
	// the level covers, and must be read once, to its end; one without a Schema has
	// no message that the candidate lacks. Earlier, unless nil, yields the rest of the
	// history, and parses as it goes, so read no further than needed. Both are newest first.
	CompareLineage(compared, earlier iter.Seq[Version]) []LineageDifference
	// Raise lifts a ceiling to the numbers that this schema uses or reserves.
	Raise(Ceiling)
}

// Ceiling holds, for each Protobuf type, a number that none in a history exceeds.
type Ceiling map[string]int64

// LineageDifference is a difference from one version in a subject's history.
type LineageDifference struct {
	Difference
	Old Version
}
