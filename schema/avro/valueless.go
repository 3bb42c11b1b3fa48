package avro

// valuelessTypes finds the types that no message can hold: an empty union or
// enum, and what must hold one. A record that must hold itself is left out and
// so compared like any other, as Avro's own checker does.
func (s *Schema) valuelessTypes() map[*node]bool {
	var found []*node
	s.walk(func(t *node) {
		if t.kind == kindUnion && len(t.inner) == 0 || t.kind == kindEnum && len(t.symbols) == 0 {
			found = append(found, t)
		}
	}, nil)
	if len(found) == 0 {
		return nil
	}
	users := map[*node][]*node{}
	// spare counts the children that a type can lose and still have a value.
	spare := map[*node]int{}
	s.walk(func(t *node) {
		if t.kind == kindUnion {
			spare[t] = len(t.inner) - 1
		} else if t.kind != kindRecord {
			return
		}
		for i := range t.childCount() {
			users[t.child(i).node] = append(users[t.child(i).node], t)
		}
	}, nil)
	valueless := map[*node]bool{}
	for i := 0; i < len(found); i++ {
		valueless[found[i]] = true
		for _, user := range users[found[i]] {
			if spare[user]--; spare[user] == -1 {
				found = append(found, user)
			}
		}
	}
	return valueless
}
