package jsonschema

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// Defaults fills in the properties that a message lacks. It follows properties,
// items, references, allOf, and a choice between null and one other schema.
type Defaults struct {
	// members holds `"name":default`, and index its place by name.
	members    [][]byte
	index      map[string]int
	properties map[string]*Defaults
	items      *Defaults
}

// Defaults returns nil if the schema gives no default.
func (s *Schema) Defaults() *Defaults {
	if !s.graph.HasDefaults {
		return nil
	}
	return defaultsOf(s.graph.Root, map[*model.Term]*Defaults{})
}

// certain lists the terms that apply to every value but null, nearest first.
func certain(t *model.Term) []*model.Term {
	terms, seen := []*model.Term{t}, map[*model.Term]bool{t: true}
	for i := 0; i < len(terms); i++ {
		if t := terms[i]; t.Op == model.All || t.IsNullable() || (t.Op == model.Any || t.Op == model.One) && len(t.Args) == 1 {
			for _, arg := range t.Args {
				if !seen[arg] {
					terms, seen[arg] = append(terms, arg), true
				}
			}
		}
	}
	return terms
}

func defaultsOf(t *model.Term, built map[*model.Term]*Defaults) *Defaults {
	if t.May&(model.Object|model.Array) == 0 || built[t] != nil {
		return built[t]
	}
	d := &Defaults{index: map[string]int{}, properties: map[string]*Defaults{}}
	built[t] = d
	for _, keyword := range certain(t) {
		if keyword.Op == model.Items && keyword.Count == 0 {
			d.items = defaultsOf(keyword.Args[0], built)
		}
		if keyword.Op != model.Properties {
			continue
		}
		for i, name := range keyword.Names.List {
			if d.properties[name] == nil {
				d.properties[name] = defaultsOf(keyword.Args[i], built)
			}
			d.add(name, certain(keyword.Args[i]))
		}
	}
	return d
}

func (d *Defaults) add(name string, terms []*model.Term) {
	i := slices.IndexFunc(terms, func(t *model.Term) bool { return t.Default != nil })
	if _, isKnown := d.index[name]; !isKnown && i >= 0 {
		d.index[name] = len(d.members)
		d.members = append(d.members, jsontree.Printer{}.Append(append(jsontree.AppendString(nil, name), ':'), terms[i].Default))
	}
}

// Fill returns the message with the defaults added, and leaves its argument alone.
func (d *Defaults) Fill(message []byte) ([]byte, error) {
	f := filler{in: jsontext.NewDecoder(bytes.NewBuffer(message)), message: message}
	if err := f.value(d); err != nil || f.out == nil {
		return message, err
	}
	return append(f.out, message[f.copied:]...), nil
}

type filler struct {
	in           *jsontext.Decoder
	message, out []byte
	copied       int64
}

func (f *filler) value(d *Defaults) error {
	kind := f.in.PeekKind()
	if d == nil || kind != '{' && kind != '[' {
		return f.in.SkipValue()
	}
	if _, err := f.in.ReadToken(); err != nil {
		return err
	}
	if kind == '{' {
		if err := f.members(d); err != nil {
			return err
		}
	}
	for kind == '[' && f.in.PeekKind() != ']' {
		if err := f.value(d.items); err != nil {
			return err
		}
	}
	_, err := f.in.ReadToken()
	return err
}

func (f *filler) members(d *Defaults) error {
	present, isEmpty := make([]bool, len(d.members)), true
	for ; f.in.PeekKind() != '}'; isEmpty = false {
		token, err := f.in.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if i, ok := d.index[name]; ok {
			present[i] = true
		}
		if err := f.value(d.properties[name]); err != nil {
			return err
		}
	}
	for i, member := range d.members {
		if present[i] {
			continue
		}
		f.out, f.copied = append(f.out, f.message[f.copied:f.in.InputOffset()]...), f.in.InputOffset()
		if !isEmpty {
			f.out = append(f.out, ',')
		}
		f.out, isEmpty = append(f.out, member...), false
	}
	return nil
}
