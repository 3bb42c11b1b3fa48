package cli

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func TestABadFileChangesNothing(t *testing.T) {
	s := servertest.Start(t, func(config *server.Config) { config.MaxRequestBytes = 1000 })
	whole := contentOf(t, format1Backup)
	for cause, file := range map[string]string{
		"is empty":             "",
		"cut short":            whole[:len(whole)-1],
		"checksum":             strings.Replace(whole, "sales", "tales", 1),
		"not a Stempel backup": contentOf(t, format1Store) + strings.Repeat("\x00", 20<<20),
		"use a newer Stempel":  strings.Replace(whole, "\n\x00\x00\x00\x01", "\n\x00\x00\x00\x02", 1),
	} {
		restoreInto(t, s.URL, file).expect(t, exitCouldNotRun, "Nothing was restored", cause)
	}
	if said := against(t, s.URL)("backup", "-").stderr; !strings.Contains(said, "revision 0: 0 records") {
		t.Error(said)
	}
	// The file is past the request limit.
	restoreInto(t, s.URL, whole).expect(t, exitFine)
}

func TestARestorePastItsLimitIsRefused(t *testing.T) {
	whole := contentOf(t, format1Backup)
	limited := func(size int) string {
		return servertest.Start(t, func(config *server.Config) { config.Registry.RestoreBytes = size }).URL
	}
	url := limited(len(whole) - 1)
	// A file's size is known ahead, and that of standard input is not.
	against(t, url)("restore", format1Backup).expect(t, exitCouldNotRun, "Nothing was restored", "max-restore-size")
	restoreInto(t, url, whole).expect(t, exitCouldNotRun, "Nothing was restored", "max-restore-size")
	against(t, limited(len(whole)))("restore", format1Backup).expect(t, exitFine)
}

func TestWhatCountsAsEmpty(t *testing.T) {
	const register, gone = `POST /subjects/s/versions {"schema":"\"long\""}`, "\nDELETE /subjects/s \nDELETE /subjects/s?permanent=true "
	imported := func(id, schema string) string {
		return `PUT /mode/s {"mode":"IMPORT"}` + "\n" + `POST /subjects/s/versions {"id":` + id + `,"schema":"\"` + schema + `\""}` + gone
	}
	for _, c := range []struct{ history, refusal, nextID string }{
		{history: register, refusal: "subjects"},
		{history: register + "\nDELETE /subjects/s ", refusal: "soft-deleted"},
		{history: `PUT /config {"compatibility":"NONE"}`, refusal: "config records: 1"},
		{history: `PUT /mode {"mode":"READONLY"}`, refusal: "mode records: 1"},
		{history: register + gone, refusal: "id 1 in context . belonged to another schema"},
		{history: imported("501", "long"), refusal: "id 501 in context . belonged to another schema"},
		{history: imported("501", "boolean"), nextID: "502"},
		{history: imported("400", "long"), nextID: "502"},
		{history: imported("900", "long"), nextID: "901"},
	} {
		s := servertest.Start(t)
		for line := range strings.SplitSeq(c.history, "\n") {
			parts := strings.SplitN(line, " ", 3)
			if status, answer := s.Send(parts[0], parts[1], parts[2]); status != http.StatusOK {
				t.Fatalf("%s: %s", line, answer)
			}
		}
		before := recordsIn(t, backupOf(t, s))
		got := restoreInto(t, s.URL, contentOf(t, format1Backup))
		if c.refusal != "" {
			got.expect(t, exitCouldNotRun, c.refusal)
			expectSameLines(t, recordsIn(t, backupOf(t, s)), before)
			continue
		}
		got.expect(t, exitFine)
		s.Restart()
		if _, answer := s.Send(http.MethodPost, "/subjects/new/versions", `{"schema":"\"bytes\""}`); !strings.Contains(answer, `"id":`+c.nextID) {
			t.Errorf("after %s the next schema gets %s", c.history, answer)
		}
	}
}

func TestOfRestoresThroughSeveralNodesOneWins(t *testing.T) {
	database, whole := servertest.On(postgrestest.URL(t)), contentOf(t, format1Backup)
	nodes := []*servertest.Server{servertest.Start(t, database), servertest.Start(t, database), servertest.Start(t, database)}
	var racers sync.WaitGroup
	var winners atomic.Int32
	for _, node := range nodes {
		racers.Go(func() {
			if got := restoreInto(t, node.URL, whole); got.status == exitFine {
				winners.Add(1)
			} else if !strings.Contains(got.stderr, "not empty") {
				t.Error(got.stderr)
			}
		})
	}
	if racers.Wait(); winners.Load() != 1 {
		t.Errorf("%d restores succeeded", winners.Load())
	}
	expectFormat1Data(t, nodes[0])
}

func TestRestoreTriesAnotherNodeOnlyWithTheWholeFile(t *testing.T) {
	s, whole := servertest.Start(t), contentOf(t, format1Backup)
	busy := serving(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, "busy", http.StatusTooManyRequests)
	})
	restoreInto(t, busy+","+s.URL, whole).expect(t, exitCouldNotRun, "busy")

	stopped, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, stopped.Close())
	restoreInto(t, "http://"+stopped.Addr().String()+","+s.URL, whole).expect(t, exitFine)
}

func TestRestoreGivesUpOnAStalledRegistry(t *testing.T) {
	done := make(chan struct{})
	defer close(done)
	stalled := serving(t, func(http.ResponseWriter, *http.Request) { <-done })
	restoreInto(t, stalled, strings.Repeat("x", 32<<20), "--timeout=200ms").expect(t, exitCouldNotRun, "stalled")
}
