// Package rates measures the six workloads beside the peer and the ceiling.
package rates

import (
	"errors"
	"slices"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// contest is Stempel on a store, and the peer that it is held against, if there is one.
type contest struct {
	title      string
	ours, peer *workload.Target
	// targets are the ratios to reach, in the order of [workload.All].
	targets []float64
}

// field is all that is measured in turn.
type field struct {
	sqlite, postgres     contest
	glue, azure, ceiling *workload.Target
}

func Run(l *lab.Lab) error {
	if l.Registries != nil {
		return runGiven(l)
	}
	f, err := start(l)
	if err != nil {
		return err
	}
	if _, err := l.PinLoad(); err != nil {
		return err
	}
	all := []*workload.Target{f.sqlite.ours, f.glue, f.azure, f.ceiling, f.sqlite.peer, f.postgres.ours, f.postgres.peer}
	all = slices.DeleteFunc(all, func(t *workload.Target) bool { return t == nil })
	rows, err := measure(l, all)
	f.print(l, rows)
	printMethod(l, all, rows)
	return err
}

func start(l *lab.Lab) (*field, error) {
	f := &field{
		sqlite:   contest{title: "On SQLite, which syncs every write", targets: []float64{2, 2, 25, 25, 5, 3}},
		postgres: contest{title: "On PostgreSQL, which syncs every commit", targets: []float64{15, 7, 25, 25, 5, 8}},
	}
	database, err := l.Postgres()
	if err != nil {
		return nil, err
	}
	onSQLite, sqliteErr := l.Serve(lab.Options{Pinned: true})
	onPostgres, postgresErr := l.Serve(lab.Options{Pinned: true, Store: database})
	ceiling, ceilingErr := l.ServeCeiling()
	if err := errors.Join(sqliteErr, postgresErr, ceilingErr); err != nil {
		return nil, err
	}
	f.sqlite.ours, f.postgres.ours = onSQLite.Target("Stempel on SQLite"), onPostgres.Target("Stempel on PostgreSQL")
	f.glue, f.azure = f.sqlite.ours.Through(workload.Glue), f.sqlite.ours.Through(workload.Azure)
	f.ceiling = workload.CeilingAt(ceiling.Endpoint)
	if l.Peer == "" {
		return f, nil
	}
	if database, err = l.Postgres(); err != nil {
		return nil, err
	}
	inMemory, memoryErr := l.ServePeer("")
	peerOnPostgres, postgresErr := l.ServePeer(database)
	if err := errors.Join(memoryErr, postgresErr); err != nil {
		return nil, err
	}
	f.sqlite.peer = &workload.Target{Name: "AxonOps in memory", Server: inMemory.Endpoint, IsPeer: true}
	f.postgres.peer = &workload.Target{Name: "AxonOps on PostgreSQL", Server: peerOnPostgres.Endpoint, IsPeer: true}
	f.sqlite.title += ", beside AxonOps with its memory store"
	f.postgres.title += ", beside AxonOps on the same PostgreSQL"
	return f, nil
}

// row has the results of one workload.
type row struct {
	title   string
	results map[*workload.Target]*workload.Result
}

// planFor keeps the rounds of new schemas short: in longer ones the peer fails on PostgreSQL.
func planFor(l *lab.Lab) workload.Plan {
	plan := l.Plan()
	plan.NewVersions, plan.Timeout = 1, time.Minute
	return plan
}

// measure also returns the rows before a failure.
func measure(l *lab.Lab, targets []*workload.Target) (rows []row, err error) {
	plan := planFor(l)
	if err := plan.Prepare(targets...); err != nil {
		return nil, err
	}
	for _, w := range workload.All {
		l.Logf("%s", w.Title)
		results, err := plan.Measure(w, targets...)
		if err != nil {
			return rows, err
		}
		rows = append(rows, row{w.Title, results})
	}
	return rows, nil
}

func runGiven(l *lab.Lab) error {
	rows, err := measure(l, l.Registries)
	printGiven(l, rows)
	printMethod(l, l.Registries, rows)
	for _, r := range rows {
		for _, result := range r.results {
			err = errors.Join(err, result.Failure)
		}
	}
	return err
}
