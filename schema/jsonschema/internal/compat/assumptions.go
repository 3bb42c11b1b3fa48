package compat

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// warnOfAssumptions lists the properties that the writer was taken not to write.
func (c *checker) warnOfAssumptions() {
	routes := routeFinder{queue: []*model.Term{c.reader.Root}}
	for _, a := range c.Assumptions() {
		t, name := a.Properties, a.Properties.Names.List[a.Index]
		f := finding{cause: cause{rule: schema.JSONOptionalPropertyWithDefaultAddedToOpen, reader: t, name: name}}
		if c.causes[f.cause] || c.isFull(schema.Warning) || t.Keyword != "properties" {
			continue
		}
		f.route = routes.find(t).into(t, a.Index)
		if f.offset = c.nameOffset(t, nil, name); f.offset == 0 {
			f.offset = c.offsetOf(t, a.Writer, schema.NoOffset)
		}
		f.message = fmt.Sprintf("Property %s is declared only by %s. It has a default, so messages of %s are taken to lack it.",
			f.route.subject(), c.readerName(), c.writerName())
		f.advice = c.either("If earlier messages used that name for something else, choose another.", "Do not use that name for anything else.")
		c.list(f, nil, nil)
	}
}

// routeFinder finds the shortest routes from a root, searching no further than needed.
type routeFinder struct {
	queue  []*model.Term
	routes map[*model.Term]*route
}

func (f *routeFinder) find(target *model.Term) *route {
	if f.routes == nil {
		f.routes = map[*model.Term]*route{f.queue[0]: nil}
	}
	for {
		if found, ok := f.routes[target]; ok || len(f.queue) == 0 {
			return found
		}
		t := f.queue[0]
		f.queue = f.queue[1:]
		for i, arg := range t.Args {
			if _, seen := f.routes[arg]; !seen && len(arg.Args) > 0 {
				f.routes[arg], f.queue = f.routes[t].into(t, i), append(f.queue, arg)
			}
		}
	}
}
