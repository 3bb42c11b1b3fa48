package lab

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Blank is the cell of a figure that does not exist.
const Blank = "–"

// Printf adds a paragraph to the results.
func (l *Lab) Printf(format string, arguments ...any) {
	l.lock.Lock()
	defer l.lock.Unlock()
	fmt.Fprintf(l.Results, format+"\n\n", arguments...)
}

// Table has a column of names, and then figures.
type Table struct {
	lab  *Lab
	rows []string
}

// Table begins a table. Defer its Print, so that a failure keeps the rows before it.
func (l *Lab) Table(header ...string) *Table {
	t := &Table{lab: l}
	t.Row(header...)
	t.rows = append(t.rows, "|---|"+strings.Repeat("--:|", len(header)-1))
	return t
}

func (t *Table) Row(cells ...string) {
	t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |")
}

// Print adds the table to the results, once, if it has a row.
func (t *Table) Print() {
	const headerLines = 2
	if len(t.rows) > headerLines {
		t.lab.Printf("%s", strings.Join(t.rows, "\n"))
	}
	t.rows = t.rows[:headerLines]
}

// Count writes a whole number, as in 12,345.
func Count[T int | int64 | float64](n T) string {
	return humanize.Comma(int64(math.Round(float64(n))))
}

// Number writes at least two significant digits: 0.052, 1.5, 21, 1,200.
func Number(n float64) string {
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return Blank
	case n >= 9.95 || n <= 0:
		return Count(n)
	}
	return fmt.Sprintf("%.*f", max(1, 1-int(math.Floor(math.Log10(n)))), n)
}

// Share writes a part of a whole in percent.
func Share(part, whole float64) string {
	if part == 0 || whole == 0 {
		return Blank
	}
	return Count(100*part/whole) + "%"
}

// Time writes a duration in the unit that suits it.
func Time(d time.Duration) string {
	switch {
	case d >= time.Second:
		return Number(d.Seconds()) + " s"
	case d >= 100*time.Microsecond:
		return Number(d.Seconds()*1e3) + " ms"
	}
	return Number(d.Seconds()*1e6) + " µs"
}

// Bytes writes a size in megabytes of a million bytes.
func Bytes[T int | int64 | float64](n T) string { return Number(float64(n)/1e6) + " MB" }
