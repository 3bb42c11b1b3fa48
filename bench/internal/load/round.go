package load

import (
	"slices"
	"time"
)

// Round is one stretch of load on one server.
type Round struct {
	Elapsed   time.Duration
	Latencies []time.Duration
}

func (r Round) Rate() float64 { return float64(len(r.Latencies)) / r.Elapsed.Seconds() }

// Rounds are those of one workload on one server.
type Rounds []Round

// Rate returns the median of the rounds' requests a second.
func (rounds Rounds) Rate() float64 {
	rates := make([]float64, len(rounds))
	for i, r := range rounds {
		rates[i] = r.Rate()
	}
	return Median(rates)
}

// Percentile is over the requests of all rounds.
func (rounds Rounds) Percentile(percent int) time.Duration {
	var all []time.Duration
	for _, r := range rounds {
		all = append(all, r.Latencies...)
	}
	if len(all) == 0 {
		return 0
	}
	slices.Sort(all)
	return all[(len(all)*percent+99)/100-1]
}

// Median returns 0 for no values.
func Median[T ~int64 | ~float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
