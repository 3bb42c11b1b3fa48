package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stempel-registry/stempel/client"
)

const unknownTotal = -1

// Migration moves one source into one target. It keeps nothing on disk: the
// target itself tells how far an earlier run came.
type Migration struct {
	Source Source
	Target *client.Client
	// Progress is told of each stage and its total, or -1. What it returns is
	// told of each step, from any goroutine.
	Progress func(stage string, total int) func(done int)
	// AllowSkipped makes notes of what could not be copied.
	AllowSkipped bool

	mark string
	// seen has the records that both sides held after an earlier pass.
	seen   map[client.RecordKey]bool
	target exporter
	last   finishedPass
}

// finishedPass is what came of two revisions. A pass that wrote has moved the target's.
type finishedPass struct {
	source, target string
	outcome        Outcome
}

// Outcome is what one pass found and did.
type Outcome struct {
	// Subjects counts the source's versions by subject.
	Subjects map[string]int
	LastID   int
	// Written and Removed count records by kind.
	Written, Removed map[client.RecordKind]int
	// Unparsed are new versions that are served, but that the target cannot read.
	Unparsed []Difference
	// Differences are those that remain.
	Differences []Difference
	Notes       []string
	// Skipped is what the source holds and the target cannot.
	Skipped []string
	// Closed tells whether the target is left closed to other changes.
	Closed bool
}

func (m *Migration) outcome(s survey) Outcome {
	skipped := asSet(s.skipped)
	outcome := Outcome{Subjects: s.source.subjects(), Skipped: s.skipped, Notes: slices.DeleteFunc(s.notes, func(note string) bool {
		_, found := slices.BinarySearch(skipped, note)
		return found
	})}
	if m.AllowSkipped {
		outcome.Notes, outcome.Skipped = append(outcome.Notes, s.skipped...), nil
	}
	if counter := s.source.get(counterKey); counter != nil {
		outcome.LastID = counter.LastID
	}
	for _, record := range s.source.records {
		if record.Kind == client.ModeKind && record.Mode != client.ReadWrite && client.ContextOf(record.Subject) == record.Subject {
			outcome.Notes = append(outcome.Notes, fmt.Sprintf("As in the source, %s is %s; stempel mode changes it.", Describe(record.RecordKey), record.Mode))
		}
	}
	return outcome
}

// Verify lists every difference, and writes nothing.
func (m *Migration) Verify(ctx context.Context) (Outcome, error) {
	source, target, err := m.read(ctx)
	if err != nil {
		return Outcome{}, err
	}
	s, err := m.survey(ctx, source, target)
	if err != nil {
		return Outcome{}, err
	}
	outcome := m.outcome(s)
	outcome.Differences = differences(s.source, s.target)
	return outcome, nil
}

// Copy makes one pass. It deletes for good only while the target is closed for
// this source, since an open one may be in use.
func (m *Migration) Copy(ctx context.Context) (Outcome, error) {
	gate, err := m.gate(ctx)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := m.pass(ctx, gate.Closed && gate.Source == m.Source.String(), func() error { return nil })
	outcome.Closed = gate.Closed
	return outcome, err
}

// CutOver makes a last pass, and then opens the target unless something was skipped.
func (m *Migration) CutOver(ctx context.Context) (Outcome, error) {
	outcome, err := m.Copy(ctx)
	if err != nil || len(outcome.Skipped) > 0 {
		return outcome, err
	}
	outcome.Closed = false
	return outcome, m.Target.Reopen(ctx)
}

var errCutOver = errors.New("the target was opened")

// Follow closes the target and makes pass after pass. It returns nil at the
// cut-over. Once a pass has succeeded, it outlasts every failure but a clash.
func (m *Migration) Follow(ctx context.Context, pause time.Duration, passed func(Outcome), failed func(error)) error {
	gate, err := m.gate(ctx)
	if err != nil {
		return err
	}
	if gate.Closed && gate.Source != m.Source.String() {
		return fmt.Errorf("the target follows %s: cut over from that first", gate.Source)
	}
	outcome, err := m.pass(ctx, true, func() error { return m.Target.CloseForMigration(ctx, m.Source.String()) })
	if err != nil {
		return err
	}
	stillClosed := func() error {
		gate, err := m.gate(ctx)
		if err == nil && !gate.Closed {
			return errCutOver
		}
		return err
	}
	for {
		switch _, clashes := errors.AsType[*ClashError](err); {
		case errors.Is(err, errCutOver):
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case clashes:
			return err
		case err != nil:
			failed(err)
		default:
			outcome.Closed = true
			passed(outcome)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if err = stillClosed(); err == nil {
			// A cut-over in mid-pass makes what was read stale, and its clashes void.
			if outcome, err = m.pass(ctx, true, stillClosed); err != nil && errors.Is(stillClosed(), errCutOver) {
				return nil
			}
		}
	}
}

func (m *Migration) gate(ctx context.Context) (client.Migration, error) {
	gate, err := m.Target.Migration(ctx)
	switch {
	case errors.Is(err, client.ErrNotFound):
		return gate, fmt.Errorf("the target %s is not a Stempel registry: %w", m.Target, err)
	case err != nil:
		return gate, fmt.Errorf("the target %s: %w", m.Target, err)
	}
	return gate, nil
}

// pass calls cleared once nothing clashes, before the first write.
func (m *Migration) pass(ctx context.Context, mirrors bool, cleared func() error) (Outcome, error) {
	m.mark = authorMark + m.Source.String()
	source, target, err := m.read(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if source.Revision != "" && source.Revision == m.last.source && target.Revision == m.last.target {
		return m.last.outcome, cleared()
	}
	s, err := m.survey(ctx, source, target)
	if err != nil {
		return Outcome{}, err
	}
	p, err := m.plan(ctx, &s, mirrors)
	if err != nil {
		return Outcome{}, err
	}
	if err := m.check(ctx, p); err != nil {
		return Outcome{}, err
	}
	if err := cleared(); err != nil {
		return Outcome{}, err
	}
	outcome := m.outcome(s)
	if outcome.Unparsed, err = m.write(ctx, p); err != nil {
		return Outcome{}, err
	}
	if m.seen == nil {
		m.seen = make(map[client.RecordKey]bool, len(s.source.records))
	}
	for _, record := range p.removals {
		delete(m.seen, record.RecordKey)
	}
	for _, record := range s.source.records {
		m.seen[record.RecordKey] = true
	}
	outcome.Written, outcome.Removed, outcome.Differences = countKinds(p.puts), countKinds(p.removals), p.kept
	m.last = finishedPass{source.Revision, target.Revision, outcome}
	return outcome, nil
}

func countKinds(records []client.Record) map[client.RecordKind]int {
	counts := map[client.RecordKind]int{}
	for _, record := range records {
		counts[record.Kind]++
	}
	return counts
}
