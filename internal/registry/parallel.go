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
	c.Go(func() (err error) {
		defer func() {
			// A checker's fault must fail one request, as it does in the caller.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
		}()
		return work()
	})
}
