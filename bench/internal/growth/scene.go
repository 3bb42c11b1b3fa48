// Package growth times the server's answers and pages over HTTP, at a usual size and
// at ten times that.
package growth

import (
	"errors"
	"fmt"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

const (
	// peerLimit is for all that the peer does in a scene, its filling included.
	peerLimit    = time.Minute
	stempelLimit = 20 * time.Minute
	// timeForAJob is how long a quick one is repeated.
	timeForAJob = 60 * time.Millisecond
)

// scene is what a server holds, and the jobs that are then done in order.
type scene struct {
	size int
	unit string
	fill func(*stage)
	jobs []job
}

// job takes the time of its requests, without that of checking their answers.
type job struct {
	name string
	// needs is as in [lab.Case].
	needs  float64
	traits trait
	do     func(*stage)
}

type trait int

const (
	plain trait = 0
	// once is for a job that cannot be repeated.
	once trait = 1 << iota
	// common is for one that the peer has too.
	common
)

// Run is the section on the APIs.
func Run(l *lab.Lab) error {
	scenes := []scene{manySubjects, manyContexts, largeContext, sharedType, manyDEKs}
	return play(l, append(append(scenes, longHistories()...), largeSchemas()...))
}

// play prints a table for each scene, and then one that compares with the peer.
func play(l *lab.Lab, scenes []scene) error {
	beside := l.Table("At the usual size; the peer stores in memory", "Stempel", "AxonOps", "Ratio")
	defer beside.Print()
	var failures []error
	for _, sc := range scenes {
		usual, err := sc.onStempel(l)
		if failures = append(failures, err); l.Peer != "" && l.Context.Err() == nil {
			failures = append(failures, sc.onPeer(l, usual, beside))
		}
	}
	return errors.Join(failures...)
}

// onStempel returns each job's time at the usual size.
func (sc scene) onStempel(l *lab.Lab) (map[string]time.Duration, error) {
	stages, usual := map[int]*stage{}, map[string]time.Duration{}
	var cases []lab.Case
	for _, j := range sc.jobs {
		cases = append(cases, lab.Case{Name: j.name, Size: sc.size, Unit: sc.unit, Needs: j.needs, Time: func(size int) (time.Duration, error) {
			if stages[size] == nil {
				s := &stage{lab: l, size: size, deadline: time.Now().Add(stempelLimit)}
				s.start()
				stages[size], s.unfilled = s, s.try(sc.fill)
			}
			took, err := stages[size].time(j)
			if _, timed := usual[j.name]; !timed {
				usual[j.name] = took
			}
			return took, err
		}})
	}
	err := l.Growth(cases...)
	for _, s := range stages {
		s.close()
	}
	return usual, err
}

// onPeer fails only if the peer cannot be started.
func (sc scene) onPeer(l *lab.Lab, usual map[string]time.Duration, table *lab.Table) error {
	var s *stage
	for _, j := range sc.jobs {
		if j.traits&common == 0 || usual[j.name] == 0 {
			continue
		}
		if s == nil {
			peer, err := l.ServePeer("")
			if err != nil {
				return err
			}
			s = &stage{lab: l, size: l.Size(sc.size, 2), isPeer: true, deadline: time.Now().Add(peerLimit)}
			s.connect(peer)
			defer s.close()
			s.unfilled = s.try(sc.fill)
		}
		took, err := s.time(j)
		theirs, ratio := lab.Time(took), lab.Number(float64(took)/float64(usual[j.name]))
		if err != nil {
			l.Logf("the peer, %s: %.300s", j.name, err)
			if theirs, ratio = "wrong answer", lab.Blank; time.Now().After(s.deadline) {
				theirs = "out of time"
			}
		}
		table.Row(j.name, lab.Time(usual[j.name]), theirs, ratio)
	}
	return nil
}

// time returns the median of a job's runs.
func (s *stage) time(j job) (time.Duration, error) {
	if s.unfilled != nil {
		return 0, fmt.Errorf("filling the server: %w", s.unfilled)
	}
	// With fewer, the median of a slow job would be one of the runs that fill the caches.
	leastRuns := s.lab.Size(5, 1)
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || j.traits&once == 0 && (len(times) < leastRuns || time.Since(began) < s.lab.Duration(timeForAJob)); {
		s.spent = 0
		if err := s.try(j.do); err != nil {
			return 0, err
		}
		times = append(times, s.spent)
	}
	return load.Median(times), nil
}
