// Package sizes measures how start-up, memory and the six workloads depend on the
// number of versions that a registry holds.
package sizes

import (
	"errors"
	"fmt"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// size is a registry to measure.
type size struct {
	subjects, versionsEach int
	starts                 int // that are timed
}

func (s size) versions() int { return s.subjects * s.versionsEach }

// findings are those of one size on one store.
type findings struct {
	size
	store                    string
	storeBytes               int64
	ready, readyOnOneCore    time.Duration
	starting, atRest, loaded int64 // resident bytes
	registering              int64
	// The rates are in the order of [workload.All].
	rates, spreadRates []float64
}

func Run(l *lab.Lab) error {
	usual := l.Plan().Subjects
	none, small := size{starts: l.Size(9, 1)}, size{usual, 1, l.Size(5, 1)}
	large, largest := size{l.Size(10_000, 10), 10, l.Size(5, 1)}, size{l.Size(100_000, 20), 10, l.Size(3, 1)}
	var found []*findings
	defer func() { report(l, found) }()
	for _, store := range []struct {
		name  string
		open  func() (lab.Store, error)
		sizes []size
	}{
		{"SQLite", l.SQLite, []size{none, small, large, largest}},
		{"PostgreSQL", l.Postgres, []size{none, small, large}},
	} {
		for _, s := range store.sizes {
			l.Logf("%s versions on %s", lab.Count(s.versions()), store.name)
			f := &findings{size: s, store: store.name}
			address, err := store.open()
			if err == nil {
				err = f.measure(l, address)
			}
			if err != nil {
				return fmt.Errorf("%d versions on %s: %w", s.versions(), store.name, err)
			}
			found = append(found, f)
		}
	}
	return nil
}

func (f *findings) measure(l *lab.Lab, store lab.Store) error {
	filled, err := f.fill(l, store)
	if err != nil {
		return err
	}
	if f.storeBytes, err = store.Size(l.Context); err != nil {
		return err
	}
	if err := f.restart(l, store); err != nil {
		return err
	}
	server, err := l.Serve(lab.Options{Store: store, Pinned: true})
	if err != nil {
		return err
	}
	f.readyOnOneCore = server.Startup
	unpin, err := l.PinLoad()
	if err != nil {
		return err
	}
	defer unpin()
	f.loaded, err = peakDuring(server, func() error { return f.load(l, server, filled) })
	return errors.Join(err, server.Stop())
}

// fill registers every version through one process, as producers would.
func (f *findings) fill(l *lab.Lab, store lab.Store) (*workload.Target, error) {
	server, err := l.Serve(lab.Options{Store: store})
	if err != nil {
		return nil, err
	}
	plan, filled := l.Plan(), server.Target("Stempel")
	plan.Connections *= 4 // for larger batches
	if f.subjects > 0 {
		subjects := corpus.Subjects(f.subjects, plan.SchemaBytes)
		f.registering, err = peakDuring(server, func() error { return filled.Fill(plan, subjects, f.versionsEach) })
	}
	return filled, errors.Join(err, server.Stop())
}

func (f *findings) restart(l *lab.Lab, store lab.Store) error {
	var ready []time.Duration
	var atRest, starting []int64
	for range f.starts {
		server, err := l.Serve(lab.Options{Store: store})
		if err != nil {
			return err
		}
		usage, err := server.Usage()
		if err := errors.Join(err, server.Stop()); err != nil {
			return err
		}
		ready, atRest, starting = append(ready, server.Startup), append(atRest, usage.Resident), append(starting, usage.Peak)
	}
	f.ready, f.atRest, f.starting = load.Median(ready), load.Median(atRest), load.Median(starting)
	return nil
}

// peakDuring polls, since the system's own mark would include the start.
func peakDuring(server *lab.Server, work func() error) (peak int64, err error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for ticks, ended := time.Tick(20*time.Millisecond), false; !ended; {
		select {
		case <-ticks:
		case err = <-done:
			ended = true
		}
		usage, _ := server.Usage() // the work fails too if the server has ended
		peak = max(peak, usage.Resident)
	}
	return peak, err
}
