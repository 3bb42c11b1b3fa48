package main

import (
	"slices"
	"testing"
	"time"
)

func TestFigures(t *testing.T) {
	// Each round has 2,000 requests, of which 20 take each of 1 to 100 ms.
	of := func(seconds ...int) (rounds []round) {
		for _, length := range seconds {
			r := round{elapsed: time.Duration(length) * time.Second}
			for i := range 2000 {
				r.latencies = append(r.latencies, time.Duration(i%100+1)*time.Millisecond)
			}
			rounds = append(rounds, r)
		}
		return rounds
	}
	got, want := figures(of(1, 100, 2), of(4, 20)), []string{"1,000", "99.00", "3.33"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
