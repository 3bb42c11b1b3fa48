package registry

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// stride is how many bytes of two texts are compared at once.
const stride = 32

func commonStart(a, b string) (n int) {
	shorter := min(len(a), len(b))
	for n+stride <= shorter && a[n:n+stride] == b[n:n+stride] {
		n += stride
	}
	for n < shorter && a[n] == b[n] {
		n++
	}
	return n
}

func commonEnd(a, b string) (n int) {
	shorter := min(len(a), len(b))
	for n+stride <= shorter && a[len(a)-n-stride:len(a)-n] == b[len(b)-n-stride:len(b)-n] {
		n += stride
	}
	for n < shorter && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// wordGap follows how far a series of texts lies from the first, in words that one has
// more often than the other.
type wordGap struct {
	text     string
	surplus  map[string]int
	distance int
}

// moveTo reads only the stretch in which a text differs from the one before.
func (g *wordGap) moveTo(text string) (distance int) {
	isBreak := func(r rune) bool { return r < utf8.RuneSelf && partsWords(r) }
	start := strings.LastIndexFunc(text[:commonStart(g.text, text)], isBreak) + 1
	gone, come := g.text[start:], text[start:]
	end := come[len(come)-commonEnd(gone, come):]
	if i := strings.IndexFunc(end, isBreak); i >= 0 {
		gone, come = gone[:len(gone)-len(end)+i], come[:len(come)-len(end)+i]
	}
	g.text = text
	g.count(gone, -1)
	g.count(come, +1)
	return g.distance
}

func (g *wordGap) count(text string, step int) {
	for word := range strings.FieldsFuncSeq(text, partsWords) {
		before := g.surplus[word]
		g.surplus[word] = before + step
		if before*step < 0 {
			g.distance--
		} else {
			g.distance++
		}
	}
}

// firstDifference quotes both texts around the place where they part.
func firstDifference(stored, requested string) string {
	const before, after = 40, 80
	common := commonStart(stored, requested)
	excerpt := func(text string) string {
		start, end := max(common-before, 0), min(common+after, len(text))
		for start > 0 && !utf8.RuneStart(text[start]) {
			start--
		}
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		return strings.Join(strings.Fields(text[start:end]), " ")
	}
	return fmt.Sprintf("it has `%s` where the request has `%s`.", excerpt(stored), excerpt(requested))
}
