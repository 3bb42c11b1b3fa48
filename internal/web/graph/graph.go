// Package graph finds what a subject uses and what uses it, and lays that out.
package graph

import (
	"slices"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	// Depth is how many references are followed each way.
	Depth = 3
	// MostLinks bounds each way's list.
	MostLinks = 500
	// mostSteps bounds the references that are looked at each way.
	mostSteps = 200_000
)

// Node is a subject on one side of the graph, with its versions that take part.
type Node struct {
	Subject registry.Name
	// Numbers is sorted.
	Numbers []int
	// Column is 0 for the subject itself, and negative for its users.
	Column int
	// Hidden is set for a subject that the caller may not read, and Live if any
	// of the versions is not soft-deleted.
	Hidden, Live bool
}

// Link stands for all references from one subject to another.
type Link struct {
	From, To *Node
	// FromNumbers and ToNumbers are sorted.
	FromNumbers, ToNumbers []int
	// Name is how the last of them is written in the text.
	Name string
}

// Way is one side of a graph, the nearest links first.
type Way struct {
	Nodes []*Node
	Links []*Link
	// Cut is set if there is more than the bounds let in.
	Cut bool
}

// Graph has the users of a subject on one side, and what it uses on the other.
type Graph struct {
	Centre      *Node
	Uses, Users Way
}

type reached struct {
	version *registry.Version
	node    *Node
}

type walker struct {
	Way
	nodes map[registry.Name]*Node
	links map[[2]*Node]*Link
	seen  map[*registry.Version]bool
	queue []reached
	steps int
}

// Around follows the references of one version, and those to any of the used versions.
func Around(s *registry.Snapshot, using *registry.Version, used []*registry.Version) Graph {
	centre := &Node{Subject: using.Subject, Numbers: []int{using.Number}, Live: !using.Deleted}
	uses := newWalker(centre, using)
	for ; len(uses.queue) > 0; uses.queue = uses.queue[1:] {
		from := uses.queue[0]
		for _, reference := range from.version.Schema.QualifiedReferences() {
			// A qualified reference leaves out the default context, which would then be read as the schema's.
			name := registry.ParseName(reference.Subject)
			reference.Subject = ":" + name.Context + ":" + name.Subject
			if to := uses.reach(from.node, 1, name, reference.Version, s.Referent(from.version.Schema, reference)); to != nil {
				uses.link(from.node, to, from.version.Number, reference.Version, reference.Name)
			}
		}
	}
	users := newWalker(centre, used...)
	for ; len(users.queue) > 0; users.queue = users.queue[1:] {
		to := users.queue[0]
		for user := range s.Referrers(to.version) {
			if from := users.reach(to.node, -1, user.Subject, user.Number, user); from != nil {
				users.link(from, to.node, user.Number, to.version.Number, nameIn(user, to.version))
			} else if users.steps > mostSteps {
				break
			}
		}
	}
	return Graph{centre, uses.Way, users.Way}
}

func nameIn(user, used *registry.Version) string {
	for _, reference := range user.Schema.QualifiedReferences() {
		if reference.Version == used.Number && registry.ParseName(reference.Subject) == used.Subject {
			return reference.Name
		}
	}
	return ""
}

func newWalker(centre *Node, start ...*registry.Version) *walker {
	w := &walker{nodes: map[registry.Name]*Node{}, links: map[[2]*Node]*Link{}, seen: map[*registry.Version]bool{}}
	for _, v := range start {
		w.queue = append(w.queue, reached{v, centre})
	}
	return w
}

// reach returns the node of a version next to near, or nil past a bound. A hidden version is nil.
func (w *walker) reach(near *Node, step int, name registry.Name, number int, v *registry.Version) *Node {
	node := w.nodes[name]
	w.steps++
	known := w.links[[2]*Node{near, node}] != nil || w.links[[2]*Node{node, near}] != nil
	if w.steps > mostSteps || node == nil && near.Column*step == Depth || !known && len(w.Links) >= MostLinks {
		w.Cut = true
		return nil
	}
	if node == nil {
		node = &Node{Subject: name, Column: near.Column + step, Hidden: v == nil}
		w.nodes[name], w.Nodes = node, append(w.Nodes, node)
	}
	node.Numbers = with(node.Numbers, number)
	if v != nil && !w.seen[v] {
		w.seen[v], w.queue, node.Live = true, append(w.queue, reached{v, node}), node.Live || !v.Deleted
	}
	return node
}

func (w *walker) link(from, to *Node, fromNumber, toNumber int, name string) {
	link := w.links[[2]*Node{from, to}]
	if link == nil {
		link = &Link{From: from, To: to}
		w.links[[2]*Node{from, to}], w.Links = link, append(w.Links, link)
	}
	link.FromNumbers, link.ToNumbers, link.Name = with(link.FromNumbers, fromNumber), with(link.ToNumbers, toNumber), name
}

func with(sorted []int, number int) []int {
	at, found := slices.BinarySearch(sorted, number)
	if found {
		return sorted
	}
	return slices.Insert(sorted, at, number)
}
