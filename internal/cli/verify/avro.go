package verify

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	codec "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema/avro"
)

// The codec resolves two schemas as a whole, and refuses if any message could
// fail. A trial needs to know which do, so this file resolves message by message.

// avroCopy moves one value from the start of a sound payload to the reader's encoding.
type avroCopy func(out, in []byte) (written, rest []byte, ok bool)

func refuseAvro(out, in []byte) ([]byte, []byte, bool) { return out, in, false }

// avroTree is a schema with its named types.
type avroTree struct {
	root  *codec.SchemaNode
	named map[string]*codec.SchemaNode
	// standard has the logical types that the specification defines. Any other counts as absent.
	standard map[string]bool
}

func avroTreeOf(parsed *avro.Schema) (avroTree, error) {
	compiled, err := codec.Parse(parsed.Portable(), codec.WithLaxNames(nil))
	if err != nil {
		return avroTree{}, err
	}
	tree := avroTree{compiled.Root(), map[string]*codec.SchemaNode{}, map[string]bool{}}
	for typ := range parsed.Structure().Types() {
		tree.standard[typ.Logical] = true
	}
	tree.link(tree.root, "")
	return tree, nil
}

// link spells each reference in full, and notes what it stands for.
func (t avroTree) link(n *codec.SchemaNode, namespace string) {
	if !t.standard[n.LogicalType] {
		n.LogicalType = ""
	}
	switch n.Type {
	case "record", "error", "enum", "fixed":
		name := qualified(n.Namespace, n.Name)
		t.named[name], namespace = n, name[:max(strings.LastIndexByte(name, '.'), 0)]
		for i := range n.Fields {
			t.link(&n.Fields[i].Type, namespace)
		}
	case "array":
		t.link(n.Items, namespace)
	case "map":
		t.link(n.Values, namespace)
	case "union":
		for i := range n.Branches {
			t.link(&n.Branches[i], namespace)
		}
	default:
		if name := qualified(namespace, n.Type); t.named[name] != nil {
			n.Type = name
		}
	}
}

func (t avroTree) definition(n *codec.SchemaNode) *codec.SchemaNode {
	return cmp.Or(t.named[n.Type], n)
}

