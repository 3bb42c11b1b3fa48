// Package report prints the outcome of a check for a terminal, a program or GitHub.
package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// Check is one file held against an older schema.
type Check struct {
	// Path and Schema are the candidate's.
	Path    string
	Schema  schema.Schema
	Old     schema.Version
	Options schema.Options
	schema.Result
}

// JSON prints what the server answers to a verbose compatibility test.
func JSON(out io.Writer, check Check) error {
	verdict := registry.Verdict{Result: check.Result, Format: check.Schema.Format(), Level: check.Options.Level}
	if !check.Compatible {
		old := registry.Content{Text: check.Old.Schema.Canonical()}
		verdict.Against = &registry.Version{Number: check.Old.Number, Schema: registry.NewSchema(registry.DefaultContext, 0, old)}
	}
	encoded, err := json.Marshal(confluent.VerboseVerdict(&verdict),
		jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	_, err = out.Write(append(AppendPlainJSON(nil, encoded), '\n'))
	return err
}
