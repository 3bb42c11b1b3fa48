package jsonschema

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// InlineTags lists the objects and properties that carry "confluent:tags",
// under paths such as object.address.object.street.
func (s *Schema) InlineTags() []schema.TaggedEntity {
	var found tagList
	found.visit(s.tree, nil, false)
	return found.entities
}

// checkTags refuses a schema whose tags InlineTags could list only in part.
func (s *Schema) checkTags() error {
	at := strings.Index(s.source.Text, tagsKeyword)
	if at < 0 {
		return nil
	}
	var found tagList
	if found.visit(s.tree, nil, false); found.pathBytes <= maxTagPathBytes {
		return nil
	}
	return schema.ErrorAt(s.source.Text, at, fmt.Sprintf("the paths of all that carries tags pass the limit of %d bytes", maxTagPathBytes))
}

const tagsKeyword = "confluent:tags"

// maxTagPathBytes bounds all paths together. Each repeats the names above it,
// so that one long name over many tagged fields would come to gigabytes.
const maxTagPathBytes = 32 << 20

type tagList struct {
	entities  []schema.TaggedEntity
	pathBytes int
}

// visit walks a subschema. The tags on a property's own schema belong to the
// field, even if that schema is an object.
func (l *tagList) visit(n *jsontree.Node, scope *tagPath, isField bool) {
	isObject := n.Get("properties") != nil || n.Get("type").Is(jsontree.String) && n.Get("type").Text == "object"
	for _, member := range n.Members {
		switch value := member.Value; member.Key {
		case tagsKeyword:
			if isObject && !isField {
				l.add(scope.under("object"), true, value)
			}
		case "properties":
			object := scope.under("object")
			for _, property := range value.Members {
				path := object.under(property.Key)
				l.add(path, false, property.Value.Get(tagsKeyword))
				l.visit(property.Value, path, true)
			}
		case "definitions", "$defs":
			parent := scope
			if isObject {
				parent = scope.under("object")
			}
			for _, definition := range value.Members {
				l.visit(definition.Value, parent.under(member.Key).under(definition.Key), false)
			}
		case "allOf", "anyOf", "oneOf":
			branches := scope.under(strings.ToLower(member.Key))
			for i, branch := range value.Items {
				l.visit(branch, branches.under(strconv.Itoa(i)), false)
			}
		case "items":
			l.visit(value, scope.under("array"), false)
		case "if", "then", "else":
			l.visit(value, scope.under("conditional").under(member.Key), false)
		case "not":
			l.visit(value, scope.under("not"), false)
		}
	}
}

func (l *tagList) add(path *tagPath, isRecord bool, tags *jsontree.Node) {
	if !tags.Is(jsontree.Array) || len(tags.Items) == 0 || l.pathBytes > maxTagPathBytes {
		return
	}
	entity := schema.TaggedEntity{Path: string(path.appendTo(nil)), IsRecord: isRecord}
	seen := make(map[string]bool, len(tags.Items))
	for _, tag := range tags.Items {
		if !seen[tag.Text] {
			seen[tag.Text] = true
			entity.Tags = append(entity.Tags, tag.Text)
		}
	}
	l.entities = append(l.entities, entity)
	l.pathBytes += len(entity.Path)
}

// tagPath is spelled out only for what carries a tag. The root's is nil.
type tagPath struct {
	parent *tagPath
	name   string
}

func (p *tagPath) under(name string) *tagPath { return &tagPath{p, name} }

func (p *tagPath) appendTo(dst []byte) []byte {
	if p.parent != nil {
		dst = append(p.parent.appendTo(dst), '.')
	}
	return append(dst, p.name...)
}
