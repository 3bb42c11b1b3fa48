// Package fuzztest lets a fuzzer change a text by its parts. Changed byte by byte,
// a schema or a request seldom gets past its syntax.
package fuzztest

import (
	"regexp"
	"slices"
	"strings"
)

type kind int

const (
	// word is a name or a number, in a string too.
	word kind = iota
	// value is a string, a bare word, or brackets with what they hold.
	value
	// clause is a member, an item or a statement.
	clause
)

// slot is a kind of part after a word; for a clause, the word before its brackets.
type slot struct {
	kind  kind
	after string
}

type part struct {
	slot
	start, end int
}

// Markup is among the words that a [Mixer] puts in. No page may hold it as it is.
const Markup = "<x-y>"

var oddities = [...][]string{
	word: {
		"", "0", "-1", "1", "2", "0.5", "1e400", "2147483647", "2147483648", "-9223372036854775808", "18446744073709551616", "true", "null",
		".", "..", ":", ":.:", ":.a:", "*", ":*:", "/", "%2F", "%00", "%ff", "%20", `\u0000`, `\ud800`, `\n`, "é", "\xff", Markup, strings.Repeat("long", 300),
	},
	value:  {"null", "true", "false", "0", "-1", "1.5", "1e400", "2147483648", `""`, `" "`, "[]", "{}", "[null]", "[{}]", `[""]`, `{"":null}`, `{"":""}`},
	clause: {"null", "{}"},
}

// Mixer holds the parts of some texts, to put them into others.
type Mixer struct{ stock map[slot][]string }

func NewMixer(texts ...string) Mixer {
	m := Mixer{map[slot][]string{}}
	for _, text := range texts {
		for _, p := range partsOf(text) {
			for _, s := range []slot{p.slot, {kind: p.kind}} {
				m.stock[s] = append(m.stock[s], text[p.start:p.end])
			}
		}
	}
	for s, texts := range m.stock {
		slices.Sort(texts)
		m.stock[s] = slices.Compact(texts)
	}
	return m
}

// Vary makes one change for each five bytes of choices, up to six.
func (m Mixer) Vary(text string, choices []byte) string {
	const size, mostChanges, longestText = 5, 6, 16 << 10
	for c := range slices.Chunk(choices[:min(len(choices), size*mostChanges)], size) {
		if len(c) == size && len(text) < longestText {
			text = m.change(text, int(c[0]), int(c[1])<<8|int(c[2]), int(c[3])<<8|int(c[4]))
		}
	}
	return text
}

func (m Mixer) change(text string, how, where, which int) string {
	wanted := []kind{word, value, clause, clause}[how%4]
	parts := slices.DeleteFunc(partsOf(text), func(p part) bool { return p.kind != wanted })
	if len(parts) == 0 {
		return text
	}
	p, twin := parts[where%len(parts)], parts[which%len(parts)]
	var offers []string
	switch how / 4 % 8 {
	case 0:
		offers = oddities[wanted]
	case 1:
		offers = m.stock[slot{kind: wanted}]
	case 2:
	default:
		offers = m.stock[p.slot]
	}
	offer := text[twin.start:twin.end]
	if len(offers) > 0 {
		offer = offers[which%len(offers)]
	}
	before, after := text[:p.start], text[p.end:]
	switch {
	case how%4 == 3 && strings.HasSuffix(offer, ";"):
		return before + offer + text[p.start:]
	case how%4 == 3:
		return before + offer + "," + text[p.start:]
	case wanted == clause && how >= 128:
		return before + strings.TrimPrefix(after, ",")
	}
	return before + offer + after
}

var (
	tokens = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|-?\w+|[][{},;]`)
	words  = regexp.MustCompile(`-?\w+`)
)

func partsOf(text string) (parts []part) {
	var last string
	add := func(kind kind, after string, start, end int) {
		if strings.TrimSpace(text[start:end]) != "" {
			parts = append(parts, part{slot{kind, after}, start, end})
		}
	}
	type brackets struct {
		after         string
		start, clause int
	}
	open := []brackets{{}}
	for _, token := range tokens.FindAllStringIndex(text, -1) {
		start, end, inner := token[0], token[1], &open[len(open)-1]
		switch text[start] {
		case '{', '[':
			open = append(open, brackets{last, start, end})
		case '}', ']':
			add(clause, inner.after, inner.clause, start)
			if len(open) > 1 {
				add(value, inner.after, inner.start, end)
				open = open[:len(open)-1]
			}
		case ',':
			add(clause, inner.after, inner.clause, start)
			inner.clause = end
		case ';':
			// Protobuf's statements fit any message, whatever its name.
			add(clause, ";", inner.clause, end)
			inner.clause, last = end, ";"
		default:
			add(value, last, start, end)
			for _, at := range words.FindAllStringIndex(text[start:end], -1) {
				add(word, last, start+at[0], start+at[1])
				last = text[start+at[0] : start+at[1]]
			}
		}
	}
	return parts
}
