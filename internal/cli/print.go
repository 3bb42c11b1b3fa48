package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-isatty"

	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/schema"
)

var asRegistered = json.JoinOptions(jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// printResult prints value for scripts, or text, which must be plain, for people.
func printResult[Value any](e *everyday, value Value, text string) error {
	if e.output == jsonOutput {
		encoded, err := json.Marshal(value, asRegistered, json.Deterministic(true))
		if err != nil {
			return err
		}
		text = plainJSON(encoded)
	}
	_, err := io.WriteString(e.Stdout, text)
	return err
}

func jsonLines[Value any](values []Value) (string, error) {
	var lines strings.Builder
	for _, value := range values {
		encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
		if err != nil {
			return "", err
		}
		lines.WriteString(plainJSON(encoded))
	}
	return lines.String(), nil
}

func plainJSON(encoded []byte) string {
	return string(report.AppendPlainJSON(nil, encoded)) + "\n"
}

func plainLine(format string, args ...any) string {
	return report.Plain(fmt.Sprintf(format, args...), "") + "\n"
}

func plainTable(rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = report.Plain(cell, "")
		}
		_, _ = fmt.Fprintln(columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush()
	return text.String()
}

// plainSchema lays a schema's text out for reading, and keeps its meaning.
func plainSchema(format schema.Format, text string) string {
	if indented := jsontext.Value(text); format != schema.Protobuf && indented.Indent(asRegistered) == nil {
		return plainJSON(indented)
	}
	return report.Plain(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n\t") + "\n"
}

type outputFormat string

const (
	textOutput   outputFormat = "text"
	jsonOutput   outputFormat = "json"
	githubOutput outputFormat = "github"
)

func versionLabel(subject string, version int) string {
	return fmt.Sprintf("version %d of %s", version, subject)
}

// isTerminal takes a reader or a writer.
func isTerminal[Stream any](stream Stream) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && isatty.IsTerminal(file.Fd())
}

// note tells the user something that is no part of the result.
func (e Environment) note(format string, args ...any) {
	_, _ = io.WriteString(e.Stderr, plainLine(format, args...))
}

const eraseLine = "\r\x1b[K"
