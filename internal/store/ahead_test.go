package store

import (
	"bytes"
	"errors"
	"testing"
)

func TestReadAhead(t *testing.T) {
	const entries = 3000
	failure := errors.New("failed")
	value := func(revision int64) []byte { return bytes.Repeat([]byte{byte(revision)}, int(revision%5)*500) }
	for name, c := range map[string]struct{ readFailsAt, visitFailsAt, wantVisited int64 }{
		"whole":                        {-1, -1, entries},
		"the read fails":               {1000, -1, 1000},
		"the visitor fails":            {-1, 10, 10},
		"the visitor fails at the end": {-1, entries - 1, entries - 1},
	} {
		var visited int64
		head, err := ReadAhead(func(visit Visitor) (Head, error) {
			reused := []byte{}
			for revision := range int64(entries) {
				if revision == c.readFailsAt {
					return Head{}, failure
				}
				reused = append(reused[:0], value(revision)...)
				if err := visit(Entry{Change{Value: reused}, revision}); err != nil {
					return Head{}, err
				}
			}
			return Head{Revision: entries}, nil
		}, func(entry Entry) error {
			if entry.Revision == c.visitFailsAt {
				return failure
			}
			if entry.Value == nil || !bytes.Equal(entry.Value, value(visited)) {
				t.Fatalf("%s: entry %d has the wrong value", name, visited)
			}
			visited++
			return nil
		})
		if whole := c.wantVisited == entries; visited != c.wantVisited || errors.Is(err, failure) == whole || (head.Revision == entries) != whole {
			t.Errorf("%s: visited %d, and got %v, %v", name, visited, head, err)
		}
	}
}
