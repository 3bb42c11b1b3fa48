package registry

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// crew spreads one request's slow work over the cores, as far as the gate lets it.
type crew struct{ errgroup.Group }

func newCrew() *crew {
	c := new(crew)
	c.SetLimit(runtime.GOMAXPROCS(0))
	return c
}

// start waits until a hand is free.
func (c *crew) start(work func() error) {
	c.Go(func() error { return contained(work) })
}

// contained turns a panic into an error. Outside a request's own goroutine, a fault in
// a parser or checker would otherwise end the server.
func contained(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}
