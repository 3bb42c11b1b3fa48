// Package checks times the public packages as they parse schemas and judge a change.
package checks

import (
	"errors"
	"fmt"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// Run prints each shape of change in each format, at its usual size and at ten times that.
func Run(l *lab.Lab) error {
	l.Printf("The time to parse all versions and the candidate, and to judge the change; a refusal with its witnesses, " +
		"and a suggestion if there is one. Then the time at ten times the size, with the ratio: the job needs 10.")
	header := []string{"Change"}
	for _, language := range languages {
		header = append(header, language.name, "Ten times the size")
	}
	table := l.Table(header...)
	defer table.Print()
	for _, s := range shapes {
		size := l.Size(s.usual, 2)
		row := []string{fmt.Sprintf(s.name, lab.Count(size))}
		l.Logf("%s", row[0])
		for _, language := range languages {
			usual, usualErr := s.time(l, language, size)
			large, largeErr := s.time(l, language, 10*size)
			if err := errors.Join(usualErr, largeErr, l.Context.Err()); err != nil {
				return fmt.Errorf("%s, %s: %w", language.name, row[0], err)
			}
			row = append(row, lab.Time(usual), fmt.Sprintf("%s (%s)", lab.Time(large), lab.Number(float64(large)/float64(usual))))
		}
		table.Row(row...)
	}
	return nil
}

func (s shape) time(l *lab.Lab, in language, size int) (time.Duration, error) {
	sources := s.change(in, size)
	return l.Time(func() (err error) {
		parsed := make([]schema.Schema, len(sources))
		for i, source := range sources {
			if parsed[i], err = formats.Parse(in.format, source, schema.ParseOptions{}); err != nil {
				return err
			}
		}
		last := len(parsed) - 1
		return s.verify(schema.Check(parsed[last], schema.Versions(parsed[:last]...), schema.Options{Level: schema.BackwardTransitive, Explain: true}))
	})
}

func (s shape) verify(result schema.Result) error {
	switch {
	case result.Compatible != s.accepted:
		return fmt.Errorf("the verdict is wrong: %.500s", fmt.Sprint(result.Findings))
	case !s.accepted && result.Findings[0].Witness == nil:
		return fmt.Errorf("no witness shows this: %s", result.Findings[0].Message)
	}
	return nil
}
