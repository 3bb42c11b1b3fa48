package keys

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// Each reader and the one checker send a request every pace.
const pace = 100 * time.Millisecond

// siege is one caller's reads by id and small checks, while another sends costly
// checks as fast as it may.
type siege struct {
	workload.Plan
	victim     *workload.Target
	flooder    load.Endpoint
	largeBytes int
}

func measureFloods(l *lab.Lab, server *lab.Server, victim *workload.Target) error {
	flooder, err := server.NewKey("flooder", "writer:*")
	if err != nil {
		return err
	}
	s := siege{Plan: l.Plan(), victim: victim, flooder: flooder, largeBytes: l.Size(8_000_000, 5000)}
	s.Duration = l.Duration(10 * time.Second)
	idle := make([]*load.Client, l.Size(1000, 10))
	for i := range idle {
		if idle[i], err = load.Dial(victim.Server, time.Now().Add(time.Duration(len(floods))*(s.Duration+s.Timeout))); err != nil {
			return err
		}
		defer idle[i].Close()
	}
	if err := touch(idle); err != nil {
		return err
	}
	l.Printf("One caller sends costly checks on %d connections for %v, while %s connections stay idle. Another reads on %[1]d connections and checks "+
		"on one, each every %[4]v; a read's time counts from when it was due. The large schemas have %s.",
		s.Connections, s.Duration, lab.Count(len(idle)), pace, lab.Bytes(s.largeBytes))
	table := l.Table("Flood", "Its checks a second", "Reads by id, p50", "p99", "Slowest", "Small checks, p99", "Peak memory")
	defer table.Print()
	for _, f := range floods {
		l.Logf("flood: %s", f.title)
		figures, err := s.endure(f)
		usage, usageErr := server.Usage()
		if err := errors.Join(err, usageErr); err != nil {
			return fmt.Errorf("%s: %w", f.title, err)
		}
		table.Row(append(figures, lab.Bytes(usage.Peak))...)
	}
	return touch(idle)
}

// touch shows that connections are still held.
func touch(idle []*load.Client) error {
	for i, c := range idle {
		if _, err := c.Exchange(c.Server().Request("/config", nil)); err != nil {
			return fmt.Errorf("idle connection %d: %w", i+1, err)
		}
	}
	return nil
}

func (s siege) endure(f flood) (cells []string, err error) {
	stop, err := s.start(f)
	if err != nil {
		return nil, err
	}
	reads, checks := make(load.Rounds, 1), make(load.Rounds, 1)
	var group errgroup.Group
	group.Go(func() (err error) {
		reads[0], err = s.Driver(s.victim).Sustain(s.Duration, load.Paced(workload.ByID.Step(s.victim), pace/time.Duration(s.Connections), true))
		return err
	})
	group.Go(func() (err error) {
		alone := s.Driver(s.victim)
		alone.Connections = 1
		checks[0], err = alone.Sustain(s.Duration, load.Paced(workload.TestNew.Step(s.victim), pace, false))
		return err
	})
	err = group.Wait()
	rate, floodErr := stop()
	return []string{
		f.title, lab.Number(rate), lab.Time(reads.Percentile(50)), lab.Time(reads.Percentile(99)), lab.Time(reads.Percentile(100)), lab.Time(checks.Percentile(99)),
	}, errors.Join(err, floodErr)
}

// start returns once the flood is under way. stop hangs up on the checks that wait.
func (s siege) start(f flood) (stop func() (rate float64, err error), err error) {
	if f.pair == nil {
		return func() (float64, error) { return 0, nil }, nil
	}
	stored, tested := f.pair(s.largeBytes)
	subject := "/subjects/flood-" + f.name
	if err := s.flooder.Ask(s.flooder.Request(subject+"/versions", stored), load.Holds(`"id":`)); err != nil {
		return nil, err
	}
	request := s.flooder.Request("/compatibility"+subject+"/versions/latest?verbose=true", tested)
	ctx, cancel := context.WithCancel(context.Background())
	var group errgroup.Group
	var answered atomic.Int64
	began := time.Now()
	for range s.Connections {
		group.Go(func() error {
			c, err := load.Dial(s.flooder, began.Add(s.Duration+s.Timeout))
			if err != nil {
				return err
			}
			defer c.Close()
			socket := c.Socket()
			defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
			for {
				if err := c.Ask(request, workload.Verdict(false)); ctx.Err() != nil {
					return nil
				} else if err != nil {
					return err
				}
				answered.Add(1)
			}
		})
	}
	return func() (float64, error) {
		cancel()
		return float64(answered.Load()) / time.Since(began).Seconds(), group.Wait()
	}, nil
}
