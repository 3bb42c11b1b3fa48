package load

import (
	"testing"
	"time"
)

func TestFiguresOfRounds(t *testing.T) {
	// Each round has 2,000 requests, of which 20 take each of 1 to 100 ms.
	of := func(seconds ...int) (rounds Rounds) {
		for _, length := range seconds {
			r := Round{Elapsed: time.Duration(length) * time.Second}
			for i := range 2000 {
				r.Latencies = append(r.Latencies, time.Duration(i%100+1)*time.Millisecond)
			}
			rounds = append(rounds, r)
		}
		return rounds
	}
	odd, even := of(1, 100, 2), of(4, 20)
	if odd.Rate() != 1000 || even.Rate() != 300 || odd.Percentile(99) != 99*time.Millisecond || odd.Percentile(100) != 100*time.Millisecond {
		t.Errorf("got the rates %v and %v, p99 %v and p100 %v", odd.Rate(), even.Rate(), odd.Percentile(99), odd.Percentile(100))
	}
}
