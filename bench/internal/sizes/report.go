package sizes

import (
	"fmt"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

func report(l *lab.Lab, found []*findings) {
	if len(found) == 0 {
		return
	}
	printFootprints(l, found)
	printRates(l, found)
}

func (f *findings) title() string { return f.store + ", " + lab.Count(f.versions()) }

func printFootprints(l *lab.Lab, found []*findings) {
	table := l.Table("Versions of 1 KB", "Ready", "On one core", "Memory while starting", "At rest", "Under load", "While registering them all", "Store")
	for _, f := range found {
		registering := lab.Blank
		if f.subjects > 0 {
			registering = lab.Bytes(f.registering)
		}
		table.Row(f.title(), lab.Time(f.ready), lab.Time(f.readyOnOneCore),
			lab.Bytes(f.starting), lab.Bytes(f.atRest), lab.Bytes(f.loaded), registering, lab.Bytes(f.storeBytes))
	}
	table.Print()
	l.Printf("The large registries have ten versions a subject, in three formats, all registered through one process. " +
		"Ready is the time from the start to the first answer, with the store in the page cache: a median on all cores, and one start on one. " +
		"Memory is `VmRSS`, at its peak unless at rest. The load is that of the next table or, for an empty registry, lists of its subjects.")
}

func printRates(l *lab.Lab, found []*findings) {
	header := []string{"Requests a second"}
	for _, w := range workload.All {
		header = append(header, w.Title)
	}
	table := l.Table(header...)
	small := map[string][]float64{}
	for _, f := range found {
		if f.rates != nil {
			table.Row(rateCells(f.title(), f.rates, small[f.store])...)
		}
		if f.spreadRates != nil {
			table.Row(rateCells(f.title()+", spread", f.spreadRates, small[f.store])...)
		}
		if small[f.store] == nil {
			small[f.store] = f.rates
		}
	}
	table.Print()
	plan := l.Plan()
	l.Printf("In brackets is the share of the smallest registry's rate. The server has one core and %d connections. "+
		"Requests go to %s subjects from all over the registry or, where spread, to %s, which is more than the caches hold. "+
		"A rate is over three rounds, or 15 at a million versions, so that it takes in the collector's runs; a spread one is over a third as many.",
		plan.Connections, lab.Count(plan.Subjects), lab.Count(spreadSubjects(l)))
}

func rateCells(title string, rates, small []float64) []string {
	cells := []string{title}
	for i := range workload.All {
		switch {
		case i >= len(rates):
			cells = append(cells, lab.Blank)
		case small == nil:
			cells = append(cells, lab.Count(rates[i]))
		default:
			cells = append(cells, fmt.Sprintf("%s (%s)", lab.Count(rates[i]), lab.Share(rates[i], small[i])))
		}
	}
	return cells
}
