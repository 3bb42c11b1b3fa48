// Package parsed remembers what the formats have made of imported texts.
package parsed

// mostTextBytes bounds a memo. What is parsed takes some 24 times its text.
const mostTextBytes = 2 << 20

// Memo may be nil, and then holds nothing.
type Memo struct {
	known     map[Key]any
	textBytes int
}

// Key is one import, as one format reads it.
type Key struct {
	Format, Name, Text string
	MaxDepth           int
}

// Get returns what was put under a key. All who get it must leave it as it is.
func Get[Value any](m *Memo, key Key) (value Value, ok bool) {
	if m != nil {
		value, ok = m.known[key].(Value)
	}
	return value, ok
}

// Put starts afresh if the memo is full.
func Put[Value any](m *Memo, key Key, value Value) {
	size := len(key.Name) + len(key.Text)
	if m == nil || size > mostTextBytes {
		return
	}
	if m.textBytes += size; m.known == nil || m.textBytes > mostTextBytes {
		m.known, m.textBytes = map[Key]any{}, size
	}
	m.known[key] = value
}
