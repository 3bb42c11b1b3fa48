// Package testcases loads compatibility cases and API scenarios for tests.
//
// The two embedded files were written for Stempel and are model-labelled. The
// larger sets come from Apache Avro and from Confluent under their own
// licences, so they are read from the folder that STEMPEL_CASES names.
package testcases

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/schema"
)

//go:embed beyond.jsonl
var beyond []byte

//go:embed field.jsonl
var field []byte

// Case is a change and the verdict on it.
type Case struct {
	ID               string        `json:"id"`
	Format           schema.Format `json:"type"`
	Level            schema.Level  `json:"level"`
	Policy           schema.Policy `json:"policy"`
	History          []string      `json:"history"`
	HistoryImports   [][]Import    `json:"history_imports"`
	Candidate        string        `json:"candidate"`
	CandidateImports []Import      `json:"candidate_imports"`
	SourceVerdict    bool          `json:"compatible"`
	Disputed         string        `json:"disputed"`
}

// Import is a file that a schema of a case refers to.
type Import struct {
	Name string `json:"name"`
	Text string `json:"schema"`
}

// Compatible is the right verdict.
func (c Case) Compatible() bool { return c.SourceVerdict == (c.Disputed == "") }

// Sources returns the history, oldest first, and the candidate.
func (c Case) Sources() (history []schema.Source, candidate schema.Source) {
	for i, text := range c.History {
		var imports []Import
		if i < len(c.HistoryImports) {
			imports = c.HistoryImports[i]
		}
		history = append(history, source(text, imports))
	}
	return history, source(c.Candidate, c.CandidateImports)
}

func source(text string, imports []Import) schema.Source {
	s := schema.Source{Text: text}
	for _, imported := range imports {
		s.Imports = append(s.Imports, schema.Import(imported))
	}
	return s
}

// Beyond returns the changes that Confluent's registry misjudges.
func Beyond(t testing.TB) []Case { return decodeLines[Case](t, beyond) }

// Borrowed returns the cases of other projects, or skips the test where
// STEMPEL_CASES is unset.
func Borrowed(t testing.TB) []Case {
	folder := os.Getenv("STEMPEL_CASES")
	if folder == "" {
		t.Skip("STEMPEL_CASES is not set")
	}
	var cases []Case
	for _, name := range []string{"avro.jsonl", "protobuf.jsonl", "jsonschema.jsonl"} {
		lines, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, decodeLines[Case](t, lines)...)
	}
	return cases
}

// Scenario is a series of requests and the answers to expect.
type Scenario struct {
	ID    string `json:"id"`
	Steps []Step `json:"steps"`
}

// Step is one request. In Path, Body and Expect, {s} stands for a prefix that
// is unique to the run, and {name} for a value that an earlier step saved.
type Step struct {
	Method string         `json:"method"`
	Path   string         `json:"path"`
	Body   schema.RawJSON `json:"body"`
	Status int            `json:"status"`
	// Expect is JSON that the answer must contain.
	Expect schema.RawJSON `json:"expect"`
	// Save maps a name to the top-level field of the answer to keep under it.
	Save map[string]string `json:"save"`
}

// Scenarios returns one scenario for each kind of fault that users have
// reported against other registries.
func Scenarios(t testing.TB) []Scenario { return decodeLines[Scenario](t, field) }

func decodeLines[T any](t testing.TB, lines []byte) []T {
	var all []T
	for line := range bytes.Lines(lines) {
		var one T
		if err := json.Unmarshal(line, &one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}
