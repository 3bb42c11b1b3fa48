package jsonschema

import (
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// InlineTags lists the objects and properties that carry "confluent:tags",
// under paths such as object.address.object.street.
func (s *Schema) InlineTags() []schema.TaggedEntity {
	var found tagList
	if strings.Contains(s.Canonical(), `"`+tagsKeyword+`"`) {
		found.visit(s.tree, "", false)
	}
	return found
}

const tagsKeyword = "confluent:tags"

type tagList []schema.TaggedEntity

// visit walks a subschema. The tags on a property's own schema belong to the
// field, even if that schema is an object.
func (l *tagList) visit(n *jsontree.Node, scope string, isField bool) {
	isObject := n.Get("properties") != nil || n.Get("type").Is(jsontree.String) && n.Get("type").Text == "object"
	for _, member := range n.Members {
		switch value := member.Value; member.Key {
		case tagsKeyword:
			if isObject && !isField {
				l.add(scope+"object", true, value)
			}
		case "properties":
			for _, property := range value.Members {
				path := scope + "object." + property.Key
				l.add(path, false, property.Value.Get(tagsKeyword))
				l.visit(property.Value, path+".", true)
			}
		case "definitions", "$defs":
			prefix := scope
			if isObject {
				prefix += "object."
			}
			for _, definition := range value.Members {
				l.visit(definition.Value, prefix+member.Key+"."+definition.Key+".", false)
			}
		case "allOf", "anyOf", "oneOf":
			for i, branch := range value.Items {
				l.visit(branch, scope+strings.ToLower(member.Key)+"."+strconv.Itoa(i)+".", false)
			}
		case "items":
			l.visit(value, scope+"array.", false)
		case "if", "then", "else":
			l.visit(value, scope+"conditional."+member.Key+".", false)
		case "not":
			l.visit(value, scope+"not.", false)
		}
	}
}

func (l *tagList) add(path string, isRecord bool, tags *jsontree.Node) {
	if !tags.Is(jsontree.Array) || len(tags.Items) == 0 {
		return
	}
	entity := schema.TaggedEntity{Path: path, IsRecord: isRecord}
	seen := make(map[string]bool, len(tags.Items))
	for _, tag := range tags.Items {
		if !seen[tag.Text] {
			seen[tag.Text] = true
			entity.Tags = append(entity.Tags, tag.Text)
		}
	}
	*l = append(*l, entity)
}
