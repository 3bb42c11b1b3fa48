package registry

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/tidwall/btree"
)

// index is an ordered map whose copies share what neither has changed.
type index[V any] struct {
	*btree.Map[string, V]
	// sieve, if set, hides entries from every read: see [Snapshot.For].
	sieve sieve[V]
}

type sieve[V any] interface {
	// Sift returns an entry as it may be seen, if it may.
	Sift(key string, value V) (V, bool)
	// Skip returns a key up to which all entries after a hidden one are hidden too.
	Skip(key string, value V) string
}

// indexDegree is small because each batch of writes copies the nodes on its paths.
const indexDegree = 16

func newIndex[V any]() index[V] { return index[V]{Map: btree.NewMap[string, V](indexDegree)} }

func (x index[V]) fork() index[V] { return index[V]{Map: x.Copy()} }

// Get, Scan, Ascend and Descend stand in front of the map's, to apply the sieve.
func (x index[V]) Get(key string) (value V, found bool) {
	if value, found = x.Map.Get(key); !found || x.sieve == nil {
		return value, found
	}
	if value, found = x.sieve.Sift(key, value); !found {
		var none V
		return none, false
	}
	return value, true
}

func (x index[V]) Scan(visit func(string, V) bool) { x.within("", "", visit) }

func (x index[V]) Ascend(from string, visit func(string, V) bool) { x.within("", from, visit) }

func (x index[V]) Descend(from string, visit func(string, V) bool) {
	x.Map.Descend(from, func(key string, value V) bool {
		shown := true
		if x.sieve != nil {
			value, shown = x.sieve.Sift(key, value)
		}
		return !shown || visit(key, value)
	})
}

// within visits, from a key on, the entries whose keys start with prefix.
func (x index[V]) within(prefix, from string, visit func(string, V) bool) {
	for seeks := true; seeks; {
		seeks = false
		x.Map.Ascend(from, func(key string, value V) bool {
			if !strings.HasPrefix(key, prefix) {
				return false
			}
			if x.sieve == nil {
				return visit(key, value)
			}
			if sifted, shown := x.sieve.Sift(key, value); shown {
				return visit(key, sifted)
			}
			from = x.sieve.Skip(key, value)
			seeks = from > key
			return !seeks
		})
	}
}

// get returns the zero value for a missing key.
func (x index[V]) get(key string) V {
	value, _ := x.Get(key)
	return value
}

// under yields the values whose keys start with prefix, in key order.
func (x index[V]) under(prefix string) iter.Seq[V] {
	return func(yield func(V) bool) {
		x.within(prefix, prefix, func(_ string, value V) bool { return yield(value) })
	}
}

// put sets key to value if present, and otherwise removes it.
func (x index[V]) put(key string, value V, present bool) {
	if present {
		x.Set(key, value)
	} else {
		x.Delete(key)
	}
}

// Keys are built to sort by their parts in turn. No stored name holds the
// separator, and numbers are big-endian.
const separator = "\x00"

// pastAll sorts after every name, since no UTF-8 holds the byte.
const pastAll = "\xff"

func fourBytes(number int) string {
	var encoded [4]byte
	binary.BigEndian.PutUint32(encoded[:], uint32(number))
	return string(encoded[:])
}

// numberedKey is the key of an id in a context, or of a version in a subject.
func numberedKey(name string, number int) string {
	return name + separator + fourBytes(number)
}

func splitNumberedKey(key string) (name string, number int, ok bool) {
	name, digits, _ := strings.Cut(key, separator)
	if len(digits) != 4 {
		return "", 0, false
	}
	return name, int(binary.BigEndian.Uint32([]byte(digits))), true
}

func (s *Schema) key() string { return numberedKey(s.Context, s.ID) }

func (v *Version) key() string { return numberedKey(v.Subject.String(), v.Number) }
