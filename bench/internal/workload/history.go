package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// history is a subject on one server.
type history struct {
	*corpus.Subject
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

func verdict(want bool) func(answer) error {
	return func(got answer) error {
		if got.IsCompatible == nil {
			return errors.New("no is_compatible")
		}
		return load.Same("is_compatible", *got.IsCompatible, want)
	}
}

// Verdict checks the answer to a compatibility test.
func Verdict(compatible bool) load.Check { return load.Expect(verdict(compatible)) }

func (h *history) hasID(got answer) error { return load.Same("the id", got.ID, h.latestID) }

// hasSchema looks for the latest schema's words: each registry prints it in its own way.
func (h *history) hasSchema(got answer) error {
	words := h.Words(h.versions)
	if i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(got.Schema, word) }); i >= 0 {
		return fmt.Errorf("the schema lacks %s", words[i])
	}
	return load.Same("the schemaType", cmp.Or(got.SchemaType, "AVRO"), cmp.Or(h.Format.SchemaType, "AVRO"))
}

func (h *history) isLatest(got answer) error {
	return cmp.Or(h.hasID(got), load.Same("the subject", got.Subject, h.Name), load.Same("the version", got.Version, h.versions), h.hasSchema(got))
}

func (h *history) latestBody() []byte {
	return corpus.Restamp(h.Body, corpus.FirstStamp+max(h.versions-1, 0))
}

func (h *history) path() string { return "/subjects/" + h.Name }

func (h *history) testPath() string { return "/compatibility" + h.path() + "/versions/latest" }
