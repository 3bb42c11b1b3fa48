package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Each reader and the one checker send a request every pace.
const pace = 100 * time.Millisecond

// measureFlood times reads by id, and small checks, while one client sends costly
// checks as fast as it may and idle connections are held.
func measureFlood(s *settings, results, progress io.Writer) error {
	t := s.targets[0]
	idle := make([]client, s.idle)
	touchIdle := func() error {
		for i := range idle {
			if _, err := idle[i].exchange(t.server.request("/config", nil)); err != nil {
				return fmt.Errorf("idle connection %d: %w", i+1, err)
			}
		}
		return nil
	}
	for i := range idle {
		c := &idle[i]
		c.server, c.deadline = t.server, time.Now().Add(time.Duration(len(floods)+1)*(s.duration+s.timeout))
		defer c.close()
		if err := c.dial(); err != nil {
			return err
		}
	}
	if err := touchIdle(); err != nil {
		return err
	}
	table := "| Flood | Its checks/s | Reads by id p50 ms | p99 ms | Slowest ms | Small checks p99 ms |\n|---|--:|--:|--:|--:|--:|\n"
	for _, f := range floods {
		fmt.Fprintf(progress, "flood: %s\n", f.title)
		row, err := t.endure(s, f)
		if err != nil {
			return fmt.Errorf("%s: %w", f.title, err)
		}
		table += row
	}
	if err := touchIdle(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(results, "%s\n%d connections flood for %v, and %s stay idle. %d read and one checks, each every %v; "+
		"a read's time counts from when it was due.\n", table, s.connections, s.duration, grouped(s.idle), s.connections, pace)
	return err
}

func (t *target) endure(s *settings, f flood) (row string, err error) {
	stop, err := f.start(s, t.histories[0].name)
	if err != nil {
		return "", err
	}
	var reads, checks round
	var group errgroup.Group
	group.Go(func() (err error) {
		reads, err = t.sustain(s, s.duration, paced(byID.step(t), pace/time.Duration(s.connections), true))
		return err
	})
	group.Go(func() (err error) {
		alone := *s
		alone.connections = 1
		checks, err = t.sustain(&alone, s.duration, paced(t.testNew(), pace, false))
		return err
	})
	err = group.Wait()
	rate, floodErr := stop()
	if err := errors.Join(err, floodErr); err != nil {
		return "", err
	}
	slices.Sort(reads.latencies)
	cells := []string{f.title, fmt.Sprintf("%.1f", rate)}
	for _, took := range []time.Duration{reads.latencies[len(reads.latencies)/2], p99([]round{reads}), slices.Max(reads.latencies), p99([]round{checks})} {
		cells = append(cells, fmt.Sprintf("%.1f", took.Seconds()*1000))
	}
	return "| " + strings.Join(cells, " | ") + " |\n", nil
}

// paced holds each step until it is due. With fromDue a step's time counts from
// then, so that a stalled server cannot hide behind the requests that it held up.
func paced(next step, gap time.Duration, fromDue bool) step {
	var start atomic.Pointer[time.Time]
	return func(c *client, n int) error {
		start.CompareAndSwap(nil, new(time.Now()))
		due := start.Load().Add(time.Duration(n) * gap)
		time.Sleep(time.Until(due))
		err := next(c, n)
		if fromDue {
			c.latencies[len(c.latencies)-1] = c.answered.Sub(due)
		}
		return err
	}
}

// start returns once the flood is under way. stop hangs up on the checks that wait.
func (f flood) start(s *settings, prefix string) (stop func() (rate float64, err error), err error) {
	if f.pair == nil {
		return func() (float64, error) { return 0, nil }, nil
	}
	stored, tested := f.pair(s.floodBytes)
	subject := "/subjects/" + prefix + "-" + f.name
	flooder := &target{server: s.flooder}
	if _, err := flooder.repeat(s, 1, func(c *client, _ int) error {
		_, err := c.exchange(s.flooder.request(subject+"/versions", stored))
		return err
	}); err != nil {
		return nil, err
	}
	request := s.flooder.request("/compatibility"+subject+"/versions/latest?verbose=true", tested)
	ctx, cancel := context.WithCancel(context.Background())
	var group errgroup.Group
	var answered atomic.Int64
	began := time.Now()
	for range s.connections {
		group.Go(func() error {
			c := &client{conn: conn{server: s.flooder, deadline: began.Add(s.duration + s.timeout)}}
			if err := c.dial(); err != nil {
				return err
			}
			defer c.close()
			socket := c.socket
			defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
			for {
				if err := c.ask(request, expect(verdict(false))); ctx.Err() != nil {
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
