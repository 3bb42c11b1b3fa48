package registry

import (
	"context"
	"sync"

	"github.com/stempel-registry/stempel/schema"
)

// Sandbox plans against a copy of what is held elsewhere, such as in another
// registry or a commit. It has no store, its ids mean nothing outside it, and it
// is for one goroutine.
type Sandbox struct {
	state  *Snapshot
	parser *parser
	memo   schema.ImportMemo
}

// NewSandbox returns an empty one.
func NewSandbox(settings Settings) *Sandbox {
	return &Sandbox{state: emptySnapshot(&settings), parser: newParser(settings)}
}

// Hold adds a version with no check. What it refers to must be held already.
func (b *Sandbox) Hold(ctx context.Context, name Name, number int, content Content) error {
	content, err := content.tidy()
	if err != nil {
		return err
	}
	work := &workbench{ctx: ctx, parser: b.parser, memo: &b.memo}
	sub, err := work.submit(b.state, name, content, false, schema.Stored)
	if err != nil {
		return err
	}
	return b.state.takeVersion(sub, number, work)
}

// HoldUnread adds a subject's first version without parsing it, for others to refer to.
func (b *Sandbox) HoldUnread(ctx context.Context, name Name, content Content) error {
	work := &workbench{ctx: ctx, parser: b.parser}
	sub, err := work.submit(b.state, name, content, false, schema.Stored)
	if err != nil {
		return err
	}
	text := digestOf(content.Text)
	stored, changes := b.state.addSchema(sub, b.state.counters.lastID+1, fingerprints{text, text}, work)
	_, changes, err = b.state.addVersion(sub, stored, 1, Registration{}, work, changes)
	b.state.take(changes)
	return err
}

// Retire soft-deletes a subject, whatever refers to it.
func (b *Sandbox) Retire(name Name) { b.state.take(b.state.subject(name).softDeletes()) }

// Configure sets the config and, unless it is empty, the mode of a subject.
func (b *Sandbox) Configure(name Name, config Config, mode Mode) {
	b.state.take([]change{setConfig{name, &config}, scopedMode{name, mode}})
}

// Plan decides an application as [Registry.Apply] does, and changes nothing.
func (b *Sandbox) Plan(ctx context.Context, request Application) (Plan, error) {
	p := &planner{request: request, forking: new(sync.Mutex)}
	plan, _, err := p.decide(b.state, &workbench{ctx: ctx, parser: b.parser})
	return plan, err
}
