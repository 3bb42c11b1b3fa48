package checks

import (
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// change is a subject's versions, oldest first, and then the candidate.
type change []schema.Source

// shape makes a change of any size in each format.
type shape struct {
	// name has a verb for the size.
	name     string
	usual    int
	accepted bool
	change   func(l language, size int) change
}

var shapes = []shape{
	{"%s fields, one added", 1000, true, func(l language, n int) change {
		fields := times(n, func(i int) string { return l.field(i, l.text) })
		return between(l.root(fields), l.root(append(fields, l.optionalField(n+1))))
	}},
	{"%s fields, one retyped", 1000, false, func(l language, n int) change {
		return l.retyped(func(leaf string) string {
			return l.root(append(times(n-1, func(i int) string { return l.field(i, l.text) }), l.field(n, leaf)))
		})
	}},
	{"%s fields, all retyped", 1000, false, func(l language, n int) change {
		return l.retyped(func(leaf string) string { return l.root(times(n, func(i int) string { return l.field(i, leaf) })) })
	}},
	{"%s KB of records, one field retyped", 100, false, func(l language, kilobytes int) change {
		const fieldsEach = 20
		record := func(i int, leaf string) string {
			return l.recordField(i, typeName(i), append(times(fieldsEach-1, func(i int) string { return l.field(i, l.text) }), l.field(fieldsEach, leaf)))
		}
		n := max(1, kilobytes*1000/len(record(kilobytes, l.text)))
		return l.retyped(func(leaf string) string {
			return l.root(append(times(n-1, func(i int) string { return record(i, l.text) }), record(n, leaf)))
		})
	}},
	{"%s records deep, the last retyped", 8, false, func(l language, n int) change {
		return l.retyped(func(leaf string) string {
			inner := l.field(2, leaf)
			for i := range n {
				inner = l.recordField(2, typeName(i), []string{l.field(1, l.text), inner})
			}
			return l.root([]string{inner})
		})
	}},
	{"%s references, one retyped", 200, false, func(l language, n int) change {
		source := func(leaf string) schema.Source {
			s := schema.Source{Text: l.importing(n)}
			for i := 1; i < n; i++ {
				s.Imports = append(s.Imports, l.imported(i, l.text))
			}
			s.Imports = append(s.Imports, l.imported(n, leaf))
			return s
		}
		return change{source(l.text), source(l.flag)}
	}},
	{"an enum of %s, half removed", 2000, false, func(l language, n int) change {
		return between(l.enum(n), l.enum(n/2))
	}},
	{"a union of %s records, one added", 200, true, func(l language, n int) change {
		return between(l.union(n), l.union(n+1))
	}},
	{"a union of %s records, half removed", 200, false, func(l language, n int) change {
		return between(l.union(n), l.union(n/2))
	}},
	{"%s versions of 20 fields, all compared", 100, true, func(l language, n int) change {
		fields := times(19, func(i int) string { return l.field(i, l.text) })
		versions := make(change, n+1)
		for i := range versions {
			versions[i].Text = l.root(append(fields, l.optionalField(20+i)))
		}
		return versions
	}},
}

func between(old, candidate string) change {
	return change{{Text: old}, {Text: candidate}}
}

// times lists what item gives for 1 to n.
func times(n int, item func(i int) string) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i + 1)
	}
	return items
}

func typeName(i int) string { return "Part" + strconv.Itoa(i) }
