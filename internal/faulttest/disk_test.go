//go:build linux

package faulttest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFullDisk(t *testing.T) {
	folder := t.TempDir()
	if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "size=8m"); err != nil {
		t.Skipf("only TestFileSizeLimit runs, since no small disk can be mounted: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(folder, 0)) })
	ballast := filepath.Join(folder, "ballast")
	testNoRoom(t, startNode(t, stempel, filepath.Join(folder, "stempel.db")), func() {
		if err := os.WriteFile(ballast, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk is not full: %v", err)
		}
	}, func() { must(t, os.Remove(ballast)) })
}

func TestFileSizeLimit(t *testing.T) {
	n := startNode(t, stempel, filepath.Join(t.TempDir(), "stempel.db"))
	limit := func(size uint64) func() {
		return func() {
			must(t, unix.Prlimit(n.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
		}
	}
	testNoRoom(t, n, limit(256<<10), limit(unix.RLIM_INFINITY))
}

func testNoRoom(t *testing.T, n *node, fill, free func()) {
	schemaOf := func(subject string) string { return record("int", subject+strings.Repeat("x", 4000)) }
	ids := map[string]int{"before": n.expect(http.StatusOK, n.register("before", schemaOf("before"))).ID}
	holdsAll := func() {
		t.Helper()
		for subject, id := range ids {
			for _, got := range []answer{n.get(fmt.Sprint("/schemas/ids/", id)), n.get("/subjects/" + subject + "/versions/latest")} {
				if got.Schema != schemaOf(subject) {
					t.Fatalf("%s: %v", subject, got)
				}
			}
			if got := n.register(subject, schemaOf(subject)); got.ID != id {
				t.Fatalf("registering %s again: %v, want id %d", subject, got, id)
			}
		}
	}

	fill()
	var refused string
	for i := 0; refused == ""; i++ {
		if i == 5000 {
			t.Fatal("no write failed")
		}
		subject := fmt.Sprint("s", i)
		if got := n.register(subject, schemaOf(subject)); got.ok() {
			ids[subject] = got.ID
		} else {
			t.Logf("write %d: %v", i, n.expect(http.StatusServiceUnavailable, got))
			refused = subject
		}
	}
	holdsAll()
	n.expect(http.StatusNotFound, n.get("/subjects/"+refused+"/versions"))
	n.expect(http.StatusOK, n.get("/health/live"))
	n.expect(http.StatusOK, n.get("/health/ready"))

	free()
	ids[refused] = n.expect(http.StatusOK, n.register(refused, schemaOf(refused))).ID
	holdsAll()
	n.kill()
	n.start()
	holdsAll()
}
