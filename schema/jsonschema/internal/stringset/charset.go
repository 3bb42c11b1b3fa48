package stringset

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// span is an inclusive range of code points.
type span struct{ lo, hi rune }

// charset holds sorted spans that neither overlap nor touch.
type charset []span

var (
	anyChar   = charset{{0, unicode.MaxRune}}
	digits    = charset{{'0', '9'}}
	wordChars = charset{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	lineEnds  = charset{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}
	spaces    = charset{
		{'\t', '\r'}, {' ', ' '}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x2000, 0x200A},
		{0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF},
	}
	horizontalSpaces = charset{
		{'\t', '\t'}, {' ', ' '}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x180E, 0x180E},
		{0x2000, 0x200A}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000},
	}
	surrogates = charset{{0xD800, 0xDFFF}}
)

func single(r rune) charset { return charset{{r, r}} }

func union(sets ...charset) charset {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	merged := all[:0]
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && s.lo <= merged[last].hi+1 {
			merged[last].hi = max(merged[last].hi, s.hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func (c charset) complement() charset {
	var rest charset
	next := rune(0)
	for _, s := range c {
		if s.lo > next {
			rest = append(rest, span{next, s.lo - 1})
		}
		next = s.hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, span{next, unicode.MaxRune})
	}
	return rest
}

func (c charset) without(other charset) charset { return union(c.complement(), other).complement() }

func (c charset) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(c, r, func(s span, r rune) int { return cmp.Compare(s.hi, r) })
	return i < len(c) && c[i].lo <= r
}

// folded adds the other letter cases. ASCII letters pair only with each other,
// as in Java and in ECMA-262 without the u flag.
func (c charset) folded() charset {
	var others charset
	for _, s := range c {
		for _, cased := range unicode.CaseRanges {
			for r := max(s.lo, rune(cased.Lo)); r <= min(s.hi, rune(cased.Hi)); r++ { //nolint:gosec // Both are code points.
				for f := unicode.SimpleFold(r); f != r; f = unicode.SimpleFold(f) {
					if (f <= unicode.MaxASCII) == (r <= unicode.MaxASCII) && !c.has(f) {
						others = append(others, span{f, f})
					}
				}
			}
		}
	}
	return union(c, others)
}

func fromTables(tables ...*unicode.RangeTable) charset {
	var set charset
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			set = append(set, span{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			set = append(set, span{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride)) //nolint:gosec // All are code points.
		}
	}
	return union(set)
}

// property returns the characters of \p{name}.
func property(name string) (charset, bool) {
	if set, ok := posixClass(name); ok {
		return set, true
	}
	if _, value, ok := strings.Cut(name, "="); ok {
		name = value
	}
	name = strings.TrimPrefix(name, "Is")
	switch name {
	case "Any":
		return anyChar, true
	case "Assigned":
		return fromTables(unicode.Cn).complement(), true
	case "Alphabetic":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic), true
	case "Lowercase":
		return fromTables(unicode.Ll, unicode.Other_Lowercase), true
	case "Uppercase":
		return fromTables(unicode.Lu, unicode.Other_Uppercase), true
	case "ID_Start":
		set := fromTables(unicode.L, unicode.Nl, unicode.Other_ID_Start)
		return set.without(fromTables(unicode.Pattern_Syntax)), true
	case "ID_Continue":
		set := fromTables(unicode.L, unicode.Nl, unicode.Other_ID_Start,
			unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
		return set.without(fromTables(unicode.Pattern_Syntax)), true
	}
	table := cmp.Or(unicode.Categories[name], unicode.Categories[unicode.CategoryAliases[name]],
		unicode.Scripts[name], unicode.Properties[name])
	if table == nil {
		return nil, false
	}
	return fromTables(table), true
}

// posixClass returns one of Java's ASCII classes.
func posixClass(name string) (charset, bool) {
	set, ok := map[string]charset{
		"ASCII":  {{0, 0x7F}},
		"Alnum":  {{'0', '9'}, {'A', 'Z'}, {'a', 'z'}},
		"Alpha":  {{'A', 'Z'}, {'a', 'z'}},
		"Blank":  {{'\t', '\t'}, {' ', ' '}},
		"Cntrl":  {{0, 0x1F}, {0x7F, 0x7F}},
		"Digit":  digits,
		"Graph":  {{'!', '~'}},
		"Lower":  {{'a', 'z'}},
		"Print":  {{' ', '~'}},
		"Punct":  {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}},
		"Space":  {{'\t', '\r'}, {' ', ' '}},
		"Upper":  {{'A', 'Z'}},
		"XDigit": {{'0', '9'}, {'A', 'F'}, {'a', 'f'}},
	}[name]
	return set, ok
}
