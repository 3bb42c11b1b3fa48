package browser

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

var stopChromium = func() {}

func TestMain(m *testing.M) {
	defer func() { stopChromium() }()
	m.Run()
}

// chromium starts the one browser that all tests share. chromedp turns its sandbox off for root alone.
var chromium = sync.OnceValues(func() (context.Context, error) {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		// These start processes for each window or page, which costs more than the pages do.
		chromedp.Flag("disable-features", "Translate,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI"),
		// Not even a page with a fault reaches another machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	})
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stop := chromedp.NewContext(allocator)
	stopChromium = func() {
		stop()
		release()
	}
	return browser, chromedp.Do(browser)
})

func needChromium(t *testing.T) context.Context {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	browser, err := chromium()
	peertest.Check(t, err)
	return browser
}
