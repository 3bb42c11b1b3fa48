// Package keys measures what access control costs, and what one caller's flood
// of costly checks costs the others.
package keys

import (
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// The second grant has every request narrowed, and still covers all subjects.
var grants = []string{"writer:*", "writer:bench*"}

func Run(l *lab.Lab) error {
	open, openErr := l.Serve(lab.Options{Pinned: true})
	guarded, guardedErr := l.ServeGuarded(lab.Options{Pinned: true})
	_, pinErr := l.PinLoad()
	if err := errors.Join(openErr, guardedErr, pinErr); err != nil {
		return err
	}
	plan := l.Plan()
	plan.Rounds, plan.Duration = l.Size(7, 1), max(plan.Duration/2, l.Duration(0))
	targets := []*workload.Target{open.Target("open")}
	for i, grant := range grants {
		server, err := guarded.NewKey(fmt.Sprint("key-", i), grant)
		if err != nil {
			return err
		}
		targets = append(targets, &workload.Target{Name: grant, Server: server})
	}
	for _, t := range targets {
		// One at a time, so that the keys do not share subjects.
		if err := plan.Prepare(t); err != nil {
			return err
		}
	}
	if err := compare(l, plan, targets); err != nil {
		return err
	}
	return measureFloods(l, guarded, targets[1])
}

// compare holds the keys against the first target.
func compare(l *lab.Lab, plan workload.Plan, targets []*workload.Target) error {
	l.Printf("The rate with basic auth and a grant, as a share of an open registry's (the median of %d rounds of %v):", plan.Rounds, plan.Duration)
	header := []string{"Workload"}
	for _, grant := range grants {
		header = append(header, "`"+grant+"`")
	}
	table := l.Table(header...)
	defer table.Print()
	for _, w := range []workload.Workload{workload.ByID, workload.Latest, workload.Lookup} {
		results, err := plan.Measure(w, targets...)
		if err != nil {
			return err
		}
		cells := []string{w.Title}
		for _, t := range targets[1:] {
			cells = append(cells, lab.Share(results[t].Rate(), results[targets[0]].Rate()))
		}
		table.Row(cells...)
	}
	return nil
}
