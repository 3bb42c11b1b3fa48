//go:build unix

package sqlite

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/storetest"
)

func filled(b *testing.B, schemas int) *Store {
	s := open(b, newPath(b))
	for id := 0; id < schemas; id += 1000 {
		commit(b, s, storetest.Registrations(id, 1000)...)
	}
	return s
}

// measure reports CPU time too, which does not depend on the disk.
func measure(b *testing.B, units int, unit string, operation func()) {
	cpuTime := func() time.Duration {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.ReportAllocs()
	start := cpuTime()
	for b.Loop() {
		operation()
	}
	b.ReportMetric(float64(cpuTime()-start)/float64(b.N*units), "cpu-ns/"+unit)
}

func BenchmarkCommit(b *testing.B) {
	for _, batch := range []int{1, 8, 32} {
		b.Run(fmt.Sprint("batch=", batch), func(b *testing.B) {
			id := 10_000
			s := filled(b, id)
			measure(b, batch, "schema", func() {
				commit(b, s, storetest.Registrations(id, batch)...)
				id += batch
			})
		})
	}
}

func BenchmarkReadAll(b *testing.B) {
	s := filled(b, 67_000)
	measure(b, count(b, s), "entry", func() { count(b, s) })
}

func BenchmarkReadOne(b *testing.B) {
	s, id := filled(b, 10_000), 0
	measure(b, 1, "entry", func() {
		id = (id + 7919) % 10_000
		_, err := s.Read(b.Context(), store.Only(fmt.Sprintf("s/%08d", id)), func(store.Entry) error { return nil })
		must(b, err)
	})
}
