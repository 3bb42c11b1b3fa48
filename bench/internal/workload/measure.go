package workload

import (
	"fmt"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// Plan says how hard and how long targets are measured.
type Plan struct {
	Connections int
	Subjects    int
	SchemaBytes int
	Rounds      int
	Duration    time.Duration // of a round that changes nothing
	NewVersions int           // that each subject gets in a round of [RegisterNew]
	Timeout     time.Duration // for a round, beyond its length
}

func (p Plan) Driver(t *Target) load.Driver {
	return load.Driver{Server: t.Server, Connections: p.Connections, Timeout: p.Timeout}
}

// Prepare gives the targets the same new subjects.
func (p Plan) Prepare(targets ...*Target) error {
	subjects := corpus.Subjects(p.Subjects, p.SchemaBytes)
	for _, t := range targets {
		if err := t.prepare(p, subjects); err != nil {
			return fmt.Errorf("preparing %s: %w", t.Name, err)
		}
	}
	return nil
}

// Result is a workload's on one target. It has no rounds if the target does not run it.
type Result struct {
	load.Rounds
	// Refused counts the requests that a peer answered with an error. They are in no round.
	Refused      int
	FirstRefusal error
	// Failure is what ended a peer's rounds.
	Failure error
}

// Measure runs a workload on prepared targets. They take turns, and another one goes
// first in each round, so that a drift in the machine's speed favours none.
func (p Plan) Measure(w Workload, targets ...*Target) (map[*Target]*Result, error) {
	results, steps := map[*Target]*Result{}, map[*Target]load.Step{}
	for _, t := range targets {
		results[t] = &Result{}
		if t.Runs(w) {
			steps[t] = results[t].forgive(t, w.Step(t))
		}
	}
	for number := range p.Rounds + 1 { // round 0 warms up
		for turn := range targets {
			t := targets[(number+turn)%len(targets)]
			result := results[t]
			if steps[t] == nil || result.Failure != nil {
				continue
			}
			switch round, err := p.play(t, w, steps[t], number == 0); {
			case err != nil && t.IsPeer:
				result.Failure = err
			case err != nil:
				return nil, fmt.Errorf("%s on %s: %w", w.Name, t.Name, err)
			case number > 0:
				result.Rounds = append(result.Rounds, round)
			}
		}
	}
	return results, nil
}

// forgive counts a peer's refusals instead of ending its round.
func (r *Result) forgive(t *Target, next load.Step) load.Step {
	if !t.IsPeer {
		return next
	}
	var lock sync.Mutex
	return func(c *load.Client, n int) error {
		err := next(c, n)
		if err == nil || !isRefusal(err) {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		if r.Refused++; r.Refused == 1 {
			r.FirstRefusal = err
		}
		return nil
	}
}

func (p Plan) play(t *Target, w Workload, next load.Step, warmUp bool) (load.Round, error) {
	driver, subjects := p.Driver(t), len(t.histories)
	switch {
	case warmUp:
		// One request for each subject also has every answer checked in full.
		return driver.Repeat(subjects, next)
	case !w.writes:
		return driver.Sustain(p.Duration, next)
	}
	round, err := driver.Repeat(subjects*p.NewVersions, next)
	if err == nil {
		_, err = driver.Repeat(subjects, Latest.Step(t)) // read back, untimed
	}
	return round, err
}
