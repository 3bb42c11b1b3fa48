package avro

// valuelessTypes finds the types that no message can hold: an empty union or
// enum, and a record that must hold such a type, or itself.
func (s *Schema) valuelessTypes() map[*node]bool {
	// awaited counts the inner types that must yet prove to have a value.
	awaited := map[*node]int{}
	users := map[*node][]*node{}
	var proven []*node
	s.walk(func(t *node) {
		needed := innerValuesNeeded(t)
		if needed == 0 {
			return
		}
		for i := range t.childCount() {
			if child := t.child(i).node; innerValuesNeeded(child) == 0 {
				needed--
			} else {
				users[child] = append(users[child], t)
			}
		}
		if needed > 0 {
			awaited[t] = needed
		} else {
			proven = append(proven, t)
		}
	}, func(*node, *field) {})
	for i := 0; i < len(proven); i++ {
		for _, user := range users[proven[i]] {
			if awaited[user]--; awaited[user] == 0 {
				proven = append(proven, user)
			}
		}
	}
	valueless := map[*node]bool{}
	for t, count := range awaited {
		if count > 0 {
			valueless[t] = true
		}
	}
	return valueless
}

// innerValuesNeeded says how many of a type's children must have a value for
// it to have one. An array or a map needs none, as it may be empty.
func innerValuesNeeded(t *node) int {
	switch {
	case t.kind == kindRecord:
		return len(t.fields)
	case t.kind == kindUnion, t.kind == kindEnum && len(t.symbols) == 0:
		return 1
	default:
		return 0
	}
}
