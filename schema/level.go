package schema

import (
	"fmt"
	"slices"
	"strings"
)

// Level chooses which versions a candidate is compared with, and who reads whom.
type Level string

// The levels. Under the backward ones the candidate reads what older versions
// wrote, under the forward ones they read what it writes, and the full ones
// ask for both. A transitive level covers every version, not just the latest.
const (
	None               Level = "NONE"
	Backward           Level = "BACKWARD"
	BackwardTransitive Level = "BACKWARD_TRANSITIVE"
	Forward            Level = "FORWARD"
	ForwardTransitive  Level = "FORWARD_TRANSITIVE"
	Full               Level = "FULL"
	FullTransitive     Level = "FULL_TRANSITIVE"
)

// Levels lists the levels.
func Levels() []Level {
	return []Level{None, Backward, BackwardTransitive, Forward, ForwardTransitive, Full, FullTransitive}
}

// ParseLevel reads a level's name in any letter case.
func ParseLevel(name string) (Level, error) {
	return parseName("compatibility level", name, Levels())
}

// Transitive reports whether the level covers every earlier version.
func (l Level) Transitive() bool {
	return l != l.Single()
}

// Single returns the level with the same directions that covers one version.
func (l Level) Single() Level {
	return Level(strings.TrimSuffix(string(l), "_TRANSITIVE"))
}

// Directions lists the comparisons that the level asks for.
func (l Level) Directions() []Direction {
	switch l {
	case Backward, BackwardTransitive:
		return []Direction{NewReadsOld}
	case Forward, ForwardTransitive:
		return []Direction{OldReadsNew}
	case Full, FullTransitive:
		return []Direction{OldReadsNew, NewReadsOld}
	default:
		return nil
	}
}

// Direction says which of two schemas is the reader.
type Direction string

// The directions.
const (
	NewReadsOld Direction = "backward"
	OldReadsNew Direction = "forward"
)

// Policy says how much doubt a check tolerates.
type Policy string

const (
	// Strict refuses every change for which a message exists that the reader
	// fails on or misreads.
	Strict Policy = "STRICT"
	// Standard is Strict with one assumption: messages lack an optional JSON
	// property that their schema does not declare and the reader gives a default.
	Standard Policy = "STANDARD"
	// Lenient only warns of most changes that Confluent's registry accepts.
	Lenient Policy = "LENIENT"
)

// Policies lists the policies, strictest first.
func Policies() []Policy {
	return []Policy{Strict, Standard, Lenient}
}

// ParsePolicy reads a policy's name in any letter case.
func ParsePolicy(name string) (Policy, error) {
	return parseName("compatibility policy", name, Policies())
}

func parseName[Name ~string](what, name string, known []Name) (Name, error) {
	if upper := Name(strings.ToUpper(name)); slices.Contains(known, upper) {
		return upper, nil
	}
	choices := make([]string, len(known))
	for i, choice := range known {
		choices[i] = string(choice)
	}
	return "", fmt.Errorf("unknown %s %q: use one of %s", what, name, strings.Join(choices, ", "))
}
