package protobuf

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// normalize rewrites the tree of a linked file. Messages, enums and services
// keep their order, since the wire format points at a message by position.
func (l *linker) normalize(u *unit) {
	v, file, scope := l.viewFrom(u), u.file, l.packageOf(u)
	if file.Syntax == syntax.Proto2 {
		file.Syntax = ""
	}
	slices.SortFunc(file.Imports, func(a, b syntax.Import) int {
		return cmp.Or(cmp.Compare(a.Modifier, b.Modifier), schema.CompareUTF16(a.Path, b.Path))
	})
	file.Imports = slices.Compact(file.Imports)
	file.Options = v.normalOptions(scope, file.Options)
	v.normalizeDeclarations(scope, &file.Declarations)
	for _, service := range file.Services {
		service.Options = v.normalOptions(scope, service.Options)
		for _, method := range service.Methods {
			method.Input.Type = v.fullName(scope, method.Input.Type)
			method.Output.Type = v.fullName(scope, method.Output.Type)
			method.Options = v.normalOptions(scope, method.Options)
		}
	}
}

// fullName leaves scalars and unknown types as they are.
func (v view) fullName(scope *symbol, name string) string {
	if scalars[name] != nil {
		return name
	}
	if found := v.resolve(scope, name, isType); found != nil {
		return found.fullName
	}
	return name
}

func (v view) normalizeDeclarations(scope *symbol, declared *syntax.Declarations) {
	declared.Messages = slices.DeleteFunc(declared.Messages, func(message *syntax.Message) bool {
		_, _, isEntry := v.entryFields(v.own(scope, message.Name))
		return isEntry
	})
	for _, message := range declared.Messages {
		v.normalizeMessage(scope.children[message.Name], message)
	}
	for _, enum := range declared.Enums {
		enum.Reserved = v.normalRanges(scope, enum.Reserved)
		enum.Options = v.normalOptions(scope, enum.Options)
		slices.SortStableFunc(enum.Values, func(a, b *syntax.EnumValue) int {
			return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Name, b.Name))
		})
		keepDefaultFirst(enum, v.unit.file.Syntax)
		for _, value := range enum.Values {
			value.Options = v.normalOptions(scope, value.Options)
		}
	}
	declared.Extends = v.normalExtends(scope, declared.Extends)
}

// keepDefaultFirst departs from the order by number where that would change an
// enum's default, which outside proto3 is the value that was declared first.
func keepDefaultFirst(enum *syntax.Enum, fileSyntax string) {
	if fileSyntax == syntax.Proto3 || len(enum.Values) == 0 {
		return
	}
	first := slices.MinFunc(enum.Values, func(a, b *syntax.EnumValue) int { return cmp.Compare(a.Offset, b.Offset) })
	if first.Number != enum.Values[0].Number {
		i := slices.Index(enum.Values, first)
		enum.Values = slices.Insert(slices.Delete(enum.Values, i, i+1), 0, first)
	}
}

// normalExtends joins the blocks that extend the same message.
func (v view) normalExtends(scope *symbol, extends []*syntax.Extend) []*syntax.Extend {
	var joined []*syntax.Extend
	byType := map[string]*syntax.Extend{}
	for _, extend := range extends {
		extend.Type = v.fullName(scope, extend.Type)
		if first := byType[extend.Type]; first != nil {
			first.Fields = append(first.Fields, extend.Fields...)
		} else if len(extend.Fields) > 0 {
			byType[extend.Type], joined = extend, append(joined, extend)
		}
	}
	for _, extend := range joined {
		v.normalizeFields(scope, extend.Fields)
	}
	return joined
}

func (v view) normalizeMessage(self *symbol, message *syntax.Message) {
	message.Reserved = v.normalRanges(self, message.Reserved)
	message.Extensions = v.normalRanges(self, message.Extensions)
	message.Options = v.normalOptions(self, message.Options)
	v.normalizeFields(self, message.Fields)
	message.Oneofs = slices.DeleteFunc(message.Oneofs, func(oneof *syntax.Oneof) bool { return len(oneof.Fields) == 0 })
	for _, oneof := range message.Oneofs {
		oneof.Options = v.normalOptions(self, oneof.Options)
		v.normalizeFields(self, oneof.Fields)
	}
	slices.SortStableFunc(message.Oneofs, func(a, b *syntax.Oneof) int { return byNumber(a.Fields[0], b.Fields[0]) })
	v.normalizeDeclarations(self, &message.Declarations)
}

func byNumber(a, b *syntax.Field) int { return cmp.Compare(a.Number, b.Number) }

func (v view) normalizeFields(scope *symbol, fields []*syntax.Field) {
	slices.SortStableFunc(fields, byNumber)
	for _, field := range fields {
		field.Options = v.normalOptions(scope, field.Options)
		if field.Group != nil {
			v.normalizeMessage(scope.children[field.Name], field.Group)
			continue
		}
		if scalars[field.Type] != nil {
			continue
		}
		found := v.resolve(scope, field.Type, isType)
		if key, value, isEntry := v.entryFields(found); isEntry {
			field.Label, field.KeyType, field.Type = "", key.Type, v.fullName(found.symbol, value.Type)
		} else if found != nil {
			field.Type = found.fullName
		}
	}
}

// entryFields returns the two fields of a message that spells out a map's entry.
func (v view) entryFields(d *declaration) (key, value *syntax.Field, isEntry bool) {
	if d == nil || d.message == nil || d.unit != v.unit || d.isMisused || len(d.children) > 0 ||
		len(d.message.Fields) != 2 || len(d.message.Oneofs) > 0 || !d.message.IsMapEntry() {
		return nil, nil, false
	}
	key, value = d.message.Fields[0], d.message.Fields[1]
	if key.Number > value.Number {
		key, value = value, key
	}
	isSingular := func(f *syntax.Field) bool { return f.KeyType == "" && (f.Label == "" || f.Label == syntax.Optional) }
	return key, value, key.Name == "key" && key.Number == 1 && isSingular(key) && isKeyType(scalars[key.Type]) &&
		value.Name == "value" && value.Number == 2 && isSingular(value)
}

// normalRanges gives each range a statement of its own, numbers before names.
func (v view) normalRanges(scope *symbol, statements []syntax.Ranges) []syntax.Ranges {
	var split []syntax.Ranges
	for _, statement := range statements {
		options := v.normalOptions(scope, statement.Options)
		for _, r := range statement.Ranges {
			r.IsSpan = r.First != r.Last
			split = append(split, syntax.Ranges{Ranges: []syntax.Range{r}, Options: options})
		}
	}
	slices.SortStableFunc(split, func(a, b syntax.Ranges) int {
		x, y := a.Ranges[0], b.Ranges[0]
		if order := cmp.Compare(rangeStart(x), rangeStart(y)); order != 0 {
			return order
		}
		return schema.CompareUTF16(rangeTieBreak(x), rangeTieBreak(y))
	})
	return split
}

func rangeStart(r syntax.Range) int32 {
	if r.IsName {
		return math.MaxInt32
	}
	return r.First
}

// rangeTieBreak orders ranges with the same start by their spelling.
func rangeTieBreak(r syntax.Range) string {
	if r.IsSpan {
		return strconv.Itoa(int(r.Last))
	}
	return r.Name
}
