//go:build linux

package faulttest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
)

// A subject is given up after this many operations, or unknown outcomes, since
// the checker's work doubles with each of the latter.
const (
	operationsPerSubject = 60
	unknownsPerSubject   = 4
)

type event struct {
	operation
	node         int
	answer       answer
	outcome      string
	began, ended time.Duration
}

type period struct{ from, to time.Duration }

// history records what clients asked of the nodes, and were told.
type history struct {
	nodes   []*node
	started time.Time

	mu      sync.Mutex
	events  []event
	outages []period
	// The subjects are numbered, and all clients work on the highest.
	subject, operations, unknowns int
}

func (h *history) now() time.Duration { return time.Since(h.started) }

// race keeps three clients busy with each node until stop is called.
func race(nodes []*node, seed uint64) (h *history, stop func()) {
	h = &history{nodes: nodes, started: time.Now()}
	stopped := make(chan struct{})
	var clients sync.WaitGroup
	for client := range 3 * len(nodes) {
		random := rand.New(rand.NewPCG(seed, uint64(client)+1))
		clients.Go(func() {
			for {
				pause := time.Duration(random.Int64N(int64(12 * time.Millisecond)))
				if got := h.run(client%len(nodes), h.draw(random)); got.failed() {
					pause *= 10
				}
				select {
				case <-stopped:
					return
				case <-time.After(pause):
				}
			}
		})
	}
	return h, sync.OnceFunc(func() { close(stopped); clients.Wait() })
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (h *history) draw(random *rand.Rand) operation {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.operations++; h.operations > operationsPerSubject || h.unknowns >= unknownsPerSubject {
		h.subject, h.operations, h.unknowns = h.subject+1, 0, 0
	}
	return operation{
		verb: pick(random, register, register, register, register, register, deleteVersion, deleteVersion, deleteSubject,
			setLevel, readLevel, readLatest, readLatest, readVersions),
		subject: fmt.Sprint(subjectPrefix, h.subject),
		// Neighbouring subjects share labels, and so ids.
		content: content{pick(random, "int", "int", "long", "string"), fmt.Sprintf("l%d_%d", h.subject/2, random.IntN(6))},
		number:  1 + random.IntN(5),
		level:   pick(random, "NONE", "BACKWARD", "BACKWARD_TRANSITIVE"),
		deep:    random.IntN(2) == 0,
	}
}

const subjectPrefix = "raced"

func (h *history) run(node int, o operation) answer {
	e := event{operation: o, node: node, began: h.now()}
	e.answer, e.outcome = o.send(h.nodes[node])
	e.ended = h.now()
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.answer.failed() && (o.verb.reads() || !e.answer.unknown()) {
		return e.answer
	}
	if e.answer.unknown() {
		h.unknowns++
	}
	h.events = append(h.events, e)
	return e.answer
}

// readBack ends each subject's history with what the nodes, in turn, now hold.
func (h *history) readBack(t *testing.T) {
	for i := range h.subject + 1 {
		for j, o := range []operation{{verb: readVersions, deep: true}, {verb: readVersions}, {verb: readLatest}, {verb: readLevel}} {
			o.subject = fmt.Sprint(subjectPrefix, i)
			if got := h.run((i+j)%len(h.nodes), o); got.failed() {
				t.Fatalf("after the last fault: %v", got)
			}
		}
	}
}

// mayBeFromMemory reports whether a node that had no database may have given
// the answer. That holds only for what it found: a refusal is always checked.
func (h *history) mayBeFromMemory(e event) bool {
	return e.answer.ok() && (e.verb.reads() || e.verb == register) &&
		slices.ContainsFunc(h.outages, func(p period) bool { return e.began < p.to && e.ended > p.from })
}

// illegal returns the histories of the subjects that are not linearizable.
func (h *history) illegal(t *testing.T) (found []string) {
	bySubject := map[string][]event{}
	for _, e := range h.events {
		if h.mayBeFromMemory(e) {
			if e.verb.reads() {
				continue
			}
			// A known schema is a read, and a new one a write: it is one of the two.
			e.outcome = unknownOutcome
		}
		bySubject[e.subject] = append(bySubject[e.subject], e)
	}
	for name, events := range bySubject {
		slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.began, b.began) })
		operations := make([]porcupine.Operation, len(events))
		var told strings.Builder
		for i, e := range events {
			operations[i] = porcupine.Operation{Input: e.operation, Output: e.outcome, Call: int64(e.began), Return: int64(e.ended)}
			if e.outcome == unknownOutcome {
				operations[i].Return = math.MaxInt64
			}
			fmt.Fprintf(&told, "%v to %v, node %d: %v → %s\n", e.began, e.ended, e.node, e.operation, e.outcome)
		}
		switch porcupine.CheckOperationsTimeout(model, operations, time.Minute) {
		case porcupine.Illegal:
			found = append(found, told.String())
		case porcupine.Unknown:
			t.Errorf("Porcupine could not decide the history of %s", name)
		}
	}
	return found
}

// reusedIDs covers what spans subjects, which Porcupine takes one by one.
func (h *history) reusedIDs() (reused []int) {
	texts := map[int]string{}
	for _, e := range h.events {
		text := e.answer.Schema
		if e.verb == register {
			text = e.content.text()
		}
		if id := e.answer.ID; id != 0 {
			if texts[id] = cmp.Or(texts[id], text); texts[id] != text {
				reused = append(reused, id)
			}
		}
	}
	return reused
}

// requireProgress keeps a registry that only fails, or only refuses, from passing.
func (h *history) requireProgress(t *testing.T, least int) {
	succeeded, byNode := map[verb]int{}, make([]int, len(h.nodes))
	unknown, exempt := 0, 0
	for _, e := range h.events {
		switch {
		case e.answer.unknown():
			unknown++
		case h.mayBeFromMemory(e):
			exempt++
		case e.answer.ok():
			succeeded[e.verb]++
			byNode[e.node]++
		}
	}
	t.Logf("%d operations on %d subjects; %d with an unknown outcome, %d exempt for an outage; succeeded: %v", len(h.events), h.subject+1, unknown, exempt, succeeded)
	for _, v := range []verb{register, deleteVersion, deleteSubject, setLevel, readLevel, readLatest, readVersions} {
		if succeeded[v] < least {
			t.Errorf("%s succeeded %d times, want at least %d", v, succeeded[v], least)
		}
	}
	if slices.Min(byNode) < 3*least {
		t.Errorf("the nodes had %v successes, want at least %d each", byNode, 3*least)
	}
}
