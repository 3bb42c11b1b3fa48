package registry

import (
	"fmt"
	"math"
	"strings"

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
	if hint := w.hintFromVariants(s, request, a); hint != "" {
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
func (w *workbench) hintFromVariants(s *Snapshot, request Lookup, a *analysis) string {
	variant := request
	variant.Visibility = WithDeleted
	if found, _ := w.lookup(s, variant); found.Version != nil {
		return fmt.Sprintf("Version %d holds it, but is soft-deleted; deleted=true would find it.", found.Number)
	}
	// The lookup would parse twice more, to come to the digest of this same text.
	if !request.Normalize && len(request.References) == 0 && !s.subject(request.Subject).bears(digestOf(a.parsed.Normalized())) {
		return ""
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

func (s *subject) bears(d digest) bool {
	for range s.bearing(d) {
		return true
	}
	return false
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
	gap, nearest, least := wordGap{text: a.canonical, surplus: map[string]int{}}, recent[0], math.MaxInt
	for _, v := range recent {
		if distance := gap.moveTo(v.Schema.Text()); distance < least {
			nearest, least = v, distance
		}
	}
	return nearest
}
