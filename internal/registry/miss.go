package registry

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
)

// nearestSearchBytes bounds the text that a miss reads to find the nearest version.
const nearestSearchBytes = 32 << 10

// explainMiss says why a lookup under a subject that exists found nothing.
func (w *workbench) explainMiss(s *Snapshot, request Lookup) string {
	sub, err := w.submit(s, request.Subject, request.Content, request.Normalize, schema.Stored)
	if err != nil {
		return "The request holds no schema."
	}
	a, err := w.print(s, sub)
	if err != nil {
		return err.Error()
	}
	if hint := w.hintFromVariants(s, request); hint != "" {
		return hint
	}
	nearest := nearestVersion(s.subject(request.Subject), request.Visibility, a)
	stored := nearest.Schema
	switch {
	case stored.Format != sub.Format:
		return fmt.Sprintf("Version %d is %s, and the request's schemaType is %s.", nearest.Number, stored.Format, sub.Format)
	case stored.prints.identity == a.prints.identity:
		return fmt.Sprintf("Version %d has the same text, but other %s.", nearest.Number, differingAttachments(sub.Content, nearest))
	}
	storedText := stored.Text()
	if parsed, err := w.parser.forComparing(w.ctx, s, stored); err == nil && !s.refersToHidden(stored) {
		if parsed.Normalized() == a.parsed.Normalized() {
			return fmt.Sprintf("Version %d differs only in order or spelling, and would match had it been registered and looked up with normalize=true: %s",
				nearest.Number, firstDifference(stored.Text(), a.canonical))
		}
		if sub.normalize {
			storedText = parsed.Normalized()
		}
	}
	return fmt.Sprintf("The nearest is version %d: %s", nearest.Number, firstDifference(storedText, a.canonical))
}

// hintFromVariants tries the lookup with each of its switches turned.
func (w *workbench) hintFromVariants(s *Snapshot, request Lookup) string {
	variant := request
	variant.Visibility = WithDeleted
	if found, _ := w.lookup(s, variant); found.Version != nil {
		return fmt.Sprintf("Version %d holds it, but is soft-deleted; deleted=true would find it.", found.Number)
	}
	variant = request
	variant.Normalize = !request.Normalize
	found, _ := w.lookup(s, variant)
	switch {
	case found.Version == nil:
		return ""
	case variant.Normalize:
		return fmt.Sprintf("With normalize=true it would match version %d.", found.Number)
	default:
		return fmt.Sprintf("Version %d holds it, but was registered without normalize, so only a lookup without normalize finds it.", found.Number)
	}
}

func differingAttachments(request Content, v *Version) string {
	var parts []string
	if !equivalentReferences(request.References, v) {
		parts = append(parts, "references")
	}
	if !equivalentMetadata(request.Metadata, v) {
		parts = append(parts, "metadata")
	}
	if !sameRules(request.Rules, v.Schema.Rules) {
		parts = append(parts, "rules")
	}
	return strings.Join(parts, " and ")
}

// nearestVersion returns the newest version with the same identity, or else,
// of the newer ones, that with the fewest words added or missing.
func nearestVersion(held *subject, visibility Visibility, a *analysis) *Version {
	for v := range held.bearing(a.prints.identity) {
		if visibility.Shows(v.Deleted) && v.Schema.prints.identity == a.prints.identity {
			return v
		}
	}
	var recent []*Version
	read := 0
	for v := range held.newestFirst(visibility) {
		if recent, read = append(recent, v), read+max(v.Schema.TextBytes(), len(a.canonical)); read > nearestSearchBytes {
			break
		}
	}
	if len(recent) == 1 {
		return recent[0]
	}
	wanted, nearest, least := countWords(a.canonical), recent[0], math.MaxInt
	for _, v := range recent {
		if distance := wanted.distanceTo(v.Schema.Text()); distance < least {
			nearest, least = v, distance
		}
	}
	return nearest
}

// wordCounts is how often a text has each of its words.
type wordCounts struct {
	places map[string]int
	counts []int
	total  int
}

func wordsIn(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func countWords(text string) wordCounts {
	c := wordCounts{places: map[string]int{}}
	for word := range wordsIn(text) {
		place, met := c.places[word]
		if !met {
			place, c.places[word], c.counts = len(c.counts), len(c.counts), append(c.counts, 0)
		}
		c.counts[place]++
		c.total++
	}
	return c
}

// distanceTo counts the words that another text adds or lacks.
func (c wordCounts) distanceTo(text string) int {
	unmatched, distance := slices.Clone(c.counts), c.total
	for word := range wordsIn(text) {
		if place, met := c.places[word]; met && unmatched[place] > 0 {
			unmatched[place]--
			distance--
		} else {
			distance++
		}
	}
	return distance
}

// firstDifference quotes both texts around the place where they part.
func firstDifference(stored, requested string) string {
	const before, after = 40, 80
	common := 0
	for common < min(len(stored), len(requested)) && stored[common] == requested[common] {
		common++
	}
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
