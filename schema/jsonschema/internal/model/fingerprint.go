package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
)

// Print is a digest of a term's structure. Terms with one print accept the
// same values.
type Print [16]byte

func comparePrints(a, b Print) int { return bytes.Compare(a[:], b[:]) }

// Fingerprint gives every term its Print. Only the first call does any work.
func (g *Graph) Fingerprint() {
	g.fingerprint.Do(func() {
		c := components{order: make([]int32, len(g.terms))}
		for _, t := range g.terms {
			if c.order[t.plain.ID] == 0 {
				c.visit(t.plain)
			}
			t.Print = t.plain.Print
		}
	})
}

// components finds the groups of terms that refer to each other, by Tarjan's
// algorithm, and prints each after all that it depends on.
type components struct {
	printer
	order []int32
	count int32
	stack []*Term
}

func (c *components) visit(t *Term) (lowest int32) {
	const done = 1<<31 - 1
	c.count++
	c.order[t.ID], lowest = c.count, c.count
	first := len(c.stack)
	c.stack = append(c.stack, t)
	recursive := false
	for _, arg := range t.Args {
		reached := c.order[arg.plain.ID]
		if reached == 0 {
			reached = c.visit(arg.plain)
		}
		lowest, recursive = min(lowest, reached), recursive || reached <= c.order[t.ID]
	}
	if lowest < c.order[t.ID] {
		return lowest
	}
	group := c.stack[first:]
	if recursive {
		c.printCycle(group)
	} else {
		t.Print = c.digest(t)
	}
	for _, member := range group {
		c.order[member.ID] = done
	}
	c.stack = c.stack[:first]
	return done
}

type printer struct {
	buffer []byte
	prints []Print
	order  []int
}

func sum(data []byte) Print {
	digest := sha256.Sum256(data)
	return Print(digest[:len(Print{})])
}

// printCycle numbers the terms of a cycle by what they look like nearby, and
// prints each as its number in a digest of the whole.
func (p *printer) printCycle(group []*Term) {
	const rounds = 3
	next := make([]Print, len(group))
	for range rounds {
		for i, t := range group {
			next[i] = p.digest(t)
		}
		for i, t := range group {
			t.Print = next[i]
		}
	}
	slices.SortStableFunc(group, func(a, b *Term) int { return comparePrints(a.Print, b.Print) })
	number := func(whole Print) {
		for i, t := range group {
			t.Print = sum(binary.AppendUvarint(append([]byte("cycle"), whole[:]...), uint64(i)))
		}
	}
	number(Print{})
	var whole []byte
	for _, t := range group {
		digest := p.digest(t)
		whole = append(whole, digest[:]...)
	}
	number(sum(whole))
}

// digest prints a term from the present prints of its arguments. The order of
// names and of branches does not count.
func (p *printer) digest(t *Term) Print {
	b := p.buffer[:0]
	b = append(b, byte(t.Op), byte(t.Kinds))
	if t.Exclusive || t.Evaluates {
		b[1] |= byte(AllKinds + 1)
	}
	b = binary.AppendVarint(b, t.Count)
	switch t.Op {
	case Minimum, Maximum, MultipleOf:
		b = appendText(b, t.Values[0].Number.String())
	case Pattern:
		b = appendText(appendText(b, t.Keyword), t.Names.List[0])
	case Enum, Required, Properties, Opaque:
		b = p.appendNames(b, t)
	}
	if t.Op != Properties {
		p.prints = p.prints[:0]
		for _, arg := range t.Args {
			p.prints = append(p.prints, arg.plain.Print)
		}
		if t.Op <= One {
			slices.SortFunc(p.prints, comparePrints)
		}
		for i := range p.prints {
			b = append(b, p.prints[i][:]...)
		}
	}
	p.buffer = b
	return sum(b)
}

func (p *printer) appendNames(b []byte, t *Term) []byte {
	names := t.Names.List
	p.order = p.order[:0]
	for i := range names {
		p.order = append(p.order, i)
	}
	slices.SortFunc(p.order, func(i, j int) int { return strings.Compare(names[i], names[j]) })
	for _, i := range p.order {
		if b = appendText(b, names[i]); t.Op == Properties {
			b = append(b, t.Args[i].plain.Print[:]...)
		}
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}
