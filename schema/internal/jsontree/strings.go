package jsontree

import "slices"

// StringValue returns the value of a string, and "" if n is nil or anything else.
func (n *Node) StringValue() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// SetStrings puts a list of strings under an object's key, or removes the key
// if there are none.
func (n *Node) SetStrings(key string, texts []string) {
	if len(texts) == 0 {
		n.Members = slices.DeleteFunc(slices.Clone(n.Members), func(m Member) bool { return m.Key == key })
		return
	}
	list := &Node{Kind: Array}
	for _, text := range texts {
		list.Items = append(list.Items, &Node{Kind: String, Text: text})
	}
	if present := n.Get(key); present != nil {
		*present = *list
	} else {
		n.Members = append(slices.Clip(n.Members), Member{Key: key, Value: list})
	}
}
