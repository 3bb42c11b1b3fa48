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

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// smallDisk mounts a file system that the test can fill to the last byte.
func smallDisk(t *testing.T) (folder string, fill, free func()) {
	// PostgreSQL's user could not enter the test's own temporary folder.
	folder, err := os.MkdirTemp("", "stempel-disk")
	must(t, err)
	t.Cleanup(func() { must(t, os.Remove(folder)) })
	if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "size=8m"); err != nil {
		t.Skipf("TestFileSizeLimit stands in, since no disk can be mounted: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(folder, unix.MNT_DETACH)) })
	ballast := filepath.Join(folder, "ballast")
	return folder, func() {
		if err := os.WriteFile(ballast, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk is not full: %v", err)
		}
	}, func() { must(t, os.Remove(ballast)) }
}

func TestFullDiskOnSQLite(t *testing.T) {
	folder, fill, free := smallDisk(t)
	testNoRoom(t, startNode(t, stempel, filepath.Join(folder, "stempel.db")), fill, free)
}

// The tables are on the full disk. With its WAL there PostgreSQL would stop, which is an outage.
func TestFullDiskOnPostgreSQL(t *testing.T) {
	folder, fill, free := smallDisk(t)
	cluster := postgrestest.New(t)
	store := cluster.URL(t)
	for _, statement := range []string{
		// The server makes the folder, since it must own it.
		`COPY (SELECT WHERE false) TO PROGRAM 'mkdir ` + folder + `/tables'`,
		`CREATE TABLESPACE small LOCATION '` + folder + `/tables'`,
		`GRANT CREATE ON TABLESPACE small TO PUBLIC`,
		`ALTER DATABASE postgres SET default_tablespace = small`,
	} {
		postgrestest.Exec(t, cluster.AdminURL(), statement)
	}
	testNoRoom(t, startNode(t, stempel, store), fill, free)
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
	n.expect(http.StatusOK, n.get("/health/ready?strict=true"))

	free()
	ids[refused] = n.expect(http.StatusOK, n.register(refused, schemaOf(refused))).ID
	holdsAll()
	n.kill()
	n.start()
	holdsAll()
}
