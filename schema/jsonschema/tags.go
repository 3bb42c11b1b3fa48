package jsonschema

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// InlineTags lists the objects and properties that carry "confluent:tags",
// under paths such as object.address.object.street.
func (s *Schema) InlineTags() []schema.TaggedEntity {
	var found tagList
	tagVisitor(found.add).visit(s.tree, nil, false)
	return found.entities
}

// checkTags refuses a schema whose tags InlineTags could list only in part.
func (s *Schema) checkTags() error {
	at := strings.Index(s.source.Text, tagsKeyword)
	if at < 0 {
		return nil
	}
	var found tagList
	if tagVisitor(found.add).visit(s.tree, nil, false); found.pathBytes <= maxTagPathBytes {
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

// tagPlace is a kind of subschema that can carry tags.
type tagPlace int

const (
	onObject tagPlace = iota
	onProperty
	// onPropertyObject is a property's schema again, under the path of the object that it is.
	onPropertyObject
)

type tagVisitor func(path *tagPath, place tagPlace, n *jsontree.Node)

// visit walks a subschema. The tags on a property's own schema belong to the
// field, even if that schema is an object.
func (l tagVisitor) visit(n *jsontree.Node, scope *tagPath, isField bool) {
	isObject := n.Get("properties") != nil || n.Get("type").Is(jsontree.String) && n.Get("type").Text == "object"
	if isObject && isField {
		l(scope.under("object"), onPropertyObject, n)
	} else if isObject && n.Get(tagsKeyword) == nil {
		l(scope.under("object"), onObject, n)
	}
	for _, member := range n.Members {
		switch value := member.Value; member.Key {
		case tagsKeyword:
			if isObject && !isField {
				l(scope.under("object"), onObject, n)
			}
		case "properties":
			object := scope.under("object")
			for _, property := range value.Members {
				path := object.under(property.Key)
				l(path, onProperty, property.Value)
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

func (l *tagList) add(path *tagPath, place tagPlace, n *jsontree.Node) {
	if tags := tagsIn(n); len(tags) > 0 && place != onPropertyObject && l.pathBytes <= maxTagPathBytes {
		entity := schema.TaggedEntity{Path: string(path.appendTo(nil)), IsRecord: place == onObject, Tags: tags}
		l.entities = append(l.entities, entity)
		l.pathBytes += len(entity.Path)
	}
}

// tagsIn returns a subschema's tags, each once.
func tagsIn(n *jsontree.Node) (tags []string) {
	seen := map[string]bool{}
	for _, tag := range itemsOf(n.Get(tagsKeyword)) {
		if !seen[tag.Text] {
			seen[tag.Text] = true
			tags = append(tags, tag.Text)
		}
	}
	return tags
}

// tagPath is spelled out only for what carries a tag. The root's is nil.
type tagPath struct {
	parent *tagPath
	name   string
	// sum is the CRC-32 of the whole path.
	sum uint32
}

func (p *tagPath) under(name string) *tagPath {
	if p == nil {
		return &tagPath{nil, name, crc32.ChecksumIEEE([]byte(name))}
	}
	return &tagPath{p, name, crc32.Update(p.sum, crc32.IEEETable, []byte("."+name))}
}

func (p *tagPath) appendTo(dst []byte) []byte {
	if p.parent != nil {
		dst = append(p.parent.appendTo(dst), '.')
	}
	return append(dst, p.name...)
}
