package load

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Client is a connection that times its requests.
type Client struct {
	conn
	latencies []time.Duration
	answered  time.Time
}

// Dial opens a connection on which nothing takes past the deadline.
func Dial(server Endpoint, deadline time.Time) (*Client, error) {
	c := &Client{conn: conn{server: server, deadline: deadline}}
	return c, c.dial()
}

func (c *Client) Server() Endpoint { return c.server }

// Ask sends a request and checks its answer. Only a right answer counts in a round.
func (c *Client) Ask(request []byte, check Check) error {
	sent := time.Now()
	body, err := c.Exchange(request)
	c.answered = time.Now()
	if err == nil {
		err = check(body)
	}
	if err != nil {
		line, _, _ := bytes.Cut(request, []byte(" HTTP/"))
		return fmt.Errorf("%s: %w", line, err)
	}
	c.latencies = append(c.latencies, c.answered.Sub(sent))
	return nil
}

// Ask sends one request on a connection of its own.
func (e Endpoint) Ask(request []byte, check Check) error {
	c, err := Dial(e, time.Now().Add(time.Minute))
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Ask(request, check)
}

// Step sends the nth request of a round and checks its answer.
type Step func(c *Client, n int) error

// Paced holds each step until it is due. With fromDue a step's time counts from
// then, so that a stalled server cannot hide behind the requests that it held up.
func Paced(next Step, gap time.Duration, fromDue bool) Step {
	var start atomic.Pointer[time.Time]
	return func(c *Client, n int) error {
		start.CompareAndSwap(nil, new(time.Now()))
		due := start.Load().Add(time.Duration(n) * gap)
		time.Sleep(time.Until(due))
		err := next(c, n)
		if fromDue && err == nil {
			c.latencies[len(c.latencies)-1] = c.answered.Sub(due)
		}
		return err
	}
}

// Driver takes steps on several connections, each with one request under way.
type Driver struct {
	Server      Endpoint
	Connections int
	Timeout     time.Duration // for a round, beyond its length
}

// Repeat takes a number of steps.
func (d Driver) Repeat(steps int, next Step) (Round, error) {
	d.Connections = min(d.Connections, steps)
	return d.drive(int64(steps), 0, next)
}

// Sustain takes steps for a length of time.
func (d Driver) Sustain(length time.Duration, next Step) (Round, error) {
	return d.drive(math.MaxInt64, length, next)
}

func (d Driver) drive(steps int64, length time.Duration, next Step) (Round, error) {
	clients := make([]*Client, d.Connections)
	deadline := time.Now().Add(length + d.Timeout)
	for i := range clients {
		c, err := Dial(d.Server, deadline)
		if err != nil {
			return Round{}, err
		}
		defer c.Close()
		clients[i] = c
	}
	var taken atomic.Int64
	group, failed := errgroup.WithContext(context.Background())
	start := time.Now()
	for _, c := range clients {
		group.Go(func() error {
			for failed.Err() == nil {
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
	result := Round{Elapsed: time.Since(start)}
	for _, c := range clients {
		result.Latencies = append(result.Latencies, c.latencies...)
	}
	return result, err
}
