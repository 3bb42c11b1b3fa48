package workload

import (
	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// Sample returns a target of about so many of t's subjects, evenly spread, on a
// server that has t's store. What it adds to them, t knows too.
func (t *Target) Sample(server load.Endpoint, subjects int) *Target {
	sample := &Target{Name: t.Name, Server: server}
	stride := max(len(t.histories)/subjects, 1)
	if stride%len(corpus.Formats) == 0 {
		stride-- // or all would be of one format
	}
	for i := 0; i < len(t.histories) && len(sample.histories) < subjects; i += stride {
		sample.histories = append(sample.histories, t.histories[i])
	}
	return sample
}
