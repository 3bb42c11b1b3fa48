package avro

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

var sharedKinds = [...]schema.Kind{
	kindNull: schema.KindNull, kindBoolean: schema.KindBoolean, kindInt: schema.KindInt, kindLong: schema.KindLong,
	kindFloat: schema.KindFloat, kindDouble: schema.KindDouble, kindBytes: schema.KindBytes, kindString: schema.KindString,
	kindArray: schema.KindArray, kindMap: schema.KindMap, kindUnion: schema.KindUnion,
	kindRecord: schema.KindRecord, kindEnum: schema.KindEnum, kindFixed: schema.KindFixed, kindUndefined: schema.KindAny,
}

// Structure describes the fields, those of referenced types too.
func (s *Schema) Structure() *schema.Structure {
	types := map[*node]*schema.Type{}
	s.walk(func(t *node) { types[t] = new(schema.Type) }, nil)
	for t, described := range types {
		described.Kind, described.Name, described.Logical = sharedKinds[t.kind], t.kind.String(), t.logical.name
		switch {
		case t.kind.isNamed():
			described.Name, described.Doc, described.Symbols, described.Tags = t.name.full, t.doc.StringValue(), t.symbols, tagsIn(t.props)
			for i := range t.fields {
				described.Fields = append(described.Fields, describeField(t, &t.fields[i], types[t.fields[i].typ.node]))
			}
		case t.kind == kindUnion:
			for _, branch := range t.inner {
				described.Branches = append(described.Branches, types[branch.node])
			}
		case len(t.inner) > 0:
			described.Element = types[t.inner[0].node]
		}
	}
	return &schema.Structure{Roots: []*schema.Type{types[s.root.node]}}
}

func describeField(record *node, f *field, fieldType *schema.Type) *schema.Field {
	described := &schema.Field{
		Name: f.name, Record: record.name.full, Type: fieldType, Doc: f.doc.StringValue(), Tags: tagsIn(f.props), Offset: f.source.Start,
	}
	if record.imported {
		described.Offset = schema.NoOffset
	}
	if f.defaultValue != nil {
		described.Default = string(jsontree.Printer{}.Append(nil, f.defaultValue))
	}
	return described
}
