package browser

import (
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// role is what a screen reader calls a control.
type role string

const (
	link       role = "link"
	button     role = "button"
	textbox    role = "textbox"
	searchbox  role = "searchbox"
	combobox   role = "combobox"
	spinbutton role = "spinbutton"
)

type control struct {
	name string
	node cdp.BackendNodeID
}

// controls lists what the browser offers a screen reader under a role.
func (b *tab) controls(r role) (found []control) {
	b.t.Helper()
	document := call(b, runtime.Evaluate, runtime.EvaluateParams{Expression: "document"}).Result
	for _, node := range call(b, accessibility.QueryAXTree, accessibility.QueryAXTreeParams{ObjectID: document.ObjectID, Role: string(r)}).Nodes {
		if !node.Ignored && node.Name != nil {
			c := control{node: node.BackendDOMNodeID}
			peertest.Check(b.t, json.Unmarshal(node.Name.Value, &c.name))
			found = append(found, c)
		}
	}
	return found
}

// lookUp gives the first control with that name, or else the first whose name starts so.
func (b *tab) lookUp(r role, name string) (best control, ok bool) {
	b.t.Helper()
	for _, c := range b.controls(r) {
		if strings.TrimSpace(c.name) == name {
			return c, true
		}
		if !ok && strings.HasPrefix(c.name, name) {
			best, ok = c, true
		}
	}
	return best, ok
}

func (b *tab) find(r role, name string) (c control) {
	b.t.Helper()
	if !eventually(func() (ok bool) { c, ok = b.lookUp(r, name); return ok }) {
		b.t.Fatalf("%s has no %s %q, only %v:\n%s", b.location(), r, name, b.controls(r), b.text())
	}
	return c
}

func (b *tab) lacks(r role, names ...string) {
	b.t.Helper()
	for _, name := range names {
		if c, ok := b.lookUp(r, name); ok {
			b.t.Errorf("%s has the %s %q", b.location(), r, c.name)
		}
	}
}

// ask runs a function's body with the control's element as "this".
func ask[T any](b *tab, c control, body string) (answer T) {
	b.t.Helper()
	element := call(b, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: c.node}).Object
	result := call(b, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: element.ObjectID, FunctionDeclaration: "function () {" + body + "}", ReturnByValue: new(true),
	})
	peertest.Check(b.t, json.Unmarshal(result.Result.Value, &answer))
	return answer
}

func (b *tab) tabTo(c control) {
	b.t.Helper()
	for presses := 0; !ask[bool](b, c, "return this === document.activeElement"); presses++ {
		if presses == 100 {
			b.t.Fatalf("%s: the Tab key does not reach %q", b.location(), c.name)
		}
		run(b, chromedp.KeyEvent(kb.Tab))
	}
	if !ask[bool](b, c, `return [this, this.parentElement].map(e => getComputedStyle(e)).some(s => s.outlineStyle !== "none" && s.outlineWidth !== "0px")`) {
		b.t.Errorf("%s: %q does not show that it has the focus", b.location(), c.name)
	}
}

func (b *tab) click(c control) {
	b.t.Helper()
	point := ask[struct{ X, Y float64 }](b, c, `
		this.scrollIntoView({block: "center", inline: "start", behavior: "instant"});
		const box = this.getClientRects()[0];
		return {x: box.x + Math.min(box.width / 2, 100), y: box.y + box.height / 2}`)
	run(b, chromedp.MouseClickXY(point.X, point.Y))
}

// press works a control that leaves the visitor on the page.
func (b *tab) press(r role, name string) {
	b.t.Helper()
	c := b.find(r, name)
	if !b.byKeyboard {
		b.click(c)
		return
	}
	b.tabTo(c)
	run(b, chromedp.KeyEvent(kb.Enter))
}

// follow works a control that leads to another page.
func (b *tab) follow(r role, name string) *network.Response {
	b.t.Helper()
	return b.load(func() {
		b.t.Helper()
		b.press(r, name)
	})
}

// fill pastes a text over what a field holds.
func (b *tab) fill(r role, label, text string) {
	b.t.Helper()
	if c := b.find(r, label); b.byKeyboard {
		b.tabTo(c)
	} else {
		b.click(c)
	}
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kb.KeyDown, Commands: []string{"selectAll"}})
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// choose picks from a list by typing the start of an option.
func (b *tab) choose(label, option string) {
	b.t.Helper()
	c := b.find(combobox, label)
	b.tabTo(c)
	run(b, chromedp.KeyEvent(option))
	if chosen := ask[string](b, c, "return this.selectedOptions[0].text"); !strings.HasPrefix(chosen, option) {
		b.t.Fatalf("%s: %s is %q, want %q", b.location(), label, chosen, option)
	}
}

func (b *tab) value(r role, label string) string {
	b.t.Helper()
	return ask[string](b, b.find(r, label), "return this.value")
}
