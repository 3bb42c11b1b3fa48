package main

import (
	"fmt"
	"strconv"
)

// workload is one kind of request, sent to the subjects in turn.
type workload struct {
	name, title string
	// question is set if the same request can be repeated, for the same answer.
	question func(*history) (path string, body []byte, judge func(answer) error)
	// novelty is set if each request carries a schema that the server has not seen.
	novelty func(*target) step
	// writes makes a round a number of requests instead of a length of time, so
	// that a faster server does not end up with longer histories.
	writes bool
}

func (w workload) String() string { return w.name }

// workloads run in this order. Only the last changes what a server holds.
var workloads = []workload{
	byID,
	latest,
	{name: "lookup", title: "lookup", question: func(h *history) (string, []byte, func(answer) error) {
		return h.path(), h.body, h.isLatest
	}},
	{name: "register-known", title: "register a known schema", question: func(h *history) (string, []byte, func(answer) error) {
		return h.path() + "/versions", h.body, h.hasID
	}},
	{name: "test-new", title: "test a new schema", novelty: (*target).testNew},
	{name: "register-new", title: "register a new schema", novelty: (*target).registerNew, writes: true},
}

var byID = workload{name: "by-id", title: "by id", question: func(h *history) (string, []byte, func(answer) error) {
	return "/schemas/ids/" + strconv.Itoa(h.latestID), nil, h.hasSchema
}}

var latest = workload{name: "latest", title: "latest", question: func(h *history) (string, []byte, func(answer) error) {
	return h.path() + "/versions/latest", nil, h.isLatest
}}

// step sends the nth request of a round and checks its answer.
type step func(c *client, n int) error

func (w workload) step(t *target) step {
	if w.novelty != nil {
		return w.novelty(t)
	}
	requests, checks := make([][]byte, len(t.histories)), make([]check, len(t.histories))
	for i := range t.histories {
		request, check := w.ask(t, i)
		requests[i], checks[i] = request, remember(check)
	}
	return func(c *client, n int) error {
		return c.ask(requests[n%len(requests)], checks[n%len(requests)])
	}
}

// ask returns the workload's question about a target's nth subject.
func (w workload) ask(t *target, n int) ([]byte, check) {
	if t.api != nil {
		return t.api.questions[w.name](t.server, t.histories[n], t.apiIDs[n])
	}
	path, body, judge := w.question(t.histories[n])
	if t.isCeiling {
		return t.server.request(path, body), checkCeiling
	}
	return t.server.request(path, body), expect(judge)
}

// posts returns, for each subject, a request that carries its first schema.
func (t *target) posts(path func(*history) string) [][]byte {
	requests := make([][]byte, len(t.histories))
	for i, h := range t.histories {
		requests[i] = t.server.request(path(h), h.body)
	}
	return requests
}

func (t *target) testNew() step {
	requests, compatible := t.posts((*history).testPath), remember(expect(verdict(true)))
	return func(c *client, n int) error {
		return c.ask(restamp(requests[n%len(requests)], trialStamp+int(t.trials.Add(1))), compatible)
	}
}

func (t *target) registerNew() step {
	requests := t.posts(func(h *history) string { return h.path() + "/versions" })
	return func(c *client, n int) error {
		h := t.histories[n%len(requests)]
		h.Lock()
		defer h.Unlock()
		return c.ask(restamp(requests[n%len(requests)], firstStamp+h.versions), expect(func(got answer) error {
			if _, given := t.ids.LoadOrStore(got.ID, struct{}{}); given || got.ID < 1 {
				return fmt.Errorf("id %d is not a new id", got.ID)
			}
			h.versions, h.latestID = h.versions+1, got.ID
			return nil
		}))
	}
}
