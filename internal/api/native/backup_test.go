package native_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
)

const stall = 500 * time.Millisecond

// impatient is a server whose deadline for a whole request is shorter than a stall.
type impatient struct {
	*httptest.Server
	registry *registry.Registry
	// ended gets a value whenever a request has.
	ended chan struct{}
}

func startImpatient(t *testing.T, held ...store.Change) impatient {
	log := slog.New(slog.DiscardHandler)
	data := got(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "stempel.db")))(t)
	got(data.Commit(t.Context(), store.Head{}, held))(t)
	s := impatient{registry: got(registry.Open(t.Context(), data, registry.DefaultSettings(), log))(t), ended: make(chan struct{}, 16)}
	api := native.New(exchange.NewHost(s.registry, 1<<20, log), native.Options{Stall: stall}).Before(nil)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() { s.ended <- struct{}{} }()
		api.ServeHTTP(w, r)
	}))
	s.Config.ReadTimeout = stall / 2
	s.Start()
	t.Cleanup(func() {
		s.Close()
		s.registry.Close()
		_ = data.Close()
	})
	return s
}

func (s impatient) begin(t *testing.T, request string, length int) net.Conn {
	conn := got(new(net.Dialer).DialContext(t.Context(), "tcp", s.Listener.Addr().String()))(t)
	t.Cleanup(func() { _ = conn.Close() })
	got(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: registry\r\nConnection: close\r\nContent-Length: %d\r\n\r\n", request, length))(t)
	return conn
}

func format1Backup(t *testing.T) []byte {
	return got(os.ReadFile("../../backup/testdata/format1/registry.backup"))(t)
}

func TestBackupAndRestoreAreAsDescribed(t *testing.T) {
	d, file := startDescribed(t), format1Backup(t)
	for _, c := range []struct {
		file   []byte
		status int
	}{{file[:100], http.StatusUnprocessableEntity}, {file, http.StatusOK}, {file, http.StatusConflict}} {
		request := got(http.NewRequestWithContext(t.Context(), http.MethodPost, d.URL+"/stempel/v1/restore", bytes.NewReader(c.file)))(t)
		request.Header.Set("Content-Type", "application/octet-stream")
		response := got(http.DefaultClient.Do(request))(t)
		answer := got(io.ReadAll(response.Body))(t)
		request.Body = got(request.GetBody())(t)
		if err := errors.Join(d.validate(request, response, answer), response.Body.Close()); err != nil || response.StatusCode != c.status {
			t.Errorf("%s: %v", answer, err)
		}
	}
	if err := d.Backup(t.Context(), func(content io.Reader, size int64) error {
		// It has gained the audit entry of the restore.
		if read := got(io.Copy(io.Discard, content))(t); size != read || size <= int64(len(file)) {
			t.Errorf("the size is %d, of which %d came; restored were %d", size, read, len(file))
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
}

func TestASlowUploadIsTakenAndAStalledOneDropped(t *testing.T) {
	s, file := startImpatient(t), format1Backup(t)
	stalled := s.begin(t, "POST /stempel/v1/restore", len(file))
	got(stalled.Write(file[:100]))(t)
	slow := s.begin(t, "POST /stempel/v1/restore", len(file))
	const pieces = 15
	for i := range pieces {
		time.Sleep(stall / 10)
		got(slow.Write(file[i*len(file)/pieces : (i+1)*len(file)/pieces]))(t)
	}
	for conn, want := range map[net.Conn]string{stalled: "the upload stalled", slow: `"versions":10`} {
		if answer := got(io.ReadAll(conn))(t); !strings.Contains(string(answer), want) {
			t.Errorf("want %s, got %s", want, answer)
		}
	}
}

func TestAStalledDownloadHoldsUpNoWriteAndIsDropped(t *testing.T) {
	const pastSocketBuffers = 16 << 20
	s := startImpatient(t, store.Change{Key: "x", Value: make([]byte, pastSocketBuffers)})
	conn := s.begin(t, "GET /stempel/v1/backup", 0)
	got(conn.Read(make([]byte, 1)))(t)
	if err := s.registry.SetMode(t.Context(), registry.ParseName("s"), registry.ReadOnly, false); err != nil {
		t.Error(err)
	}
	select {
	case <-s.ended:
	case <-time.After(20 * stall):
		t.Fatal("the peer was not dropped")
	}
	if sent, _ := io.Copy(io.Discard, conn); sent >= pastSocketBuffers {
		t.Errorf("all %d bytes were sent", sent)
	}
}

func TestTransfersAreLimitedInNumber(t *testing.T) {
	s := startImpatient(t)
	var conns []net.Conn
	for range 5 {
		conns = append(conns, s.begin(t, "POST /stempel/v1/restore", 1<<20))
	}
	var answers []byte
	for _, conn := range conns {
		answer, _ := io.ReadAll(conn)
		answers = append(answers, answer...)
	}
	if refused := bytes.Count(answers, []byte("429 Too Many")); refused != 1 {
		t.Errorf("%d were refused: %s", refused, answers)
	}
	if answer := got(io.ReadAll(s.begin(t, "GET /stempel/v1/backup", 0)))(t); !bytes.Contains(answer, []byte("200 OK")) {
		t.Errorf("afterwards: %s", answer)
	}
}
