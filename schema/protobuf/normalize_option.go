package protobuf

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// normalOptions names custom options in full, sorts all by name, and merges the
// statements that set parts of one option.
func (v view) normalOptions(scope *symbol, options []syntax.Option) []syntax.Option {
	if len(options) == 0 {
		return nil
	}
	var normal []syntax.Option
	places := map[syntax.NamePart]int{}
	m := merger{view: v}
	for _, option := range options {
		option, target, isSingular := v.wholeOption(scope, option)
		option.Value = v.qualifyKeys(scope, option.Value)
		if place, isRepeated := places[option.Name[0]]; isRepeated && isSingular {
			m.isFeatures = !option.Name[0].IsExtension
			normal[place].Value = m.merge(target, normal[place].Value, option.Value)
		} else {
			places[option.Name[0]] = len(normal)
			normal = append(normal, option)
		}
	}
	for i := range normal {
		normal[i].Value = normalValue(normal[i].Value, true)
	}
	slices.SortStableFunc(normal, func(a, b syntax.Option) int { return schema.CompareUTF16(sortName(a), sortName(b)) })
	return normal
}

// wholeOption moves the path of a known option into its value. It also returns
// the option's message type, if known, and whether it has only one value.
func (v view) wholeOption(scope *symbol, option syntax.Option) (whole syntax.Option, target *declaration, isSingular bool) {
	first := option.Name[0]
	if !first.IsExtension {
		if first.Name == "features" && v.unit.file.Syntax == syntax.Editions {
			return syntax.NewOption(first.Name, false, option.Nested()), nil, true
		}
		return option, nil, false
	}
	found := v.resolve(scope, first.Name, isExtension)
	if found == nil {
		return option, nil, false
	}
	whole = syntax.NewOption(found.fullName[1:], true, option.Nested())
	return whole, v.typeOf(found.parent, found.extension), found.extension.Label != syntax.Repeated
}

func (v view) typeOf(scope *symbol, field *syntax.Field) *declaration {
	if scalars[field.Type] != nil {
		return nil
	}
	return v.resolve(scope, field.Type, isType)
}

func sortName(option syntax.Option) string {
	name := option.Name[0].Name
	for _, part := range option.Name[1:] {
		if option.Name[0].IsExtension || part.IsExtension {
			break
		}
		name += "." + part.Name
	}
	return name
}

// qualifyKeys returns a copy of a value that names its extensions in full.
func (v view) qualifyKeys(scope *symbol, value syntax.Value) syntax.Value {
	if strings.HasPrefix(value.Key, "[") {
		if found := v.resolve(scope, strings.Trim(value.Key, "[]"), isExtension); found != nil {
			value.Key = "[" + found.fullName[1:] + "]"
		}
	}
	value.Items = slices.Clone(value.Items)
	for i, item := range value.Items {
		value.Items[i] = v.qualifyKeys(scope, item)
	}
	return value
}

// merger merges values as the text format does. Its indexes keep the time linear
// when thousands of statements each set one part of an option.
type merger struct {
	view
	// isFeatures is set for the one built-in option that is merged. No feature is repeated.
	isFeatures bool
	// places indexes the members of an aggregate, known by its first member.
	places map[*syntax.Value]map[string]int
	fields map[*declaration]map[string]*syntax.Field
}

// merge adds update to value, which are of the message type target if that is known.
func (m *merger) merge(target *declaration, value, update syntax.Value) syntax.Value {
	if value.Kind != syntax.Aggregate || update.Kind != syntax.Aggregate || len(value.Items) == 0 {
		return update
	}
	places := m.takePlaces(value.Items)
	for _, member := range update.Items {
		place, isRepeated := places[member.Key]
		if !isRepeated {
			places[member.Key], value.Items = len(value.Items), append(value.Items, member)
			continue
		}
		if m.isFeatures {
			value.Items[place] = m.merge(nil, value.Items[place], member)
		} else if field, scope := m.member(target, member.Key); field != nil && field.Label != syntax.Repeated && field.KeyType == "" {
			value.Items[place] = m.merge(m.typeOf(scope, field), value.Items[place], member)
		} else {
			value.Items[place] = syntax.Join(value.Items[place], member)
		}
	}
	m.places[&value.Items[0]] = places
	return value
}

func (m *merger) takePlaces(members []syntax.Value) map[string]int {
	if m.places == nil {
		m.places, m.fields = map[*syntax.Value]map[string]int{}, map[*declaration]map[string]*syntax.Field{}
	}
	places := m.places[&members[0]]
	delete(m.places, &members[0])
	if places == nil {
		places = map[string]int{}
		for i, member := range members {
			places[member.Key] = i
		}
	}
	return places
}

// member finds the field that a key names, and the scope of its declaration.
func (m *merger) member(target *declaration, key string) (*syntax.Field, *symbol) {
	if strings.HasPrefix(key, "[") {
		if found := m.resolve(m.root, strings.Trim(key, "[]"), isExtension); found != nil {
			return found.extension, found.parent
		}
	}
	if target == nil || target.message == nil {
		return nil, nil
	}
	if m.fields[target] == nil {
		m.fields[target] = map[string]*syntax.Field{}
		for field := range target.message.AllFields {
			m.fields[target][fieldName(field)] = field
		}
	}
	return m.fields[target][key], target.symbol
}

// normalValue sorts keys, respells numbers, and inside an aggregate drops empty
// lists and unwraps those of one element.
func normalValue(value syntax.Value, isWhole bool) syntax.Value {
	for i, item := range value.Items {
		value.Items[i] = normalValue(item, false)
	}
	switch {
	case value.Kind == syntax.Word:
		value.Text = decimal(value.Text)
	case value.Kind == syntax.List && len(value.Items) == 1 && !isWhole:
		value.Items[0].Key = value.Key
		return value.Items[0]
	case value.Kind == syntax.Aggregate:
		slices.SortStableFunc(value.Items, func(a, b syntax.Value) int { return schema.CompareUTF16(a.Key, b.Key) })
		value.Items = slices.DeleteFunc(value.Items, func(item syntax.Value) bool { return len(item.Elements()) == 0 })
	}
	return value
}
