package registry

import (
	"context"
	"sort"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/schema"
)

// cardIndex lays out what searches compare in the order in which they walk the
// subjects: reaching it through a snapshot takes seven cache misses a subject.
// It only rules subjects out, and may be of any age, since a subject that has
// changed is another value than the one on its card.
type cardIndex []card

type card struct {
	held *subject
	// name is in lower case.
	name string
	// The rest describes the newest version, if that is live.
	isLive, isOnly bool
	format         schema.Format
	owner          string
	words          searchWords
}

// uncardedSubjects is how many subjects a search may meet without a card before
// the index is made anew.
const uncardedSubjects = 1000

// unreadSchemas is the same for the schemas that a search which ran out of time had to parse.
const unreadSchemas = 50

// take returns a subject's card or nil, and drops the cards up to it.
func (x *cardIndex) take(key string, held *subject) *card {
	cards := *x
	if len(cards) > 0 && cards[0].held != held && cards[0].held.name.String() < key {
		cards = cards[sort.Search(len(cards), func(i int) bool { return cards[i].held.name.String() >= key }):]
	}
	if *x = cards; len(cards) == 0 || cards[0].held != held {
		return nil
	}
	*x = cards[1:]
	return &cards[0]
}

// rulesOut takes a query whose tag and owner are folded, and the words that the name lacks.
func (c *card) rulesOut(query *Query, words []string) bool {
	if c == nil || !c.isLive || query.AllVersions && !c.isOnly || query.Visibility == DeletedOnly {
		return false
	}
	return query.Format != "" && query.Format != c.format || !strings.Contains(c.owner, query.Owner) || !c.words.hold(words, query.Tag)
}

const cardsPerTurn = 64

// giveWayToSearches slows the indexing while a search goes from page to page: that
// parses only its candidates, and someone waits for it.
func (p *parser) giveWayToSearches() {
	if late := p.lastLate.Load(); late != nil && time.Since(*late) < 4*findingTime {
		time.Sleep(2 * findingTime)
	}
}

// reindex makes the index in the background. Only a search starts it, so a
// registry that nobody searches pays nothing.
func (r *Registry) reindex(s *Snapshot) {
	p := r.parser
	if !p.indexing.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer p.indexing.Store(false)
		ctx, cards := WithClient(context.Background(), "search"), make(cardIndex, 0, s.subjects.Len())
		maker := cardMaker{registry: r, snapshot: s, moved: map[*Schema]bool{}}
		for held := range s.subjects.under("") {
			if len(cards)%cardsPerTurn == 0 {
				if p.giveWayToSearches(); r.isClosing() {
					return
				}
			}
			c := card{held: held, name: maker.names.keep(strings.ToLower(held.name.String())), isOnly: len(held.versions) == 1}
			// A card that is not filled in rules nothing out.
			if err := contained(func() error { c = maker.filled(ctx, c); return nil }); err != nil {
				r.log.Error("indexing a subject for search failed", "subject", held.name.String(), "error", err)
			}
			cards = append(cards, c)
		}
		p.cards.Store(&cards)
	}()
}

// cardMaker packs the texts of one index.
type cardMaker struct {
	registry     *Registry
	snapshot     *Snapshot
	names, words textBlocks
	// moved has the schemas whose words lie in this index.
	moved map[*Schema]bool
}

// filled returns a card with what describes its subject's newest version.
func (m *cardMaker) filled(ctx context.Context, c card) card {
	newest := c.held.versions[len(c.held.versions)-1]
	stored := newest.Schema
	if stored.words.Load() == nil {
		// A search that needs this schema meets the failure itself.
		_, _ = m.registry.parser.fieldsOf(ctx, m.snapshot, stored)
	}
	commented := m.registry.commentedText(ctx, newest)
	if known := stored.words.Load(); known != nil && !newest.Deleted && !commented.StandIn {
		if !m.moved[stored] {
			m.moved[stored], known = true, new(searchWords(m.words.keep(string(*known))))
			stored.words.Store(known)
		}
		c.isLive, c.format, c.owner, c.words = true, stored.Format, m.names.keep(folded(stored.Metadata.Terms().Owner)), *known
		if comments := commentsIn(commented.Text); len(comments) > 0 {
			c.words = searchWords(m.words.keep(string(*known) + " " + comments.words()))
		}
	}
	// The words of an older version must not keep a block of the last index alive.
	for _, v := range c.held.versions {
		if known := v.Schema.words.Load(); known != nil && !m.moved[v.Schema] {
			v.Schema.words.Store(new(searchWords(strings.Clone(string(*known)))))
		}
	}
	return c
}
