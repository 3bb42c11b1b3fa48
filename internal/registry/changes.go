package registry

import (
	"context"
	"errors"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	// recordsPerEvent bounds the records that a page reads. A registration writes
	// up to this many, of which the feed shows one.
	recordsPerEvent = 5
	// pageBytes ends a page early. Only configs can be large.
	pageBytes = 1 << 20
)

// Position is a reader's place in the feed. The zero value starts with a
// listing of the present state.
type Position struct {
	// Revision is the last one that the reader has had, or at which its listing began.
	Revision int64
	// SeenRevision and SeenToken, if set, are a head of the log that the reader has
	// read from. They show up a store that was put back and has since passed Revision.
	SeenRevision, SeenToken int64
	// Mark is where an unfinished listing goes on.
	Mark string
}

// Position is the place from which only later changes are told.
func (s *Snapshot) Position() Position { return s.positionAt(s.head.Revision) }

func (s *Snapshot) positionAt(revision int64) Position {
	return Position{Revision: revision, SeenRevision: s.head.Revision, SeenToken: s.head.Token}
}

// Feed is one page of events.
type Feed struct {
	Events []Event
	Next   Position
	// More is set if the reader has not caught up. Events may be empty even so.
	More bool

	bytes int
}

func (f *Feed) full(limit int) bool { return len(f.Events) >= limit || f.bytes >= pageBytes }

func (f *Feed) add(event Event) {
	f.Events = append(f.Events, event)
	if event.Config != nil {
		f.bytes += len(mustMarshal(*event.Config))
	}
}

// Changes returns up to limit events after a position. If there are none, it
// waits for one until patience ends, and then returns an empty page.
func (r *Registry) Changes(ctx, patience context.Context, since Position, limit int) (Feed, error) {
	for listing := since.Revision == 0 || since.Mark != ""; ; listing = false {
		s, err := r.Fresh(ctx)
		if err != nil {
			return Feed{}, err
		}
		if s.outlived(s.callerIn(ctx)) {
			// The reader's next request is turned away.
			return Feed{Next: since}, nil
		}
		var feed Feed
		if listing {
			feed = s.listPresent(since, limit)
		} else if feed, err = r.readLog(ctx, s, since, limit); err != nil {
			return Feed{}, err
		}
		if len(feed.Events) > 0 || feed.More || patience.Err() != nil {
			return feed, nil
		}
		if _, err := r.await(patience, s.head.Revision); patience.Err() != nil {
			return feed, nil
		} else if err != nil {
			return Feed{}, err
		}
		since = feed.Next
	}
}

// listPresent reads memory, since the log below its floor cannot be paged. Each
// page may see a newer state; the log from where the listing began evens that out.
func (s *Snapshot) listPresent(since Position, limit int) Feed {
	feed := Feed{Next: since, Events: make([]Event, 0, min(limit, s.holders.Len()))}
	if since.Mark == "" {
		feed.Next = s.Position()
	}
	for mark, c := range s.present(since.Mark) {
		if feed.full(limit) {
			feed.Next.Mark, feed.More = mark.String(), true
			return feed
		}
		event, _ := eventOf(c)
		feed.add(event)
	}
	feed.Next.Mark = ""
	feed.More = feed.Next != s.Position()
	return feed
}

// readLog stops at the snapshot's head, so that this node serves all that it tells of.
func (r *Registry) readLog(ctx context.Context, s *Snapshot, since Position, limit int) (Feed, error) {
	if since == s.Position() {
		return Feed{Next: since}, nil
	}
	var feed Feed
	reached, unread, cut := since.Revision, limit*recordsPerEvent, false
	extent, err := r.store.Page(ctx, since.Revision, unread, func(entry store.Entry) error {
		if entry.Revision > s.head.Revision {
			return nil
		}
		if cut = feed.full(limit); cut {
			return nil
		}
		event, shown, err := s.eventAt(entry)
		if shown {
			feed.add(event)
		}
		reached, unread = entry.Revision, unread-1
		return err
	})
	if errors.Is(err, store.ErrCannotFollow) && since.Revision < extent.Floor {
		return Feed{}, refuse(FeedBehind, "The changes since revision %d are no longer kept; the oldest that can be followed is %d. %s", since.Revision, extent.Floor, startOver)
	}
	if err == nil {
		err = r.requireSeen(ctx, s, since)
	}
	switch {
	case errors.Is(err, store.ErrCannotFollow):
		return Feed{}, refuse(FeedDiverged, "Revision %d is not in this registry's history: its store was put back to an older state, or it is another registry. %s", since.Revision, startOver)
	case ctx.Err() != nil:
		return Feed{}, ctx.Err()
	case err != nil:
		r.log.Error("reading changes from the store failed", "error", err)
		return Feed{}, refuse(Unavailable, "The changes could not be read; the registry's log has the cause.")
	case since.Revision > s.head.Revision:
		// Another node has told of a commit that this one has yet to load.
		return Feed{Next: since}, nil
	case !cut && unread > 0:
		reached = s.head.Revision
	}
	feed.Next, feed.More = s.positionAt(reached), reached < s.head.Revision
	return feed, nil
}

const startOver = "Drop what you hold and read again since 0, which lists the present state."

// requireSeen fails with store.ErrCannotFollow if the reader comes from another history.
func (r *Registry) requireSeen(ctx context.Context, s *Snapshot, since Position) error {
	seen := store.Head{Revision: since.SeenRevision, Token: since.SeenToken}
	if seen == (store.Head{}) || seen == s.head {
		return nil
	}
	errKnown := errors.New("the head is known")
	if _, err := r.store.Changes(ctx, seen, func(store.Entry) error { return errKnown }); !errors.Is(err, errKnown) {
		return err
	}
	return nil
}
