package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

const (
	visitsPerSecond = 100
	connections     = 8
)

// traffic is what one server gets. A visit is one request, or a few that belong together.
type traffic struct {
	plan   workload.Plan
	server load.Endpoint // with a stored key
	// apis reach the subjects that stay as they are.
	apis     []*workload.Target
	standing []*corpus.Subject
	rolling  []*rollingSubject
	// patterns lend their schemas to subjects that come and go.
	patterns []*corpus.Subject
	serial   atomic.Int64
	mix      []load.Step
	// played counts the visits of past stretches.
	played int

	requests        int64
	faults, retired atomic.Int64
	fault           atomic.Pointer[error]
}

func newTraffic(l *lab.Lab, server *lab.Server) (t *traffic, err error) {
	t = &traffic{plan: l.Plan()}
	if t.server, err = server.NewKey("soak", "admin:*"); err != nil {
		return nil, err
	}
	home := &workload.Target{Name: "Confluent", Server: t.server}
	t.apis = []*workload.Target{home, home.Through(workload.Glue), home.Through(workload.Azure)}
	t.standing, t.patterns = corpus.Subjects(l.Size(5000, 6), t.plan.SchemaBytes), corpus.Subjects(30, t.plan.SchemaBytes)
	rolling := corpus.Subjects(l.Size(200, 3), t.plan.SchemaBytes)
	for _, subject := range rolling {
		t.rolling = append(t.rolling, &rollingSubject{Subject: subject, oldest: 1})
	}
	err = errors.Join(
		home.Fill(t.plan, rolling, rollingVersions), home.Fill(t.plan, t.standing, 2),
		t.apis[1].Discover(t.plan), t.apis[2].Discover(t.plan))
	if err != nil {
		return nil, err
	}
	// Reads fill the caches. Writes would leave free room in the store, to hide its growth.
	for _, read := range t.reads() {
		if _, err := t.plan.Driver(home).Repeat(len(t.standing), read); err != nil {
			return nil, err
		}
	}
	t.mix = t.newMix()
	return t, nil
}

// reads returns the workloads that change nothing, through each API.
func (t *traffic) reads() (steps []load.Step) {
	for _, api := range t.apis {
		for _, w := range []workload.Workload{workload.ByID, workload.Latest, workload.Lookup, workload.RegisterKnown, workload.TestNew} {
			if api.Runs(w) {
				steps = append(steps, w.Once(api))
			}
		}
	}
	return steps
}

// newMix has each visit as often as it is to be made.
func (t *traffic) newMix() (visits []load.Step) {
	add := func(times int, visit load.Step) {
		for range times {
			visits = append(visits, visit)
		}
	}
	for _, read := range t.reads() {
		add(16, read)
	}
	add(4, t.list)
	add(2, t.search)
	add(4, t.browse)
	add(3, t.refuse)
	add(2, t.dropIn)
	add(4, t.roll)
	add(2, t.passThroughConfluent)
	add(1, t.passThroughGlue)
	add(1, t.passThroughAzure)
	add(1, t.signIn)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
	return visits
}

// run plays at least the whole mix in all the stretches, however short they are.
func (t *traffic) run(length time.Duration) error {
	visits := max(int(length.Seconds()*visitsPerSecond), len(t.mix)/stretches+1)
	visit := func(c *load.Client, n int) error {
		return t.countFault(pick(t.mix, t.played+n)(c, rand.IntN(1<<30)))
	}
	driver := load.Driver{Server: t.server, Connections: connections, Timeout: length + t.plan.Timeout}
	round, err := driver.Repeat(visits, load.Paced(visit, length/time.Duration(visits), false))
	t.played, t.requests = t.played+visits, t.requests+int64(len(round.Latencies))
	return err
}

// countFault lets the soak go on after a 5xx. Any other wrong answer ends it.
func (t *traffic) countFault(err error) error {
	if refusal, ok := errors.AsType[*load.Refusal](err); !ok || !strings.HasPrefix(refusal.Status, "5") {
		return err
	}
	t.faults.Add(1)
	t.fault.CompareAndSwap(nil, &err)
	return nil
}

func (t *traffic) firstFault() error {
	if first := t.fault.Load(); first != nil {
		return fmt.Errorf("%d answers were 5xx, the first to %w", t.faults.Load(), *first)
	}
	return nil
}
