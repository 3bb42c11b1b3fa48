package avroserde

import "slices"

// partial holds the few fields that rules name, at less cost than a map.
type partial struct {
	fields []namedValue
	room   [2]namedValue
}

type namedValue struct {
	name  string
	value any
}

func (e *partial) Field(name string) (any, bool) {
	for _, f := range e.fields {
		if f.name == name {
			return f.value, true
		}
	}
	return nil, false
}

func (e *partial) FieldNames() []string {
	names := make([]string, len(e.fields))
	for i, f := range e.fields {
		names[i] = f.name
	}
	return names
}

// partial reads the named fields of a record. A sound payload needs no checks,
// and no reading past the last of them.
func (r *valueReader) partial(n *node, names []string, isSound bool) (*partial, error) {
	wanted := make([]int, 0, 8)
	for _, name := range names {
		if i, ok := n.index[name]; ok {
			wanted = append(wanted, i)
		}
	}
	slices.Sort(wanted)
	e, next := new(partial), 0
	e.fields = e.room[:0]
	for _, i := range slices.Compact(wanted) {
		if err := r.pass(n.fields[next:i], isSound); err != nil {
			return nil, err
		}
		f := &n.fields[i]
		value, err := r.read(f.node, true, 1)
		if err != nil {
			return nil, inField(f.fieldName, err)
		}
		e.fields, next = append(e.fields, namedValue{f.fieldName, value}), i+1
	}
	if isSound {
		return e, nil
	}
	return e, r.pass(n.fields[next:], false)
}

func (r *valueReader) pass(fields []field, isSound bool) error {
	for len(fields) > 0 {
		if isSound {
			if fields, r.in = passPlain(fields, r.in); len(fields) == 0 {
				break
			}
		}
		if _, err := r.read(fields[0].node, false, 1); err != nil {
			return inField(fields[0].fieldName, err)
		}
		fields = fields[1:]
	}
	return nil
}
