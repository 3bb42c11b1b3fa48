package browser

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

type screen struct {
	size, scheme  string
	width, height int64
}

var (
	wideLight   = screen{"wide", "light", 1280, 900}
	wideDark    = screen{"wide", "dark", 1280, 900}
	narrowLight = screen{"narrow", "light", 375, 812}
	narrowDark  = screen{"narrow", "dark", 375, 812}
)

func (b *tab) setScreen(s screen) {
	b.t.Helper()
	run(b, chromedp.EmulateViewport(s.width, s.height))
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: s.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
}

// overflow names the first elements that make the page scroll sideways.
func (b *tab) overflow() []string {
	b.t.Helper()
	return evaluate[[]string](b, `(() => {
		const {scrollWidth, clientWidth} = document.documentElement;
		if (scrollWidth <= clientWidth) return [];
		const spills = e => e.getBoundingClientRect().right > clientWidth || e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX === "visible";
		const search = e => {
			const inner = getComputedStyle(e).overflowX === "visible" ? [...e.children].filter(spills).flatMap(search) : [];
			return inner.length ? inner : [e.outerHTML.slice(0, 100)];
		};
		return [scrollWidth + "px", ...search(document.body).slice(0, 3)];
	})()`)
}

var axeSource = sync.OnceValues(func() ([]byte, error) {
	return os.ReadFile(filepath.Join(os.Getenv("INTEROP_CACHE"), "node", "node_modules", "axe-core", "axe.min.js"))
})

// seriousFaults is what axe-core rates as serious or critical.
func (b *tab) seriousFaults() []string {
	b.t.Helper()
	if !evaluate[bool](b, `"axe" in window`) {
		source, err := axeSource()
		peertest.Check(b.t, err)
		evaluate[bool](b, string(source)+";true")
	}
	return evaluate[[]string](b, `axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
		.filter(v => v.impact === "serious" || v.impact === "critical")
		.map(v => v.id + " at " + v.nodes.length + ", first " + v.nodes[0].html.slice(0, 200) + ": " + v.nodes[0].failureSummary))`)
}

// photograph saves the whole page as each screen shows it, if there is a folder for that.
func (b *tab) photograph(name string) {
	b.t.Helper()
	folder := os.Getenv("INTEROP_SCREENSHOTS")
	if folder == "" {
		return
	}
	peertest.Check(b.t, os.MkdirAll(folder, 0o750))
	for _, s := range []screen{narrowDark, narrowLight, wideDark, wideLight} {
		b.setScreen(s)
		peertest.Check(b.t, os.WriteFile(filepath.Join(folder, name+"-"+s.size+"-"+s.scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o600))
	}
}
