package protobuf

import (
	"strings"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// FieldTags returns the inline tags of fields by their full names. Unlike
// [Schema.Structure] it covers extensions, and the imported messages that only an Any can hold.
func (s *Schema) FieldTags() map[string][]string {
	l, _ := s.relink()
	tags := fieldTags{}
	for _, u := range l.linked {
		tags.addScope(u.file.Package, u.file.Messages, u.file.Extends)
	}
	return tags
}

type fieldTags map[string][]string

func (t fieldTags) addScope(scope string, messages []*syntax.Message, extends []*syntax.Extend) {
	for _, message := range messages {
		name := qualified(scope, message.Name)
		for field := range message.AllFields {
			t.addField(name, field)
		}
		t.addScope(name, message.Messages, message.Extends)
	}
	for _, extend := range extends {
		for _, field := range extend.Fields {
			t.addField(scope, field)
		}
	}
}

func (t fieldTags) addField(scope string, field *syntax.Field) {
	name := field.Name
	if field.Group != nil {
		name = strings.ToLower(field.Group.Name)
		t.addScope(scope, []*syntax.Message{field.Group}, nil)
	}
	if tags := tagsIn(field.Options, fieldMeta); len(tags) > 0 {
		t[qualified(scope, name)] = tags
	}
}
