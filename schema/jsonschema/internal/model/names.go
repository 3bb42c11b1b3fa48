package model

import "slices"

// Names is a set of strings that keeps their order. A nil set is empty.
type Names struct {
	List  []string
	index map[string]int32
}

// scanLimit is the size up to which a scan beats a map.
const scanLimit = 12

// NewNames returns an empty set with room for size names.
func NewNames(size int) *Names { return &Names{List: make([]string, 0, size)} }

// NamesOf returns the set of the given names.
func NamesOf(names ...string) *Names {
	set := NewNames(len(names))
	for _, name := range names {
		set.Add(name)
	}
	return set
}

// Add appends a name, and reports whether it is new.
func (n *Names) Add(name string) bool {
	if n.Has(name) {
		return false
	}
	n.List = append(n.List, name)
	if n.index == nil && len(n.List) > scanLimit {
		n.index = make(map[string]int32, cap(n.List))
	}
	if n.index != nil {
		for i := len(n.index); i < len(n.List); i++ {
			n.index[n.List[i]] = int32(i)
		}
	}
	return true
}

// DropLast undoes the last Add.
func (n *Names) DropLast() {
	last := len(n.List) - 1
	delete(n.index, n.List[last])
	n.List = n.List[:last]
}

// Index returns the place of a name in List, or -1.
func (n *Names) Index(name string) int {
	if n == nil {
		return -1
	}
	if n.index == nil {
		return slices.Index(n.List, name)
	}
	if i, ok := n.index[name]; ok {
		return int(i)
	}
	return -1
}

// Has reports whether the set holds a name.
func (n *Names) Has(name string) bool { return n.Index(name) >= 0 }
