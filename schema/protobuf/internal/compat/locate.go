package compat

import (
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// locator finds where the candidate's text declares something. It reads the
// tree once, on first use.
type locator struct {
	file File
	tree *ast.FileNode
	// nodes is keyed by local name; the file's own is "".
	nodes map[string]ast.Node
}

// offsetOf returns the start of a declaration, or of the nearest one around it.
func (l *locator) offsetOf(d protoreflect.Descriptor) int {
	if l.nodes == nil {
		l.read()
	}
	if field, ok := d.(protoreflect.FieldDescriptor); ok && d.ParentFile() != l.file.Descriptor {
		d = field.ContainingMessage()
	}
	for ; l.tree != nil && d != nil && d.ParentFile() == l.file.Descriptor; d = d.Parent() {
		if node := l.nodes[localName(d)]; node != nil {
			return l.skipped() + l.tree.NodeInfo(node).Start().Offset
		}
	}
	return schema.NoOffset
}

// skipped is the length of a byte order mark, which the tree's offsets leave out.
func (l *locator) skipped() int {
	return len(l.file.Text) - len(strings.TrimPrefix(l.file.Text, "\uFEFF"))
}

func (l *locator) read() {
	l.nodes = map[string]ast.Node{}
	if l.file.AST != nil {
		l.tree = l.file.AST()
	}
	if l.tree == nil {
		return
	}
	if children := l.tree.Children(); len(children) > 0 {
		l.nodes[""] = children[0]
	}
	declareAll(l, "", l.tree.Decls)
}

func declareAll[Node ast.Node](l *locator, prefix string, nodes []Node) {
	for _, node := range nodes {
		l.declare(prefix, node)
	}
}

func (l *locator) declare(prefix string, node ast.Node) {
	switch node := node.(type) {
	case *ast.PackageNode:
		l.nodes[""] = node
	case *ast.MessageNode:
		l.nodes[prefix+node.Name.Val] = node
		declareAll(l, prefix+node.Name.Val+".", node.Decls)
	case *ast.GroupNode:
		l.nodes[prefix+node.Name.Val] = node
		l.nodes[prefix+strings.ToLower(node.Name.Val)] = node
		declareAll(l, prefix+node.Name.Val+".", node.Decls)
	case *ast.EnumNode:
		// An enum's values are named as its siblings.
		l.nodes[prefix+node.Name.Val] = node
		declareAll(l, prefix, node.Decls)
	case *ast.OneofNode:
		declareAll(l, prefix, node.Decls)
	case *ast.ExtendNode:
		declareAll(l, prefix, node.Decls)
	case *ast.FieldNode:
		l.nodes[prefix+node.Name.Val] = node
	case *ast.MapFieldNode:
		l.nodes[prefix+node.Name.Val] = node
	case *ast.EnumValueNode:
		l.nodes[prefix+node.Name.Val] = node
	}
}
