package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// client is a connection that times its requests.
type client struct {
	conn
	latencies []time.Duration
	answered  time.Time
}

func (c *client) ask(request []byte, check check) error {
	sent := time.Now()
	body, err := c.exchange(request)
	c.answered = time.Now()
	c.latencies = append(c.latencies, c.answered.Sub(sent))
	if err == nil {
		err = check(body)
	}
	if err != nil {
		line, _, _ := bytes.Cut(request, []byte(" HTTP/"))
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}

// round is one stretch of load on one server.
type round struct {
	elapsed   time.Duration
	latencies []time.Duration
}

func (r round) rate() float64 { return float64(len(r.latencies)) / r.elapsed.Seconds() }

// repeat takes a number of steps. It fails if they take longer than the timeout.
func (t *target) repeat(s *settings, steps int, next step) (round, error) {
	return t.drive(s, int64(steps), 0, next)
}

// sustain takes steps for a length of time.
func (t *target) sustain(s *settings, length time.Duration, next step) (round, error) {
	return t.drive(s, math.MaxInt64, length, next)
}

func (t *target) drive(s *settings, steps int64, length time.Duration, next step) (round, error) {
	clients := make([]client, s.connections)
	deadline := time.Now().Add(length + s.timeout)
	for i := range clients {
		c := &clients[i]
		c.server, c.deadline = t.server, deadline
		defer c.close()
		if err := c.dial(); err != nil {
			return round{}, err
		}
	}
	var taken atomic.Int64
	group, failed := errgroup.WithContext(context.Background())
	start := time.Now()
	for i := range clients {
		group.Go(func() error {
			for c := &clients[i]; failed.Err() == nil; {
				n := taken.Add(1) - 1
				if n >= steps {
					break
				}
				if err := next(c, int(n)); err != nil || length > 0 && c.answered.Sub(start) >= length {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	result := round{elapsed: time.Since(start)}
	for i := range clients {
		result.latencies = append(result.latencies, clients[i].latencies...)
	}
	return result, err
}

// row has the rounds of one workload on each server that ran it.
type row struct {
	workload workload
	rounds   map[*target][]round
}

// measure runs a workload on all servers. They take turns, and another one goes
// first in each round, so that a drift in the machine's speed favours none.
func measure(s *settings, w workload, progress io.Writer) (row, error) {
	measured := row{w, map[*target][]round{}}
	steps := map[*target]step{}
	for number := range s.rounds + 1 { // round 0 warms up
		for turn := range s.targets {
			t := s.targets[(number+turn)%len(s.targets)]
			if !t.runs(w) {
				continue
			}
			if number == 0 {
				steps[t] = w.step(t)
			}
			result, err := t.play(s, w, steps[t], number == 0)
			if err != nil {
				return row{}, fmt.Errorf("%s on %s: %w", w.name, t.name, err)
			}
			if number > 0 {
				measured.rounds[t] = append(measured.rounds[t], result)
				fmt.Fprintf(progress, "%s, round %d of %d: %s %s/s\n", w.name, number, s.rounds, t.name, grouped(result.rate()))
			}
		}
	}
	return measured, nil
}

func (t *target) play(s *settings, w workload, next step, warmUp bool) (round, error) {
	switch {
	case warmUp:
		// One request for each subject also has every answer checked in full.
		return t.repeat(s, s.subjects, next)
	case !w.writes:
		return t.sustain(s, s.duration, next)
	}
	result, err := t.repeat(s, s.subjects*s.newVersions, next)
	if err != nil {
		return round{}, err
	}
	return result, t.audit(s)
}
