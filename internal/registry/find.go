package registry

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// Query asks for subjects. All that is set must hold, and letter case never counts.
type Query struct {
	// Text is words that must each occur in the subject's name or among the names,
	// docs, tags, owner and contact of its schema; or an id, GUID or version's UUID.
	Text string
	// Tag is a whole tag of a field or record, and Owner a part of the owner's name.
	Tag, Owner string
	// Context is a name such as ".dev", or empty for all.
	Context    string
	Format     schema.Format
	Visibility Visibility
	// AllVersions looks beyond each subject's newest visible version.
	AllVersions bool
	// Limit bounds the hits of a page, and After is the Next of the page before.
	Limit int
	After string
}

// Hit is the newest version of a subject that answers a query.
type Hit struct {
	*Version
	By HitKind
	// Fields are all that carry the query's tag, or else the first few that hold
	// one of its words. FieldCount counts those left out too.
	Fields     []FoundField
	FieldCount int
}

// HitKind says what a query matched. Hits come in the order of these kinds, and
// then of their subjects.
type HitKind string

// The kinds of hit.
const (
	HitByID      HitKind = "id"
	HitByName    HitKind = "name"
	HitByContent HitKind = "content"
)

const (
	// findingTime ends a page that has had to read many schemas, so that someone
	// who types gets an answer, and can move on to the next query.
	findingTime = 25 * time.Millisecond
	// subjectsPerGlance is how many are passed over between two looks at the clock.
	subjectsPerGlance = 8192
	fieldsShown       = 10
)

// FindSubjects returns a page of hits among what the caller may see. A page that has a
// Next may be short or empty.
func (r *Registry) FindSubjects(ctx context.Context, s *Snapshot, query Query) (Page[Hit], error) {
	f := finder{
		ctx: ctx, registry: r, parser: r.parser, snapshot: s.For(ctx), Query: query, words: sortedSet(strings.Fields(folded(query.Text))),
		scope: prefix{Name{Context: query.Context}, query.Context == ""}, deadline: time.Now().Add(findingTime),
	}
	f.Tag, f.Owner = folded(query.Tag), folded(query.Owner)
	f.identified = f.snapshot.identifiedBy(strings.TrimSpace(query.Text), query)
	passes, after := []HitKind{HitByID, HitByName, HitByContent}, ""
	if query.After != "" {
		kind, key, _ := strings.Cut(query.After, ":")
		first := slices.Index(passes, HitKind(kind))
		if first < 0 {
			return Page[Hit]{}, refuse(InvalidSubject, "%.100q is not the next of an earlier page.", query.After)
		}
		passes, after = passes[first:], key+separator
	}
	for _, kind := range passes {
		if f.page.Next == "" && f.err == nil {
			f.pass(kind, after)
		}
		after = ""
	}
	if f.late {
		r.parser.lastLate.Store(new(time.Now()))
	}
	return f.page, f.err
}

// identifiedBy maps subjects to their newest versions that an id, GUID or UUID names.
func (s *Snapshot) identifiedBy(text string, query Query) map[string]*Version {
	var schemas []*Schema
	identified := map[string]*Version{}
	if id, err := strconv.ParseUint(text, 10, 31); err == nil {
		for context := range s.Contexts() {
			if stored := s.schemas.withID(context, int(id)); stored != nil {
				schemas = append(schemas, stored)
			}
		}
	} else if id, err := uuid.Parse(text); err == nil {
		schemas = s.ByGUID(id)
		if v, err := s.ByUUID(id, WithoutCustom); err == nil && query.Visibility.Shows(v.Deleted) {
			identified[v.Subject.String()] = v
		}
	}
	for _, stored := range schemas {
		for _, v := range s.Holders(stored, query.Visibility) {
			identified[v.Subject.String()] = v
		}
	}
	return identified
}

// finder fills one page.
type finder struct {
	ctx      context.Context
	registry *Registry
	parser   *parser
	snapshot *Snapshot
	Query
	words      []string
	scope      prefix
	identified map[string]*Version
	deadline   time.Time

	// lacking is a buffer for the words that the current subject's name lacks.
	lacking []string
	late    bool
	// unread counts the schemas that had no words yet.
	unread int
	page   Page[Hit]
	err    error
}

