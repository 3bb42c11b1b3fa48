package compile

import (
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

func (k *keywords) objectKeyword(m jsontree.Member) {
	switch m.Key {
	case "minProperties":
		k.size(m, model.MinSize, model.Object)
	case "maxProperties":
		k.size(m, model.MaxSize, model.Object)
	case "required":
		if k.expect(m, jsontree.Array, model.Object) {
			k.emit(m, k.required(m.Key, m.Value))
		}
	case "properties":
		k.properties(m)
	case "patternProperties":
		k.patternProperties(m)
	case "propertyNames":
		k.emitMembers(m, k.part(m, model.Term{Op: model.Not, Args: []*model.Term{k.subschema(m)}}), k.graph.False)
	case "dependencies", "dependentRequired", "dependentSchemas":
		k.dependencies(m)
	}
}

func (k *keywords) required(keyword string, list *jsontree.Node) model.Term {
	names := model.NewNames(len(list.Items))
	for _, name := range list.Items {
		if name.Kind == jsontree.String {
			names.Add(name.Text)
		} else {
			k.complain(name, model.Object, "%q must list strings, not %s", keyword, name.Kind)
		}
	}
	return model.Term{Op: model.Required, Kinds: model.Object, Names: names}
}

func (k *keywords) properties(m jsontree.Member) {
	if !k.expect(m, jsontree.Object, model.Object) {
		return
	}
	size, here := len(m.Value.Members), k.under(m.Key)
	term := model.Term{Op: model.Properties, Kinds: model.Object, Names: model.NewNames(size), Args: make([]*model.Term, size)}
	for i, property := range m.Value.Members {
		term.Names.Add(property.Key)
		term.Args[i] = k.schema(here.under(property.Key), property.Value)
	}
	k.emit(m, term)
}

func (k *keywords) emitMembers(m jsontree.Member, names, values *model.Term) {
	k.emit(m, model.Term{Op: model.Members, Kinds: model.Object, Args: []*model.Term{names, values}})
}

func (k *keywords) patternProperties(m jsontree.Member) {
	if !k.expect(m, jsontree.Object, model.Object) {
		return
	}
	for _, entry := range m.Value.Members {
		if k.err != nil {
			return
		}
		at := jsontree.Member{Key: m.Key, Start: entry.Start, Value: entry.Value}
		names := k.part(at, k.pattern(entry.Key, &jsontree.Node{Start: entry.Start}, model.Object))
		k.emitMembers(at, names, k.schema(k.under(m.Key).under(entry.Key), entry.Value))
	}
}

// additionalProperties comes after the keywords whose names it leaves alone.
func (k *keywords) additionalProperties(m jsontree.Member) {
	if !isSchema(m.Value) && k.kinds&model.Object == 0 {
		return
	}
	var covered []*model.Term
	for _, t := range k.pending[k.first:] {
		switch t.Keyword {
		case "properties":
			covered = append(covered, k.part(m, model.Term{Op: model.Enum, Names: t.Names}))
		case "patternProperties":
			covered = append(covered, t.Args[0])
		}
	}
	either := k.part(m, model.Term{Op: model.Any, Args: covered})
	k.emitMembers(m, k.part(m, model.Term{Op: model.Not, Args: []*model.Term{either}}), k.subschema(m))
}

// dependencies makes each entry a condition: if an object has that member, then the rest.
func (k *keywords) dependencies(m jsontree.Member) {
	if !k.expect(m, jsontree.Object, model.Object) {
		return
	}
	for _, entry := range m.Value.Members {
		if k.err != nil {
			return
		}
		at, here := jsontree.Member{Key: m.Key, Start: entry.Start, Value: entry.Value}, k.under(m.Key).under(entry.Key)
		var then *model.Term
		switch {
		case entry.Value.Kind == jsontree.Array && m.Key != "dependentSchemas":
			then = k.add(here, at, k.required(m.Key, entry.Value))
		case m.Key != "dependentRequired" || k.expect(entry, jsontree.Array, model.Object):
			then = k.schema(here, entry.Value)
		default:
			continue
		}
		names := model.NamesOf(entry.Key)
		present := k.add(here.at(0), at, model.Term{Op: model.All, Args: []*model.Term{
			k.part(at, model.Term{Op: model.Type, Kinds: model.Object}),
			k.part(at, model.Term{Op: model.Required, Kinds: model.Object, Names: names}),
		}})
		k.pending = append(k.pending, k.add(here, at, model.Term{Op: model.If, Names: names, Args: []*model.Term{present, then, k.graph.True}}))
	}
}

func (k *keywords) arrayKeyword(m jsontree.Member) {
	switch m.Key {
	case "minItems":
		k.size(m, model.MinSize, model.Array)
	case "maxItems":
		k.size(m, model.MaxSize, model.Array)
	case "uniqueItems":
		if k.expect(m, jsontree.Bool, model.Array) && m.Value.IsTrue() {
			k.emit(m, model.Term{Op: model.Unique, Kinds: model.Array})
		}
	case "prefixItems":
		if k.expect(m, jsontree.Array, model.Array) {
			k.tuple(m)
		}
	case "items":
		k.items(m)
	case "contains":
		k.contains(m)
	}
}

func (k *keywords) tuple(m jsontree.Member) {
	for i, item := range m.Value.Items {
		at := jsontree.Member{Key: m.Key, Start: item.Start, Value: item}
		k.emit(at, model.Term{Op: model.Item, Kinds: model.Array, Count: int64(i), Args: []*model.Term{k.schema(k.under(m.Key).at(uint64(i)), item)}})
	}
}

func (k *keywords) items(m jsontree.Member) {
	from := 0
	if prefix := k.node.Get("prefixItems"); prefix != nil && k.draft >= draft2020 {
		from = len(prefix.Items)
	}
	if m.Value.Kind == jsontree.Array {
		if k.draft >= draft2020 {
			k.complain(m.Value, model.Array, `"items" must be a schema in draft 2020-12: list a tuple's items under "prefixItems"`)
		}
		k.tuple(m)
		additional, ok := k.member("additionalItems")
		if !ok {
			return
		}
		m, from = additional, len(m.Value.Items)
	}
	if isSchema(m.Value) || k.kinds&model.Array != 0 {
		k.emit(m, model.Term{Op: model.Items, Kinds: model.Array, Count: int64(from), Args: []*model.Term{k.subschema(m)}})
	}
}

func (k *keywords) contains(m jsontree.Member) {
	wanted := k.subschema(m)
	wanted.Shared = true
	least := model.Term{Op: model.MinContains, Kinds: model.Array, Count: 1, Args: []*model.Term{wanted}, Evaluates: k.draft >= draft2020}
	if limit, ok := k.member("minContains"); ok && k.draft >= draft2019 {
		if count, ok := k.count(limit, model.Array); ok {
			least.Count = count
		}
	}
	k.emit(m, least)
	if limit, ok := k.member("maxContains"); ok && k.draft >= draft2019 {
		if count, ok := k.count(limit, model.Array); ok {
			k.emit(limit, model.Term{Op: model.MaxContains, Kinds: model.Array, Count: count, Args: []*model.Term{wanted}})
		}
	}
}
