package web

import (
	"fmt"
	"time"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	// pictureTime is how long pairs are compared. Those that are left get only a link.
	pictureTime   = 300 * time.Millisecond
	shownFindings = 10
)

// readability is the outcome for a reader and a writer.
type readability struct {
	Mark, Verb string
	Tone       tone
}

var (
	readsAll        = readability{"✓", "reads", toneGood}
	readsWithDoubt  = readability{"!", "reads, with warnings,", toneWarn}
	readsNot        = readability{"✕", "cannot read", toneBad}
	readsUnknowably = readability{"?", "could not be compared with", tonePlain}
	readsUnasked    = readability{"…", "is yet to be compared with", tonePlain}
)

type reading struct {
	Reader, Writer *registry.Version
	readability
	Findings []schema.Finding
}

func (r reading) String() string {
	return fmt.Sprintf("Version %d %s version %d", r.Reader.Number, r.Verb, r.Writer.Number)
}

func (r reading) url() templ.SafeURL {
	if r.Reader.Number < r.Writer.Number {
		return comparisonURL(r.Reader, r.Writer)
	}
	return comparisonURL(r.Writer, r.Reader)
}

func (c *call) readingOf(checks *registry.Readings, reader, writer *registry.Version) (reading, error) {
	result, err := checks.CanRead(c.Context(), reader, writer)
	read := reading{reader, writer, readsAll, result.Findings}
	switch {
	case err != nil:
		read.readability = readsUnknowably
		_, err = whyUnread(err)
	case !result.Compatible && isOnlyUndecided(result.Findings):
		read.readability = readsUnknowably
	case !result.Compatible:
		read.readability = readsNot
	case len(result.Findings) > 0:
		read.readability = readsWithDoubt
	}
	return read, err
}

func isOnlyUndecided(findings []schema.Finding) bool {
	for _, f := range findings {
		if f.Severity == schema.Error && f.Rule != schema.Undecided {
			return false
		}
	}
	return true
}

// readingsAmong compares neighbours first and the newest first, in case time runs out.
func (c *call) readingsAmong(checks *registry.Readings, window versionList) ([][]reading, error) {
	readings := make([][]reading, len(window))
	for i := range readings {
		readings[i] = make([]reading, len(window))
	}
	began := time.Now()
	for distance := 1; distance < len(window); distance++ {
		for newer := len(window) - 1; newer >= distance; newer-- {
			for _, pair := range [][2]int{{newer, newer - distance}, {newer - distance, newer}} {
				read := reading{Reader: window[pair[0]], Writer: window[pair[1]], readability: readsUnasked}
				if time.Since(began) < pictureTime {
					var err error
					if read, err = c.readingOf(checks, read.Reader, read.Writer); err != nil {
						return nil, err
					}
				}
				read.Findings = nil
				readings[pair[0]][pair[1]] = read
			}
		}
	}
	return readings, nil
}