// pass adds the hits of one kind, from a key on.
func (f *finder) pass(kind HitKind, from string) {
	if kind == HitByID {
		f.passIdentified(from)
		return
	}
	if kind == HitByName && len(f.words) == 0 {
		return
	}
	var cards cardIndex
	if made := f.parser.cards.Load(); made != nil {
		cards = *made
	}
	uncarded, walked := 0, 0
	for key, held := range f.snapshot.subjectsUnder(f.scope, from) {
		if walked++; walked%subjectsPerGlance == 0 && time.Now().After(f.deadline) {
			f.late = true
		}
		c := cards.take(key, held)
		if c != nil {
			f.noteLacking(c.name)
		} else {
			f.noteLacking(strings.ToLower(key))
			uncarded++
		}
		byName := len(f.lacking) == 0 && len(f.words) > 0
		if byName == (kind == HitByName) && !c.rulesOut(&f.Query, f.lacking) && f.identified[key] == nil {
			f.tryVersions(held, kind)
		} else if !f.late {
			continue
		}
		if !f.goesOn(kind, key) {
			break
		}
	}
	// A few new schemas are no reason to index all again: the search has just read them.
	if uncarded > uncardedSubjects || f.late && (f.unread > unreadSchemas || f.unread > 0 && f.registry.parser.cards.Load() == nil) {
		f.registry.reindex(f.snapshot.whole())
	}
}

func (f *finder) passIdentified(from string) {
	for _, key := range slices.Sorted(maps.Keys(f.identified)) {
		if v := f.identified[key]; key >= from && f.scope.covers(v.Subject) {
			if f.try(v, HitByID); !f.goesOn(HitByID, key) {
				return
			}
		}
	}
}

// goesOn ends the page after a subject, if it is full or late.
func (f *finder) goesOn(kind HitKind, key string) bool {
	if f.late || len(f.page.Items) >= f.Limit {
		f.page.Next = string(kind) + ":" + key
	}
	return f.page.Next == "" && f.err == nil
}

func (f *finder) noteLacking(name string) {
	f.lacking = f.lacking[:0]
	for _, word := range f.words {
		if !strings.Contains(name, word) {
			f.lacking = append(f.lacking, word)
		}
	}
}

func (f *finder) tryVersions(held *subject, kind HitKind) {
	for _, v := range slices.Backward(held.versions) {
		if f.Visibility.Shows(v.Deleted) && (f.try(v, kind) || !f.AllVersions || f.err != nil) {
			return
		}
	}
}

// try adds a version to the page if it answers the query.
func (f *finder) try(v *Version, kind HitKind) bool {
	stored := v.Schema
	if f.Format != "" && stored.Format != f.Format || f.Owner != "" && !strings.Contains(folded(stored.Metadata.Terms().Owner), f.Owner) {
		return false
	}
	hit := Hit{Version: v, By: kind}
	if len(f.lacking) > 0 || f.Tag != "" {
		commented := f.registry.commentedText(f.ctx, v).Text
		known := stored.words.Load()
		if known != nil && commented == "" && !known.hold(f.lacking, f.Tag) {
			return false
		}
		if known == nil {
			f.unread++
		}
		found := f.read(&hit, commented)
		if f.late = time.Now().After(f.deadline); !found {
			return false
		}
	}
	f.page.Items = append(f.page.Items, hit)
	return true
}

// read looks into a hit's schema, and fills in the fields if it does match.
func (f *finder) read(hit *Hit, commented string) bool {
	stored, needed := hit.Schema, f.lacking
	if commented != "" {
		lower := strings.ToLower(commented)
		needed = slices.DeleteFunc(slices.Clone(needed), func(word string) bool { return strings.Contains(lower, word) })
	}
	if known := stored.words.Load(); known == nil && !mayHold(stored, needed, f.Tag) || known != nil && !known.hold(needed, f.Tag) {
		return false
	}
	var fields []FoundField
	if fields, f.err = f.parser.fieldsOfHit(f.ctx, f.snapshot, stored); f.err != nil {
		return false
	}
	words := stored.words.Load()
	comments, refersToHidden := commentsIn(commented), f.snapshot.refersToHidden(stored)
	if refersToHidden {
		fields = ownFields(fields)
	}
	if refersToHidden || len(comments) > 0 {
		fields = comments.documented(fields)
		words = wordsOf(stored, fields)
	}
	if !words.hold(f.lacking, f.Tag) {
		return false
	}
	for _, field := range fields {
		if f.Tag != "" && !field.carries(f.Tag) || f.Tag == "" && !field.mentions(f.lacking) {
			continue
		}
		if hit.FieldCount++; f.Tag != "" || hit.FieldCount <= fieldsShown {
			hit.Fields = append(hit.Fields, field)
		}
	}
	return true
}
