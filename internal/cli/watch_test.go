package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestUndeleteRefusesAndIsForced(t *testing.T) {
	enter(t, files{"v1.avsc": `"int"`, "v2.avsc": `"string"`})
	stempel := against(t, servertest.Start(t).URL)
	stempel("register", "orders-value", "v1.avsc").expect(t, exitFine)
	stempel("delete", "orders-value", "1").expect(t, exitFine)
	stempel("register", "orders-value", "v2.avsc").expect(t, exitFine)
	stempel("undelete", "orders-value", "1", "--format", "json").expect(t, exitIncompatible, `"witness"`)
	stempel("undelete", "orders-value", "latest").expect(t, exitCouldNotRun, "give its number")
	stempel("undelete", "orders-value", "1", "--force", "--format", "json").expect(t, exitFine, `"uuid"`)
}

func TestWatchMissesNothingInAnOutage(t *testing.T) {
	store := servertest.On(filepath.Join(t.TempDir(), "stempel.db"))
	registry := servertest.Start(t, store)
	register := func(on *servertest.Server, subject string) {
		on.Send("POST", "/subjects/"+subject+"/versions", `{"schema": "\"int\""}`)
	}
	register(registry, "before")

	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	output, terminal := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- Run(ctx, []string{"watch", "--url", registry.URL}, Environment{Stdout: terminal, Stderr: terminal, Getenv: func(string) string { return "" }})
		terminal.Close()
	}()
	defer output.Close()
	lines := bufio.NewScanner(output)
	next := func(want string) {
		t.Helper()
		if lines.Scan(); !strings.Contains(lines.Text(), want) {
			t.Fatalf("printed %q, want %q", lines.Text(), want)
		}
	}
	next("Watching")
	register(registry, "first%E2%80%AE")
	next(`version.registered  first\u202e  version 1, id 1`)

	registry.Stop()
	elsewhere := servertest.Start(t, store)
	register(elsewhere, "unseen")
	elsewhere.Stop()
	next("Trying again")
	servertest.Start(t, store, func(c *server.Config) { c.Listen = strings.TrimPrefix(registry.URL, "http://") })
	next("is back")
	next("version.registered  unseen")

	interrupt()
	next("Go on with --since ")
	if got := <-status; got != exitFine {
		t.Errorf("status %d", got)
	}
}

func TestWatchOnce(t *testing.T) {
	registry := servertest.Start(t)
	stempel := against(t, registry.URL)
	registry.Send("PUT", "/config/a%E2%80%AE", `{"compatibility": "FULL"}`)
	listed := stempel("watch", "--since", "0", "--once", "--format", "json")
	listed.prints(t, `{"type":"config.set","subject":"a\u202e","config":{"compatibilityLevel":"FULL"}}`+"\n")

	registry.Send("PUT", "/mode", `{"mode": "READONLY"}`)
	since := strings.Fields(listed.stderr)[4]
	stempel("watch", "--since", since, "--once").prints(t, "4  mode.set            :.:  READONLY\n")
	stempel("watch", "--since", "99").expect(t, exitCouldNotRun, "41002", "--since 0")
	stempel("watch", "--since", "soon").expect(t, exitCouldNotRun, "since must be")
	stempel("watch", "--since", "").expect(t, exitCouldNotRun, "--since")

	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	against(t, other.URL)("watch").expect(t, exitCouldNotRun, "needs a Stempel registry")
}
