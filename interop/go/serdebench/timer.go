package main

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// race holds the same job as each contestant does it.
type race struct{ ours, theirs, theirsLatest, bare func() }

type timer struct {
	rounds int
	length time.Duration
}

// cpuTime counts the collector's work too, and not the time of other programs.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func timeOf(job func(), calls int) time.Duration {
	start := cpuTime()
	for range calls {
		job()
	}
	return cpuTime() - start
}

// medians lets the jobs take turns, so that a change in the machine's speed meets them all.
func (t timer) medians(jobs ...func()) []float64 {
	calls, samples := make([]int, len(jobs)), make([][]float64, len(jobs))
	for i, job := range jobs {
		job()
		for calls[i] = 1; timeOf(job, calls[i]) < t.length*2/3; {
			calls[i] *= 2
		}
	}
	for range t.rounds {
		for i, job := range jobs {
			runtime.GC()
			samples[i] = append(samples[i], float64(timeOf(job, calls[i]))/float64(calls[i]))
		}
	}
	medians := make([]float64, len(jobs))
	for i := range jobs {
		slices.Sort(samples[i])
		medians[i] = samples[i][t.rounds/2]
	}
	return medians
}

func (t timer) row(r race) string {
	const runs = 50
	ns := t.medians(r.ours, r.theirs, r.theirsLatest, r.bare)
	ours, theirs, latest, bare := ns[0], ns[1], ns[2], ns[3]
	return fmt.Sprintf("%.0f | %.1f | %.1f | %.2f | %.0f | %.0f", ours, theirs/ours, latest/ours, ours/bare,
		testing.AllocsPerRun(runs, r.ours), testing.AllocsPerRun(runs, r.bare))
}
