package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func serving(t *testing.T, handler http.HandlerFunc) string {
	peer := httptest.NewServer(handler)
	t.Cleanup(peer.Close)
	return peer.URL
}

func TestBackupReplacesAnEarlierOneThroughALink(t *testing.T) {
	earlier, stempel := contentOf(t, format1Backup), against(t, servertest.Start(t).URL)
	enter(t, files{"earlier": earlier})
	must(t, os.Symlink("earlier", "latest"))
	stempel("backup", "latest").expect(t, exitFine)
	if records := recordsIn(t, contentOf(t, "earlier")); records != "" {
		t.Errorf("the file holds %s", records)
	}
	if info, err := os.Stat("earlier"); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

// A restore refuses a version without its schema, and an id past the counter.
func TestABackupAmidWritesIsOneMoment(t *testing.T) {
	s := servertest.Start(t)
	var writer sync.WaitGroup
	var acknowledged atomic.Int64
	var enough atomic.Bool
	writer.Go(func() {
		for ; !enough.Load(); acknowledged.Add(1) {
			n := strconv.FormatInt(acknowledged.Load(), 10)
			s.Send(http.MethodPost, "/subjects/s"+n+"/versions", `{"schema": "{\"type\": \"fixed\", \"size\": 1, \"name\": \"F`+n+`\"}"}`)
		}
	})
	defer writer.Wait()
	defer enough.Store(true)
	for range 5 {
		target := servertest.Start(t)
		before := acknowledged.Load()
		restoreInto(t, target.URL, backupOf(t, s)).expect(t, exitFine)
		if _, subjects := target.Send(http.MethodGet, "/subjects", ""); int64(strings.Count(subjects, "s")) < before {
			t.Errorf("%d were acknowledged, and the backup has %s", before, subjects)
		}
	}
}

func TestBackupReplacesNothingElse(t *testing.T) {
	data, stempel := contentOf(t, format1Store), against(t, servertest.Start(t).URL)
	enter(t, files{"stempel.db": data})
	stempel("backup", "stempel.db").expect(t, exitCouldNotRun, "is not a backup")
	stempel("backup", ".").expect(t, exitCouldNotRun, "not a regular file")
	stempel("backup", "missing/file").expect(t, exitCouldNotRun, "cannot write missing/file")
	if contentOf(t, "stempel.db") != data {
		t.Error("the store was replaced")
	}
}

func TestAFailedBackupLeavesTheEarlierFile(t *testing.T) {
	whole := contentOf(t, format1Backup)
	half := whole[:len(whole)/2]
	for cause, handler := range map[string]http.HandlerFunc{
		"broke off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(whole)))
			_, _ = io.WriteString(w, half)
		},
		"stalled": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, half)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"cut short": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, half) },
		"checksum": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, strings.Replace(whole, "sales", "tales", 1))
		},
		"not a Stempel backup": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
		"404":                  http.NotFound,
	} {
		path := filepath.Join(t.TempDir(), "registry.backup")
		must(t, os.WriteFile(path, []byte(whole), 0o600))
		against(t, serving(t, handler))("backup", path, "--timeout=300ms").expect(t, exitCouldNotRun, cause)
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 || contentOf(t, path) != whole {
			t.Errorf("%s: the earlier file is not all that is left: %v", cause, left)
		}
	}
}

func TestABackupMayOutlastTheTimeout(t *testing.T) {
	whole := contentOf(t, format1Backup)
	slow := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		const pieces = 15
		for i := range pieces {
			time.Sleep(50 * time.Millisecond)
			_, _ = io.WriteString(w, whole[i*len(whole)/pieces:(i+1)*len(whole)/pieces])
			w.(http.Flusher).Flush()
		}
	})
	against(t, slow)("backup", "-", "--timeout=500ms").prints(t, whole)
}
