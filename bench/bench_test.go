package main

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func TestMain(m *testing.M) {
	lab.BecomeCeiling()
	os.Exit(m.Run())
}

func TestSections(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark needs Linux")
	}
	postgrestest.Require(t)
	stempel, err := lab.Build(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sections {
		t.Run(s.name, func(t *testing.T) {
			if s.name == "serializers" {
				t.Skip("it needs cgo and Confluent's client, so the tests of interop/go run its contests")
			}
			var results strings.Builder
			err := run(t.Context(), []string{"-stempel", stempel, s.name, "-scale", "0.001"}, &results, io.Discard)
			if err != nil || !strings.Contains(results.String(), "--:|\n| ") {
				t.Errorf("want a table, got error %v and\n%s", err, &results)
			}
		})
	}
}

func TestAFailureLosesNoOtherResults(t *testing.T) {
	var results strings.Builder
	var folder string
	err := runSections(t.Context(), lab.Settings{Results: &results, Progress: io.Discard}, []section{
		{"a", "A", func(l *lab.Lab) error {
			table := l.Table("Case", "Time")
			defer table.Print()
			table.Row("first", "1 s")
			return errors.New("wrong answer")
		}},
		{"b", "B", func(l *lab.Lab) error { folder, _ = l.Folder(); panic("lost") }},
		{"c", "C", func(l *lab.Lab) error { l.Printf("last"); return nil }},
	})
	for _, want := range []string{"| first | 1 s |", "wrong answer", "panic: lost", "## C\n\nlast"} {
		if !strings.Contains(results.String(), want) {
			t.Errorf("no %q in\n%s", want, &results)
		}
	}
	if _, statErr := os.Stat(folder); err == nil || statErr == nil {
		t.Errorf("got error %v, and %v for the section's folder", err, statErr)
	}
}
