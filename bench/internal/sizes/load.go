package sizes

import (
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// spreadSubjects are more than any of the server's caches holds.
func spreadSubjects(l *lab.Lab) int { return l.Size(10_000, 10) }

func (f *findings) load(l *lab.Lab, server *lab.Server, filled *workload.Target) (err error) {
	plan := l.Plan()
	if f.subjects == 0 {
		return listNothing(plan, filled.Sample(server.Endpoint, 1))
	}
	// The collector runs as much less often as the heap is larger, and a rate must take in several runs.
	stretch := l.Size(max(1, f.versions()/200_000), 1)
	if spread := spreadSubjects(l); f.subjects >= spread {
		// Without the last workload, which would change the registry's size.
		plan.Rounds = stretch
		if f.spreadRates, err = rates(plan, filled.Sample(server.Endpoint, spread), workload.All[:len(workload.All)-1]); err != nil {
			return err
		}
	}
	plan.Rounds = l.Size(3, 1) * stretch
	f.rates, err = rates(plan, filled.Sample(server.Endpoint, plan.Subjects), workload.All)
	return err
}

func listNothing(plan workload.Plan, t *workload.Target) error {
	request := t.Server.Request("/subjects", nil)
	isEmpty := load.Remember(load.Expect(func(names []string) error { return load.Same("the number of subjects", len(names), 0) }))
	_, err := plan.Driver(t).Sustain(plan.Duration, func(c *load.Client, _ int) error { return c.Ask(request, isEmpty) })
	return err
}

// rates are over all rounds: a large heap is collected so seldom that a median
// would leave its cost out.
func rates(plan workload.Plan, t *workload.Target, workloads []workload.Workload) (rates []float64, err error) {
	for _, w := range workloads {
		results, err := plan.Measure(w, t)
		if err != nil {
			return nil, err
		}
		var answers int
		var elapsed time.Duration
		for _, round := range results[t].Rounds {
			answers, elapsed = answers+len(round.Latencies), elapsed+round.Elapsed
		}
		rates = append(rates, float64(answers)/elapsed.Seconds())
	}
	return rates, nil
}
