package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// report returns the figures as a Markdown table, with their method below it.
func report(s *settings, rows []row) string {
	baseline := s.targets[len(s.targets)-1]
	header := []string{"Workload"}
	for _, t := range s.targets {
		header = append(header, t.name+" req/s", t.name+" p99 ms")
		if t != baseline {
			header = append(header, t.name+" ÷ "+baseline.name)
		}
	}
	var table strings.Builder
	fmt.Fprintf(&table, "| %s |\n|---|%s\n", strings.Join(header, " | "), strings.Repeat("--:|", len(header)-1))
	for _, r := range rows {
		cells := []string{r.workload.title}
		for _, t := range s.targets {
			figures := figures(r.rounds[t], r.rounds[baseline])
			if t == baseline {
				figures = figures[:2]
			}
			cells = append(cells, figures...)
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join(cells, " | "))
	}
	fmt.Fprintf(&table, "\n%d connections; %s subjects (%s) with schemas of about %s bytes. "+
		"Rates are the median, and p99 is over all, of %d rounds of %v, or of %s registrations of a new schema.\n",
		s.connections, grouped(s.subjects), strings.Join(names(s.formats), ", "), grouped(s.schemaBytes),
		s.rounds, s.duration, grouped(s.subjects*s.newVersions))
	return table.String()
}

// figures returns the rate, the p99 and the ratio to the baseline.
func figures(rounds, baseline []round) []string {
	if len(rounds) == 0 {
		return []string{"–", "–", "–"}
	}
	rate := medianRate(rounds)
	return []string{
		grouped(rate),
		fmt.Sprintf("%.2f", p99(rounds).Seconds()*1000),
		fmt.Sprintf("%.2f", rate/medianRate(baseline)),
	}
}

func medianRate(rounds []round) float64 {
	rates := make([]float64, len(rounds))
	for i, r := range rounds {
		rates[i] = r.rate()
	}
	slices.Sort(rates)
	return (rates[(len(rates)-1)/2] + rates[len(rates)/2]) / 2
}

func p99(rounds []round) time.Duration {
	var all []time.Duration
	for _, r := range rounds {
		all = append(all, r.latencies...)
	}
	slices.Sort(all)
	return all[(len(all)*99+99)/100-1]
}

func grouped[T int | float64](n T) string { return humanize.Comma(int64(math.Round(float64(n)))) }
