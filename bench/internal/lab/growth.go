package lab

import (
	"errors"
	"fmt"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/load"
)

// Case is a job that is timed at its usual size and at ten times that.
type Case struct {
	Name string
	Size int    // the usual one, before scaling
	Unit string // what Size counts, such as "versions"
	// Needs is how many times as long the job itself takes at ten times the size:
	// 1 for one page of a list, 10 for the whole list.
	Needs float64
	// Time sets the job up, does it, checks its answer, and returns what the job
	// alone took. See [Lab.Time].
	Time func(size int) (time.Duration, error)
}

// Growth prints a table of cases. One that fails does not stop the others.
func (l *Lab) Growth(cases ...Case) error {
	table := l.Table("Case", "Usual size", "Time", "At ten times the size", "Ratio", "The job needs")
	defer table.Print()
	var failures []error
	for _, c := range cases {
		if err := l.Context.Err(); err != nil {
			return err
		}
		l.Logf("%s", c.Name)
		size := l.Size(c.Size, 2)
		var large time.Duration
		usual, err := c.Time(size)
		if err == nil {
			large, err = c.Time(10 * size)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.Name, err))
			continue
		}
		table.Row(c.Name, Count(size)+" "+c.Unit, Time(usual), Time(large), Number(float64(large)/float64(usual)), fmt.Sprint(c.Needs))
	}
	return errors.Join(failures...)
}

// Time returns the median time of a job that can be repeated. It runs at least
// once, and then until a fifth of a second is spent.
func (l *Lab) Time(job func() error) (time.Duration, error) {
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || time.Since(began).Seconds() < 0.2*l.Scale; {
		took, err := Once(job)
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return load.Median(times), nil
}

// Once times one run of a job.
func Once(job func() error) (time.Duration, error) {
	start := time.Now()
	err := job()
	return time.Since(start), err
}
