// Package jsontree reads JSON into a tree that keeps what schemas care about
// and ordinary decoders drop: the order of keys, the spelling of numbers, and
// where each value stands in the text.
package jsontree

// Kind is a JSON type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind with its article, for use in a sentence.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Node is a JSON value.
type Node struct {
	Kind Kind
	// Text is a string's value, or the spelling of a number, boolean or null.
	Text    string
	Items   []*Node
	Members []Member
	// Start and End are the byte offsets of the value in the text.
	Start, End int
}

// Member is a key of an object and its value.
type Member struct {
	Key string
	// Start is the byte offset of the key's opening quote.
	Start int
	Value *Node
}

// Get returns the value under key, or nil if n is nil or has none. It scans
// the members, so index an object that is both large and often asked.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for i := range n.Members {
		if n.Members[i].Key == key {
			return n.Members[i].Value
		}
	}
	return nil
}

// Is reports whether n is present and of the kind.
func (n *Node) Is(kind Kind) bool {
	return n != nil && n.Kind == kind
}

// IsTrue reports whether n is present and the boolean true.
func (n *Node) IsTrue() bool {
	return n.Is(Bool) && n.Text == "true"
}
