package rates

import (
	"fmt"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// rate is 0 for a target that did not run the workload, or failed in it.
func (r row) rate(t *workload.Target) float64 {
	if r.results[t].Failure != nil {
		return 0
	}
	return r.results[t].Rate()
}

// cell is blank unless all the targets have a rate.
func (r row) cell(figure string, targets ...*workload.Target) string {
	for _, t := range targets {
		if r.rate(t) == 0 {
			return lab.Blank
		}
	}
	return figure
}

func (r row) perSecond(t *workload.Target) string { return r.cell(lab.Count(r.rate(t)), t) }

func (r row) p99(t *workload.Target) string { return r.cell(lab.Time(r.results[t].Percentile(99)), t) }

func (r row) ratio(t, to *workload.Target) string {
	return r.cell(fmt.Sprintf("%.2f", r.rate(t)/r.rate(to)), t, to)
}

func (f *field) print(l *lab.Lab, rows []row) {
	f.sqlite.print(l, rows, f.ceiling)
	f.postgres.print(l, rows, f.ceiling)
	l.Printf("The other APIs on SQLite, with their share of the rate of Confluent's API:")
	table := l.Table("Workload", f.glue.Name, f.azure.Name)
	defer table.Print()
	for _, r := range rows {
		share := func(api *workload.Target) string {
			return r.perSecond(api) + " (" + lab.Share(r.rate(api), r.rate(f.sqlite.ours)) + ")"
		}
		if r.rate(f.glue) > 0 {
			table.Row(r.title, share(f.glue), share(f.azure))
		}
	}
}

func (c contest) print(l *lab.Lab, rows []row, ceiling *workload.Target) {
	l.Printf("%s:", c.title)
	header := []string{"Workload", "Stempel", "Ceiling", "Share of it", "p99, Stempel"}
	if c.peer != nil {
		header = []string{"Workload", "Stempel", "AxonOps", "Ratio", "Target", "Ceiling", "Share of it", "p99, Stempel", "p99, AxonOps"}
	}
	table := l.Table(header...)
	defer table.Print()
	for i, r := range rows {
		share := lab.Share(r.rate(c.ours), r.rate(ceiling))
		if c.peer == nil {
			table.Row(r.title, r.perSecond(c.ours), r.perSecond(ceiling), share, r.p99(c.ours))
			continue
		}
		table.Row(r.title, r.perSecond(c.ours), r.perSecond(c.peer), r.ratio(c.ours, c.peer), fmt.Sprint(c.targets[i]),
			r.perSecond(ceiling), share, r.p99(c.ours), r.p99(c.peer))
	}
}

func printGiven(l *lab.Lab, rows []row) {
	last := l.Registries[len(l.Registries)-1]
	table := l.Table("Workload", "Registry", "Requests a second", "Ratio to "+last.Name, "p99")
	defer table.Print()
	for _, r := range rows {
		for _, t := range l.Registries {
			table.Row(r.title, t.Name, r.perSecond(t), r.ratio(t, last), r.p99(t))
		}
	}
}

// printMethod also tells of the peers' errors.
func printMethod(l *lab.Lab, targets []*workload.Target, rows []row) {
	plan := planFor(l)
	l.Printf("Rates are right answers a second, on %d connections, for %s subjects in three formats with schemas of about %s bytes. "+
		"Each is the median, and p99 is over all, of %d rounds of %v, or of %s new schemas. The servers take turns.",
		plan.Connections, lab.Count(plan.Subjects), lab.Count(plan.SchemaBytes), plan.Rounds, plan.Duration, lab.Count(plan.Subjects*plan.NewVersions))
	for _, r := range rows {
		for _, t := range targets {
			result := r.results[t]
			if result.Refused > 0 {
				l.Printf("%s answered %s requests of %q with an error. The first: `%v`", t.Name, lab.Count(result.Refused), r.title, result.FirstRefusal)
			}
			if result.Failure != nil {
				l.Printf("%s failed in %q: `%v`", t.Name, r.title, result.Failure)
			}
		}
	}
}
