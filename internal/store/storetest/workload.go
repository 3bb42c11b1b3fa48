package storetest

import (
	"bytes"
	"fmt"

	"github.com/stempel-registry/stempel/internal/store"
)

var kilobyte = bytes.Repeat([]byte("x"), 1000)

// Registrations returns the changes of n new schemas, spread over 1,000 subjects.
func Registrations(first, n int) (changes []store.Change) {
	for id := first; id < first+n; id++ {
		version := fmt.Sprintf("orders-%d-value/%08d", id*7919%1000, id/1000)
		changes = append(changes,
			store.Change{Key: fmt.Sprintf("s/%08d", id), Value: kilobyte},
			store.Change{Key: "t/" + version, Value: kilobyte},
			store.Change{Key: "v/" + version, Value: kilobyte[:60]},
			store.Change{Key: "counter", Value: kilobyte[:8]})
	}
	return changes
}
