// Package workload measures the rates of registries that speak Confluent's API
// side by side, and checks every answer.
package workload

import (
	"fmt"
	"strconv"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// Workload is one kind of request, sent to the subjects in turn.
type Workload struct {
	Name, Title string
	// question is set if the same request can be repeated, for the same answer.
	question func(*history) (path string, body []byte, judge func(answer) error)
	// novelty is set if each request carries a schema that the server has not seen.
	novelty func(*Target) load.Step
	// writes makes a round a number of requests instead of a length of time, so
	// that a faster server does not end up with longer histories.
	writes bool
}

// All run in this order. Only the last changes what a server holds.
var All = []Workload{ByID, Latest, Lookup, RegisterKnown, TestNew, RegisterNew}

var (
	TestNew     = Workload{Name: "test-new", Title: "test a new schema", novelty: (*Target).testNew}
	RegisterNew = Workload{Name: "register-new", Title: "register a new schema", novelty: (*Target).registerNew, writes: true}
)

var Lookup = Workload{Name: "lookup", Title: "lookup", question: func(h *history) (string, []byte, func(answer) error) {
	return h.path(), h.latestBody(), h.isLatest
}}

var RegisterKnown = Workload{Name: "register-known", Title: "register a known schema", question: func(h *history) (string, []byte, func(answer) error) {
	return h.path() + "/versions", h.latestBody(), h.hasID
}}

var ByID = Workload{Name: "by-id", Title: "by id", question: func(h *history) (string, []byte, func(answer) error) {
	return "/schemas/ids/" + strconv.Itoa(h.latestID), nil, h.hasSchema
}}

var Latest = Workload{Name: "latest", Title: "latest", question: func(h *history) (string, []byte, func(answer) error) {
	return h.path() + "/versions/latest", nil, h.isLatest
}}

// Step returns the step that runs the workload on a prepared target.
func (w Workload) Step(t *Target) load.Step {
	if w.novelty != nil {
		return w.novelty(t)
	}
	requests, checks := make([][]byte, len(t.histories)), make([]load.Check, len(t.histories))
	for i := range t.histories {
		request, check := w.ask(t, i)
		requests[i], checks[i] = request, load.Remember(check)
	}
	return func(c *load.Client, n int) error {
		return c.Ask(requests[n%len(requests)], checks[n%len(requests)])
	}
}

// Once is [Workload.Step] for requests that are seldom repeated: each is made when it is sent.
func (w Workload) Once(t *Target) load.Step {
	if w.novelty != nil {
		return w.novelty(t)
	}
	return func(c *load.Client, n int) error { return c.Ask(w.ask(t, n%len(t.histories))) }
}

// ask returns the workload's question about a target's nth subject.
func (w Workload) ask(t *Target, n int) ([]byte, load.Check) {
	if t.api != nil {
		return t.api.questions[w.Name](t.Server, t.histories[n], t.apiIDs[n])
	}
	path, body, judge := w.question(t.histories[n])
	if t.isCeiling {
		return t.Server.Request(path, body), checkCeiling
	}
	return t.Server.Request(path, body), load.Expect(judge)
}

// posts returns, for each subject, a request that carries its first schema.
func (t *Target) posts(path func(*history) string) [][]byte {
	requests := make([][]byte, len(t.histories))
	for i, h := range t.histories {
		requests[i] = t.Server.Request(path(h), h.Body)
	}
	return requests
}

func (t *Target) testNew() load.Step {
	requests, compatible := t.posts((*history).testPath), load.Remember(load.Expect(verdict(true)))
	return func(c *load.Client, n int) error {
		return c.Ask(corpus.Restamp(requests[n%len(requests)], corpus.TrialStamp+int(t.trials.Add(1))), compatible)
	}
}

func (t *Target) registerNew() load.Step {
	requests := t.posts(func(h *history) string { return h.path() + "/versions" })
	return func(c *load.Client, n int) error {
		h := t.histories[n%len(requests)]
		h.Lock()
		defer h.Unlock()
		return c.Ask(corpus.Restamp(requests[n%len(requests)], corpus.FirstStamp+h.versions), load.Expect(func(got answer) error {
			if _, given := t.ids.LoadOrStore(got.ID, struct{}{}); given || got.ID < 1 {
				return fmt.Errorf("id %d is not a new id", got.ID)
			}
			h.versions, h.latestID = h.versions+1, got.ID
			return nil
		}))
	}
}
