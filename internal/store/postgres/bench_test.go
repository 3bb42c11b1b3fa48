package postgres

import (
	"fmt"
	"testing"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/internal/store/storetest"
)

// filled returns a store on a cluster with PostgreSQL's own durability and sizes.
func filled(b *testing.B, schemas int) *Store {
	s := open(b, postgrestest.New(b, "fsync=on", "shared_buffers=128MB", "max_wal_size=1GB", "min_wal_size=80MB").URL(b))
	fill(b, s, 0, schemas)
	return s
}

func fill(b *testing.B, s *Store, first, schemas int) {
	_, err := s.CommitStream(b.Context(), headOf(b, s), func(yield func(store.Change, error) bool) {
		for id := first; id < first+schemas; id++ {
			stream(storetest.Registrations(id, 1))(yield)
		}
	})
	must(b, err)
}

func perSecond(b *testing.B, units int, unit string) {
	b.ReportMetric(float64(b.N*units)/b.Elapsed().Seconds(), unit+"/s")
}

func BenchmarkHead(b *testing.B) {
	s := filled(b, 1000)
	for b.Loop() {
		headOf(b, s)
	}
}

func BenchmarkCommit(b *testing.B) {
	for _, batch := range []int{1, 30} {
		b.Run(fmt.Sprint("batch=", batch), func(b *testing.B) {
			id := 10_000
			s := filled(b, id)
			head := headOf(b, s)
			for b.Loop() {
				var err error
				head, err = s.Commit(b.Context(), head, storetest.Registrations(id, batch))
				must(b, err)
				id += batch
			}
			perSecond(b, batch, "schemas")
		})
	}
}

func BenchmarkCommitStream(b *testing.B) {
	const schemas = 100_000
	s := filled(b, 0)
	for id := 0; b.Loop(); id += schemas {
		fill(b, s, id, schemas)
	}
	perSecond(b, schemas, "schemas")
}

func BenchmarkReadAll(b *testing.B) {
	s, entries := filled(b, 333_333), 0
	b.ReportAllocs()
	for b.Loop() {
		entries = count(b, s)
	}
	perSecond(b, entries, "entries")
}

func BenchmarkReadOne(b *testing.B) {
	s := filled(b, 10_000)
	for id := 0; b.Loop(); id = (id + 7919) % 10_000 {
		_, err := s.Read(b.Context(), store.Only(fmt.Sprintf("s/%08d", id)), ignore)
		must(b, err)
	}
}
