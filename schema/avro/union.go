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
	findsShortNames := at.reader.kind != kindUnion || at.writer.kind == kindUnion && c.linedUp(readers, writers)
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
		if written.kind.isNamed() {
			c.compareNamedBranch(branch, &picker, findsShortNames)
		}
		c.compare(branch)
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

// compareNamedBranch adds what is particular to Avro for Java, which renames a
// type by its alias before anything else, and picks enums and fixeds by full name.
func (c *checker) compareNamedBranch(branch *place, picker *branchPicker, findsShortNames bool) {
	written := branch.writer
	aliased, hasAlias := picker.named[branchKey{byAlias, written.kind, written.name.full}]
	switch {
	case hasAlias && aliased != branch.readerIndex:
		c.compare(branch.parent.branch(aliased, branch.writerIndex))
	case !hasAlias && !findsShortNames && written.kind != kindRecord && branch.reader.name != written.name:
		c.branchNamespaceChanged(branch)
	}
}

// linedUp reports whether two unions look the same branch by branch, short
// names included. Avro for Java then pairs their branches by position.
func (c *checker) linedUp(readers, writers []use) bool {
	// Symbols are compared only where it matters: a large enum may be in many unions.
	moved := !slices.EqualFunc(readers, writers, func(r, w use) bool {
		return r.kind == w.kind && (w.kind != kindEnum && w.kind != kindFixed || r.name == w.name)
	})
	return !moved || slices.EqualFunc(readers, writers, func(r, w use) bool {
		if r.kind != w.kind || !r.kind.isNamed() {
			return r.kind == w.kind
		}
		c.steps += min(len(r.symbols), len(w.symbols))
		return r.name.short == w.name.short && r.size == w.size && len(r.fields) == len(w.fields) &&
			!c.exhausted() && slices.Equal(r.symbols, w.symbols)
	})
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
