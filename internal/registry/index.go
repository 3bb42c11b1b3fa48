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
}

// indexDegree is small because each batch of writes copies the nodes on its paths.
const indexDegree = 16

func newIndex[V any]() index[V] { return index[V]{btree.NewMap[string, V](indexDegree)} }

func (x index[V]) fork() index[V] { return index[V]{x.Copy()} }

// get returns the zero value for a missing key.
func (x index[V]) get(key string) V {
	value, _ := x.Get(key)
	return value
}

// under yields the values whose keys start with prefix, in key order.
func (x index[V]) under(prefix string) iter.Seq[V] {
	return func(yield func(V) bool) {
		x.Ascend(prefix, func(key string, value V) bool {
			return strings.HasPrefix(key, prefix) && yield(value)
		})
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
