package compat

import (
	"fmt"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// warnOfAssumptions lists the properties that the writer was taken not to write.
func (c *checker) warnOfAssumptions() {
	routes := routeFinder{queue: []*model.Term{c.reader.Root}}
	writerRoutes := &routeFinder{queue: []*model.Term{c.writer.Root}}
	writerOffsets := sync.OnceValue(writerRoutes.offsetsByLocation)
	for _, a := range c.Assumptions() {
		t, name := a.Properties, a.Properties.Names.List[a.Index]
		f := finding{cause: cause{rule: schema.JSONOptionalPropertyWithDefaultAddedToOpen, reader: t, name: name}}
		if c.causes[f.cause] || c.isFull(schema.Warning) || t.Keyword != "properties" {
			continue
		}
		f.route = routes.find(t).into(t, a.Index)
		if f.offset = c.nameOffset(t, nil, name); f.offset == 0 {
			f.offset = routes.offset(t)
			if c.Direction == schema.OldReadsNew {
				f.offset = writerRoutes.offset(a.Writer)
				for held := t; held != nil && f.offset == schema.NoOffset; held = routes.holders[held] {
					// The writer's object has no keyword to point at, so go by the reader's place.
					if offset, ok := writerOffsets()[held.Location]; ok && held.Offset != schema.NoOffset {
						f.offset = offset
					}
				}
			}
		}
		f.message = fmt.Sprintf("Property %s is declared only by %s. It has a default, so messages of %s are taken to lack it.",
			f.route.subject(), c.ReaderName(), c.WriterName())
		f.advice = c.Either("If earlier messages used that name for something else, choose another.", "Do not use that name for anything else.")
		c.list(f, nil, nil)
	}
}

// routeFinder finds the shortest routes from a root, searching no further than needed.
type routeFinder struct {
	queue  []*model.Term
	routes map[*model.Term]*route
	// holders gives the term from which each one was reached.
	holders map[*model.Term]*model.Term
}

// offset locates a term in the main text, or else the reference that leads to it.
func (f *routeFinder) offset(t *model.Term) int {
	if t != nil && t.Offset == schema.NoOffset {
		f.find(t)
	}
	for ; t != nil; t = f.holders[t] {
		if t.Offset != schema.NoOffset {
			return t.Offset
		}
	}
	return schema.NoOffset
}

// offsetsByLocation locates every term of the main text.
func (f *routeFinder) offsetsByLocation() map[uint64]int {
	f.find(nil)
	offsets := map[uint64]int{}
	for t := range f.routes {
		if t.Offset != schema.NoOffset {
			offsets[t.Location] = max(offsets[t.Location], t.Offset)
		}
	}
	return offsets
}

func (f *routeFinder) find(target *model.Term) *route {
	if f.routes == nil {
		f.routes = map[*model.Term]*route{f.queue[0]: nil}
		f.holders = map[*model.Term]*model.Term{}
	}
	for {
		if found, ok := f.routes[target]; ok || len(f.queue) == 0 {
			return found
		}
		t := f.queue[0]
		f.queue = f.queue[1:]
		for i, arg := range t.Args {
			if _, seen := f.routes[arg]; !seen {
				f.routes[arg], f.queue = f.routes[t].into(t, i), append(f.queue, arg)
				f.holders[arg] = t
			}
		}
	}
}
