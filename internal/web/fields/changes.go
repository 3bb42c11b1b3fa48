package fields

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

const (
	// mostSteps bounds a comparison: the pairs of two graphs' types can be many.
	mostSteps   = 2_000_000
	longestPath = 1024
)

// Side is one of two versions. Its metadata may be nil.
type Side struct {
	Structure *schema.Structure
	Metadata  *schema.Metadata
}

// Kind says what became of a field.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// Change is a field, or a root type, that is not the same in both versions.
type Change struct {
	Path    string
	Kind    Kind
	Aspects []Aspect
}

// Aspect is a type, default, doc or the like. It is empty on a side that has none.
type Aspect struct{ Name, Before, After string }

// Changes lists a change to a type that is used in several places once, at the shallowest.
type Changes struct {
	List []Change
	// Cut is set if the comparison stopped before the end.
	Cut bool
}

// member is a field with what its surroundings say of it, or else a root.
type member struct {
	*schema.Field
	required bool
	tags     []string
}

type pair struct {
	types [2]*schema.Type
	// path is for people, and fullName for tags.
	path, fullName string
}

type comparer struct {
	Changes
	taggers [2]schema.Tagger
	seen    map[[2]*schema.Type]bool
	met     map[[2]*schema.Field]bool
	queue   []pair
	steps   int
}

// Compare walks both versions side by side, and pairs fields by name.
func Compare(before, after Side) Changes {
	c := comparer{taggers: [2]schema.Tagger{before.Metadata.Tagger(), after.Metadata.Tagger()}, seen: map[[2]*schema.Type]bool{}, met: map[[2]*schema.Field]bool{}}
	var roots [2][]member
	for side, structure := range []*schema.Structure{before.Structure, after.Structure} {
		for _, root := range structure.Roots {
			roots[side] = append(roots[side], member{Field: &schema.Field{Name: root.Name, Type: root, Doc: root.Doc}, tags: c.taggers[side].TagsOf(root.Name, root.Tags)})
		}
	}
	if len(roots[0]) == 1 && len(roots[1]) == 1 {
		c.compare(roots[1][0].Name, schema.RootPath, roots[0][0], roots[1][0])
		c.queue[0].path = ""
	} else {
		c.pairUp(pair{}, roots)
	}
	for ; len(c.queue) > 0 && !c.Cut; c.queue = c.queue[1:] {
		next := c.queue[0]
		c.Cut = c.steps > mostSteps
		c.pairUp(next, [2][]member{c.membersOf(next, 0), c.membersOf(next, 1)})
	}
	return c.Changes
}

// within lists a type and those that are no field away from it.
func (c *comparer) within(t *schema.Type) []*schema.Type {
	types := []*schema.Type{t}
	if t.Element != nil || t.Branches != nil {
		seen := map[*schema.Type]bool{nil: true, t: true}
		for i := 0; i < len(types); i++ {
			for _, inner := range append([]*schema.Type{types[i].Element}, types[i].Branches...) {
				if !seen[inner] {
					seen[inner], types = true, append(types, inner)
				}
			}
		}
	}
	c.steps += len(types)
	return types
}

func (c *comparer) membersOf(p pair, side int) (members []member) {
	for _, t := range c.within(p.types[side]) {
		required := setOf(t.Required)
		for _, f := range t.Fields {
			members = append(members, member{f, required[f.Name], c.taggers[side].TagsOf(f.FullName(p.fullName), f.Tags)})
		}
	}
	return members
}

func (c *comparer) pairUp(parent pair, sides [2][]member) {
	// The branches of a union may each have a field of one name.
	waiting := make(map[string][]int, len(sides[0]))
	for i, old := range sides[0] {
		waiting[old.Name] = append(waiting[old.Name], i)
	}
	records := map[string]bool{}
	for _, now := range sides[1] {
		records[now.Record] = true
	}
	pathOf := func(m member) string { return shortened(strings.TrimPrefix(parent.path+"."+m.Name, ".")) }
	paired := make([]bool, len(sides[0]))
	for _, now := range sides[1] {
		namesakes := waiting[now.Name]
		c.steps += len(namesakes)
		at := slices.IndexFunc(namesakes, func(i int) bool { return sides[0][i].Record == now.Record })
		if at < 0 {
			// The record may have been renamed.
			at = slices.IndexFunc(namesakes, func(i int) bool { return !records[sides[0][i].Record] })
		}
		if at < 0 {
			if c.isNew(nil, now.Field) {
				c.report(pathOf(now), Added, nil, c.aspectsOf(now))
			}
			continue
		}
		paired[namesakes[at]] = true
		c.compare(pathOf(now), shortened(now.FullName(parent.fullName)), sides[0][namesakes[at]], now)
		waiting[now.Name] = slices.Delete(namesakes, at, at+1)
	}
	for i, old := range sides[0] {
		if !paired[i] && c.isNew(old.Field, nil) {
			c.report(pathOf(old), Removed, c.aspectsOf(old), nil)
		}
	}
}

func (c *comparer) isNew(old, now *schema.Field) bool {
	fields := [2]*schema.Field{old, now}
	met := c.met[fields]
	c.met[fields] = true
	c.steps++
	return !met
}

func (c *comparer) compare(path, fullName string, old, now member) {
	if !c.isNew(old.Field, now.Field) {
		return
	}
	c.report(path, Changed, c.aspectsOf(old), c.aspectsOf(now))
	if types := [2]*schema.Type{old.Type, now.Type}; !c.seen[types] {
		c.seen[types], c.queue = true, append(c.queue, pair{types, path, fullName})
	}
}

var aspectNames = [...]string{"type", "number", "default", "required", "symbols", "tags", "doc"}

type aspects [len(aspectNames)]string

func (c *comparer) aspectsOf(m member) *aspects {
	if c.Cut = c.Cut || c.steps > mostSteps; c.Cut {
		return nil
	}
	var symbols []string
	for _, t := range c.within(m.Type) {
		symbols = append(symbols, t.Symbols...)
	}
	c.steps += len(symbols)
	required := ""
	if m.required {
		required = "yes"
	}
	number := ""
	if m.Number != 0 {
		number = strconv.Itoa(m.Number)
	}
	return &aspects{m.Type.String(), number, m.Default, required, strings.Join(symbols, ", "), strings.Join(m.tags, ", "), m.Doc}
}

func (c *comparer) report(path string, kind Kind, before, after *aspects) {
	if before == nil {
		before = &aspects{}
	}
	if after == nil {
		after = &aspects{}
	}
	if c.Cut || *before == *after {
		return
	}
	if c.Cut = len(c.List) == Most; c.Cut {
		return
	}
	change := Change{Path: path, Kind: kind}
	for i, name := range aspectNames {
		if before[i] != after[i] {
			change.Aspects = append(change.Aspects, Aspect{name, before[i], after[i]})
		}
	}
	c.List = append(c.List, change)
}

// shortened keeps the end of a path, since each repeats all the names above it.
func shortened(path string) string {
	if len(path) <= longestPath {
		return path
	}
	return "…" + strings.ToValidUTF8(path[len(path)-longestPath/2:], "")
}
