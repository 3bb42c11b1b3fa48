package browser

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// patience is how long a page may take to show something, on a busy machine.
const patience = 15 * time.Second

// tab is one visitor's window, with cookies of its own. Its test fails on
// anything in the console, and on a request to anyone but the site.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site *site
	// byKeyboard has it reach and work every control with keys alone.
	byKeyboard bool
	// loaded gets each page's response once the page is whole.
	loaded chan *network.Response

	mutex      sync.Mutex
	complaints []string
	documents  map[network.RequestID]bool
	loading    *network.Response
}

func (s *site) newTab(t *testing.T) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(needChromium(t), chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx, site: s, loaded: make(chan *network.Response, 16), documents: map[network.RequestID]bool{}}
	t.Cleanup(func() {
		closeTab()
		for _, complaint := range b.takeComplaints() {
			t.Error(complaint)
		}
	})
	peertest.Check(t, chromedp.Listen(ctx, b.watch))
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.setScreen(wideLight)
	return b
}

func (b *tab) watch(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	complain := func(format string, values ...any) {
		b.complaints = append(b.complaints, fmt.Sprintf(format, values...))
	}
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.documents[e.RequestID] = e.Type == network.ResourceTypeDocument
		if !strings.HasPrefix(e.Request.URL, b.site.url+"/") && !strings.HasPrefix(e.Request.URL, "data:") {
			complain("a request to %s from %s", e.Request.URL, e.DocumentURL)
		}
	case *network.EventResponseReceived:
		if e.Type == network.ResourceTypeDocument {
			b.loading = e.Response
		}
	case *page.EventLoadEventFired:
		if b.loading != nil {
			b.loaded <- b.loading
			b.loading = nil
		}
	case *log.EventEntryAdded:
		// Chromium logs a page's own status too, which the tests check themselves.
		isStatus := e.Entry.Source == "network" && b.documents[e.Entry.NetworkRequestID]
		if !isStatus && (e.Entry.Level == "error" || e.Entry.Level == "warning") {
			complain("the console has: %s (%s)", e.Entry.Text, e.Entry.URL)
		}
	case *runtime.EventExceptionThrown:
		complain("a script failed: %v", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		complain("a script called console.%s", e.Type)
	}
}

func (b *tab) takeComplaints() (complaints []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	complaints, b.complaints = b.complaints, nil
	return complaints
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	peertest.Check(b.t, err)
	return result
}

func call[P, R any](b *tab, command cdp.Command[P, R], parameters P) R {
	b.t.Helper()
	return run(b, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, parameters)
	})
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// load does something that leads to another page, and waits until that is whole.
func (b *tab) load(step func()) *network.Response {
	b.t.Helper()
	if len(b.loaded) > 0 {
		b.t.Fatalf("%s came unasked", (<-b.loaded).URL)
	}
	step()
	select {
	case response := <-b.loaded:
		return response
	case <-time.After(patience):
		b.t.Fatalf("no page came after %s:\n%s", b.location(), b.text())
		return nil
	}
}

func (b *tab) goTo(address string) *network.Response {
	b.t.Helper()
	return b.load(func() { call(b, page.Navigate, page.NavigateParams{URL: address}) })
}

func (b *tab) visit(path string, status int64) *network.Response {
	b.t.Helper()
	response := b.goTo(b.site.url + path)
	if response.Status != status {
		b.t.Fatalf("%s has the status %d, want %d:\n%s", path, response.Status, status, b.text())
	}
	return response
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.visit(path, http.StatusOK)
}

func (b *tab) location() string { return run(b, chromedp.Location()) }

// text is what a visitor can read on the page.
func (b *tab) text() string { return evaluate[string](b, "document.body.innerText") }

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *tab) see(phrases ...string) {
	b.t.Helper()
	for _, phrase := range phrases {
		if !eventually(func() bool { return strings.Contains(b.text(), phrase) }) {
			b.t.Fatalf("%s does not show %q:\n%s", b.location(), phrase, b.text())
		}
	}
}

func (b *tab) seeNo(phrase string) {
	b.t.Helper()
	if !eventually(func() bool { return !strings.Contains(b.text(), phrase) }) {
		b.t.Fatalf("%s shows %q:\n%s", b.location(), phrase, b.text())
	}
}
