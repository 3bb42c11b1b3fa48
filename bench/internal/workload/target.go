package workload

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// Target is a server under measurement, with what it should hold by now.
type Target struct {
	Name   string
	Server load.Endpoint
	// IsPeer has its refusals counted, and its failures cost only its own figures.
	IsPeer bool

	isCeiling bool
	histories []*history
	ids       sync.Map     // those that it has given out
	trials    atomic.Int64 // schemas that it has been asked to test
	// A target with an api reaches the subjects of home through it.
	api    *API
	home   *Target
	apiIDs []string // by history
}

// CeilingAt returns the target for a server of [Ceiling].
func CeilingAt(server load.Endpoint) *Target {
	return &Target{Name: "ceiling", Server: server, isCeiling: true}
}

// Runs reports whether a workload can be sent to the target.
func (t *Target) Runs(w Workload) bool {
	if t.api != nil {
		return t.api.questions[w.Name] != nil
	}
	return !t.isCeiling || w.novelty == nil
}

// Fill registers a number of versions in each subject. The workloads then go to
// these subjects.
func (t *Target) Fill(p Plan, subjects []*corpus.Subject, versions int) error {
	t.adopt(subjects)
	next := t.registerNew()
	if t.IsPeer {
		next = retried(next)
	}
	for range versions {
		if _, err := p.Driver(t).Repeat(len(subjects), next); err != nil {
			return err
		}
	}
	return nil
}

func (t *Target) adopt(subjects []*corpus.Subject) {
	t.histories = make([]*history, len(subjects))
	for i, subject := range subjects {
		t.histories[i] = &history{Subject: subject}
	}
}

// retried repeats a step that was refused a few times.
func retried(next load.Step) load.Step {
	return func(c *load.Client, n int) (err error) {
		for range 5 {
			if err = next(c, n); !isRefusal(err) {
				break
			}
		}
		return err
	}
}

func isRefusal(err error) bool {
	var refusal *load.Refusal
	return errors.As(err, &refusal)
}

// prepare gives each subject its first version, and makes sure that the server
// really checks new ones.
func (t *Target) prepare(p Plan, subjects []*corpus.Subject) error {
	switch {
	case t.api != nil:
		return t.Discover(p)
	case t.isCeiling:
		t.adopt(subjects)
		return nil
	}
	isBackward := load.Expect(func(got answer) error { return load.Same("the level", got.Level, "BACKWARD") })
	if _, err := p.Driver(t).Repeat(1, func(c *load.Client, _ int) error {
		return c.Ask(t.Server.Request("/config", nil), isBackward)
	}); err != nil {
		return err
	}
	if err := t.Fill(p, subjects, 1); err != nil {
		return err
	}
	_, err := p.Driver(t).Repeat(min(len(subjects), len(corpus.Formats)), func(c *load.Client, n int) error {
		h := t.histories[n]
		return c.Ask(t.Server.Request(h.testPath(), h.Broken()), Verdict(false))
	})
	return err
}