func qualified(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

type avroResolver struct {
	writer, reader avroTree
	records        map[[2]*codec.SchemaNode]*avroCopy
	// skipper copies what the reader has no field for.
	skipper *avroResolver
}

func resolveAvro(writer, reader *avro.Schema) (avroCopy, error) {
	from, err := avroTreeOf(writer)
	if err != nil {
		return nil, err
	}
	to, err := avroTreeOf(reader)
	if err != nil {
		return nil, err
	}
	skipper := &avroResolver{writer: from, reader: from, records: map[[2]*codec.SchemaNode]*avroCopy{}}
	r := avroResolver{from, to, map[[2]*codec.SchemaNode]*avroCopy{}, skipper}
	return r.resolve(from.root, to.root), nil
}

var avroPromotions = map[string][]string{
	"int": {"long", "float", "double"}, "long": {"float", "double"}, "float": {"double"}, "string": {"bytes"}, "bytes": {"string"},
}

func isSameAvroType(from, to *codec.SchemaNode) bool {
	if from.Type != to.Type && (from.Fields == nil || to.Fields == nil) {
		return false
	}
	isNamed := func(name string) bool { return unqualified(name) == unqualified(from.Name) }
	switch from.Type {
	case "record", "error", "enum", "fixed":
		return from.Size == to.Size && (isNamed(to.Name) || slices.ContainsFunc(to.Aliases, isNamed))
	}
	return true
}

// changesMeaning is for a value that would be read, but as another.
func changesMeaning(from, to *codec.SchemaNode) bool {
	return from.LogicalType != "" && to.LogicalType != "" && (from.LogicalType != to.LogicalType || from.Scale != to.Scale)
}

func (r *avroResolver) resolve(from, to *codec.SchemaNode) avroCopy {
	from, to = r.writer.definition(from), r.reader.definition(to)
	switch {
	case from.Type == "union":
		branches := make([]avroCopy, len(from.Branches))
		for i := range branches {
			branches[i] = r.resolve(&from.Branches[i], to)
		}
		return func(out, in []byte) ([]byte, []byte, bool) {
			branch, size := binary.Varint(in)
			return branches[branch](out, in[size:])
		}
	case to.Type == "union":
		return r.intoUnion(from, to)
	case changesMeaning(from, to), !isSameAvroType(from, to) && !slices.Contains(avroPromotions[from.Type], to.Type):
		return refuseAvro
	}
	switch from.Type {
	case "record", "error":
		return r.record(from, to)
	case "enum":
		return copyEnum(from, to)
	case "array":
		return copyBlocks(r.resolve(from.Items, to.Items))
	case "map":
		value := r.resolve(from.Values, to.Values)
		return copyBlocks(func(out, in []byte) ([]byte, []byte, bool) {
			size := sizeOfBytes(in)
			return value(append(out, in[:size]...), in[size:])
		})
	}
	return copyScalar(from, to)
}

func (r *avroResolver) intoUnion(from, to *codec.SchemaNode) avroCopy {
	for _, fits := range []func(*codec.SchemaNode) bool{
		func(b *codec.SchemaNode) bool {
			return isSameAvroType(from, b) && qualified(b.Namespace, b.Name) == qualified(from.Namespace, from.Name)
		},
		func(b *codec.SchemaNode) bool { return isSameAvroType(from, b) },
		func(b *codec.SchemaNode) bool { return slices.Contains(avroPromotions[from.Type], b.Type) },
	} {
		for i := range to.Branches {
			if branch := r.reader.definition(&to.Branches[i]); fits(branch) {
				value := r.resolve(from, branch)
				return func(out, in []byte) ([]byte, []byte, bool) { return value(binary.AppendVarint(out, int64(i)), in) }
			}
		}
	}
	return refuseAvro
}

func (r *avroResolver) record(from, to *codec.SchemaNode) avroCopy {
	pair := [2]*codec.SchemaNode{from, to}
	known := r.records[pair]
	if known == nil {
		known = new(avroCopy)
		r.records[pair] = known
		*known = r.fields(from, to)
	}
	return func(out, in []byte) ([]byte, []byte, bool) { return (*known)(out, in) }
}

func (r *avroResolver) fields(from, to *codec.SchemaNode) avroCopy {
	copies, sources, defaults := make([]avroCopy, len(from.Fields)), make([]int, len(to.Fields)), make([][]byte, len(to.Fields))
	positions := map[string]int{}
	for i := range from.Fields {
		positions[from.Fields[i].Name] = i
	}
	for i := range to.Fields {
		field := &to.Fields[i]
		sources[i] = -1
		for _, name := range append([]string{field.Name}, field.Aliases...) {
			if at, ok := positions[name]; ok && copies[at] == nil {
				sources[i], copies[at] = at, r.resolve(&from.Fields[at].Type, &field.Type)
				break
			}
		}
		if sources[i] < 0 {
			var ok bool
			if defaults[i], ok = encodeDefault(field); !ok {
				return refuseAvro
			}
		}
	}
	for i := range copies {
		if copies[i] == nil {
			copies[i] = r.skipper.resolve(&from.Fields[i].Type, &from.Fields[i].Type)
		}
	}
	return func(out, in []byte) (_, _ []byte, ok bool) {
		ends := append(make([]int, 0, 32), len(out))
		for _, field := range copies {
			if out, in, ok = field(out, in); !ok {
				return out, in, false
			}
			ends = append(ends, len(out))
		}
		// The fields are laid down again in the reader's order, then moved over the first copy.
		second := len(out)
		for i, source := range sources {
			if source < 0 {
				out = append(out, defaults[i]...)
			} else {
				out = append(out, out[ends[source]:ends[source+1]]...)
			}
		}
		return append(out[:ends[0]], out[second:]...), in, true
	}
}

func encodeDefault(field *codec.SchemaField) (encoded []byte, ok bool) {
	if !field.HasDefault {
		return nil, false
	}
	typ, err := field.Type.Schema(codec.WithLaxNames(nil))
	if err == nil {
		encoded, err = typ.Encode(field.Default)
	}
	return encoded, err == nil
}
