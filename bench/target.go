package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
)

// target is a server under measurement, with what it should hold by now.
type target struct {
	name      string
	server    endpoint
	isCeiling bool
	histories []*history
	ids       sync.Map     // those that it has given out
	trials    atomic.Int64 // schemas that it has been asked to test
	// A target with an api reaches the subjects of home through it.
	api    *api
	home   *target
	apiIDs []string // by history
}

func (t *target) runs(w workload) bool {
	if t.api != nil {
		return t.api.questions[w.name] != nil
	}
	return !t.isCeiling || w.novelty == nil
}

// history is a subject on one server.
type history struct {
	*subject
	// The lock is held while a version is added, so that stamps arrive in order.
	sync.Mutex
	versions int
	latestID int
}

// answer has the members of all answers that the workloads get.
type answer struct {
	ID           int    `json:"id"`
	Subject      string `json:"subject"`
	Version      int    `json:"version"`
	Schema       string `json:"schema"`
	SchemaType   string `json:"schemaType"`
	IsCompatible *bool  `json:"is_compatible"`
	Level        string `json:"compatibilityLevel"`
}

// check judges the body of an answer.
type check func(body []byte) error

// expect returns a check that decodes the body for a judge.
func expect[Answer any](judge func(Answer) error) check {
	return func(body []byte) error {
		var got Answer
		err := json.Unmarshal(body, &got)
		if err == nil {
			err = judge(got)
		}
		if err != nil {
			return fmt.Errorf("%w in %.500q", err, body)
		}
		return nil
	}
}

// remember makes a check cheap: a body that has passed before passes unread.
func remember(full check) check {
	var passed atomic.Pointer[[]byte]
	return func(body []byte) error {
		if known := passed.Load(); known != nil && bytes.Equal(*known, body) {
			return nil
		}
		if err := full(body); err != nil {
			return err
		}
		passed.Store(new(bytes.Clone(body)))
		return nil
	}
}

func same[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v instead of %v", what, got, want)
	}
	return nil
}

func verdict(want bool) func(answer) error {
	return func(got answer) error {
		if got.IsCompatible == nil {
			return errors.New("no is_compatible")
		}
		return same("is_compatible", *got.IsCompatible, want)
	}
}

func (h *history) hasID(got answer) error { return same("the id", got.ID, h.latestID) }

// hasSchema looks for the latest schema's words: each registry prints it in its own way.
func (h *history) hasSchema(got answer) error {
	words := []string{h.record.namespace, h.record.name, strconv.Itoa(firstStamp + h.versions - 1)}
	for _, f := range h.record.fields {
		words = append(words, f.name)
	}
	if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(got.Schema, word) }); i >= 0 {
		return fmt.Errorf("the schema lacks %s", words[i])
	}
	return same("the schemaType", cmp.Or(got.SchemaType, "AVRO"), cmp.Or(h.format.schemaType, "AVRO"))
}

func (h *history) isLatest(got answer) error {
	return cmp.Or(h.hasID(got), same("the subject", got.Subject, h.name), same("the version", got.Version, h.versions), h.hasSchema(got))
}

func (h *history) path() string { return "/subjects/" + h.name }

func (h *history) testPath() string { return "/compatibility" + h.path() + "/versions/latest" }

// prepare gives each subject its first version, and makes sure that the server
// really checks new ones.
func (t *target) prepare(s *settings, subjects []*subject) error {
	if t.api != nil {
		return t.discover(s)
	}
	for _, subject := range subjects {
		t.histories = append(t.histories, &history{subject: subject})
	}
	if t.isCeiling {
		return nil
	}
	isBackward := expect(func(got answer) error { return same("the level", got.Level, "BACKWARD") })
	if _, err := t.repeat(s, 1, func(c *client, _ int) error {
		return c.ask(t.server.request("/config", nil), isBackward)
	}); err != nil {
		return err
	}
	if _, err := t.repeat(s, len(subjects), t.registerNew()); err != nil {
		return err
	}
	_, err := t.repeat(s, min(len(subjects), len(s.formats)), func(c *client, n int) error {
		h := t.histories[n]
		return c.ask(t.server.request(h.testPath(), h.broken()), expect(verdict(false)))
	})
	return err
}

// audit reads every subject's latest version back.
func (t *target) audit(s *settings) error {
	_, err := t.repeat(s, len(t.histories), latest.step(t))
	return err
}
