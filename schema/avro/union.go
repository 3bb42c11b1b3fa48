package avro

import "slices"

// branchesOf treats a type that is no union as a union of one.
func branchesOf(t use) []use {
	if t.kind == kindUnion {
		return t.inner
	}
	return []use{t}
}

// compareBranches holds each written branch to the branch that a decoder picks
// for it. That some other branch could read the value is of no help.
func (c *checker) compareBranches(at *place) {
	readers, writers := branchesOf(at.reader), branchesOf(at.writer)
	picker, size := newBranchPicker(readers)
	c.steps += size + len(writers)
	var moved []*place
	var unread []int
	for w, written := range writers {
		if c.valueless[written.node] {
			continue
		}
		r := picker.pick(written.node)
		if r < 0 {
			unread = append(unread, w)
			continue
		}
		branch := at.branch(r, w)
		c.compare(branch)
		if !written.kind.isNamed() {
			continue
		}
		// Avro for Java applies aliases first, and picks enums and fixeds by full name.
		if aliased, ok := picker.named[branchKey{byAlias, written.kind, written.name.full}]; ok {
			c.compare(at.branch(aliased, w))
		} else if written.kind != kindRecord && branch.reader.name != written.name {
			moved = append(moved, branch)
		}
	}
	if len(moved) > 0 && at.reader.kind == kindUnion && !c.linedUp(at.reader.node, at.writer.node) {
		for _, branch := range moved {
			c.branchNamespaceChanged(branch)
		}
	}
	if r, w := soleValueBranch(readers), soleValueBranch(writers); r >= 0 && slices.Contains(unread, w) && readers[r].kind == writers[w].kind {
		// Both sides have one named type, so it was renamed.
		c.compare(at.branch(r, w))
		unread = slices.DeleteFunc(unread, func(i int) bool { return i == w })
	}
	if len(unread) > 0 {
		c.unreadBranches(at, unread)
	}
}

// linedUp reports whether two types are alike at every depth, namespaces and
// logical types aside. Avro for Java then pairs union branches by position.
func (c *checker) linedUp(reader, writer *node) bool {
	if c.alike == nil {
		c.alike = map[typePair]bool{}
	}
	pairs := []typePair{{reader, writer}}
	var assumed []typePair
	for i := 0; i < len(pairs); i++ {
		r, w := pairs[i].reader, pairs[i].writer
		if c.alike[pairs[i]] {
			continue
		}
		if c.exhausted() || !c.sameOutline(r, w) {
			for _, pair := range assumed {
				delete(c.alike, pair)
			}
			return false
		}
		if r.kind.isNamed() || r.kind == kindUnion {
			c.steps += memoSteps
			c.alike[pairs[i]], assumed = true, append(assumed, pairs[i])
		}
		for child := range r.childCount() {
			pairs = append(pairs, typePair{r.child(child).node, w.child(child).node})
		}
	}
	return true
}

// sameOutline compares two types without the types inside them.
func (c *checker) sameOutline(reader, writer *node) bool {
	if reader.kind != writer.kind || reader.childCount() != writer.childCount() {
		return false
	}
	c.steps += 1 + reader.childCount()
	if !reader.kind.isNamed() {
		return true
	}
	c.steps += len(reader.symbols) + len(reader.aliases)
	for i := range reader.fields {
		c.steps += len(reader.fields[i].aliases)
		if source, _ := writtenFor(&reader.fields[i], writer); source != i {
			return false
		}
	}
	return reader.size == writer.size && slices.Equal(reader.symbols, writer.symbols) &&
		(reader.name.short == writer.name.short || knowsByFullName(reader, writer))
}

// soleValueBranch returns the only branch that is not null, or -1.
func soleValueBranch(branches []use) int {
	sole := -1
	for i, branch := range branches {
		if branch.kind != kindNull {
			if sole >= 0 {
				return -1
			}
			sole = i
		}
	}
	return sole
}

// nameMatch is a way to match a named type, best first.
type nameMatch uint8

const (
	byFullName nameMatch = iota
	byAlias
	byShortName
)

type branchKey struct {
	match nameMatch
	kind  kind
	name  string
}

// branchPicker finds the branch of a reader's union that takes a written type.
type branchPicker struct {
	// unnamed holds the position of each kind, plus one.
	unnamed [kindUnion]int
	named   map[branchKey]int
}

func newBranchPicker(branches []use) (picker branchPicker, steps int) {
	for i, branch := range slices.Backward(branches) {
		steps++
		if !branch.kind.isNamed() {
			picker.unnamed[branch.kind] = i + 1
			continue
		}
		if picker.named == nil {
			picker.named = map[branchKey]int{}
		}
		steps += stepsToRead(branch.name.full)
		picker.named[branchKey{byFullName, branch.kind, branch.name.full}] = i
		picker.named[branchKey{byShortName, branch.kind, branch.name.short}] = i
		for _, alias := range branch.aliases {
			picker.named[branchKey{byAlias, branch.kind, alias.full}] = i
			steps += stepsToRead(alias.full)
		}
	}
	return picker, steps
}

// pick returns the branch of the same name or kind, or else the first that the
// type is promoted to, or -1.
func (p *branchPicker) pick(written *node) int {
	if written.kind.isNamed() {
		for match, name := range [...]string{byFullName: written.name.full, byAlias: written.name.full, byShortName: written.name.short} {
			if i, ok := p.named[branchKey{nameMatch(match), written.kind, name}]; ok {
				return i
			}
		}
		return -1
	}
	first := p.unnamed[written.kind]
	if first == 0 {
		for k, position := range p.unnamed {
			if position > 0 && promotes(written.kind, kind(k)) && (first == 0 || position < first) {
				first = position
			}
		}
	}
	return first - 1
}
