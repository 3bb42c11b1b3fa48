//go:build linux

package faulttest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func TestKillOnSQLite(t *testing.T) { testKills(t, filepath.Join(t.TempDir(), "stempel.db")) }

func TestKillOnPostgreSQL(t *testing.T) { testKills(t, postgrestest.URL(t)) }

// fate is what the acknowledged writes say of a subject with one version.
type fate int

const (
	live fate = iota
	softDeleted
	gone
)

// promise is a subject whose registration was acknowledged. A delete that got no
// answer leaves two fates possible.
type promise struct {
	id          int
	least, most fate
}

// ledger holds all that the registry has acknowledged or shown.
type ledger struct {
	t        *testing.T
	mu       sync.Mutex
	promises map[string]promise
	owners   map[int]string
	highest  int
	// floor is the highest id from before the last kill.
	floor  int
	writes int
}

func testKills(t *testing.T, store string) {
	random := rand.New(rand.NewPCG(seed(t), 0))
	book := &ledger{t: t, promises: map[string]promise{}, owners: map[int]string{}}
	n := startNode(t, stempel, store)
	rounds := setting(t, "STEMPEL_FAULT_ROUNDS", 6)
	for round := range rounds {
		// In every other round the last ids are deleted for good, and the writes
		// that the kill interrupts take no new one.
		deletesHighest := round%2 == 1
		if !book.live(n, fmt.Sprintf("r%d_first", round), fate(round%2)*gone) {
			t.Fatalf("round %d: a write failed before the kill", round)
		}
		var writers sync.WaitGroup
		for writer := range 8 {
			writers.Go(func() {
				for i := 0; ; i++ {
					subject := fmt.Sprintf("r%d_w%d_%d", round, writer, i)
					if deletesHighest && !n.setLevel(fmt.Sprint("busy", writer), "FULL").ok() || !deletesHighest && !book.live(n, subject, fate(i%3)) {
						return
					}
				}
			})
		}
		time.Sleep(time.Duration(random.Int64N(int64(80 * time.Millisecond))))
		n.kill()
		writers.Wait()
		n.start()
		if book.audit(n); t.Failed() {
			t.Fatalf("in round %d", round)
		}
	}
	if !book.live(n, "last", live) {
		t.Error("a write failed after the last kill")
	}
	t.Logf("%d kills, %d acknowledged registrations and deletes, %d ids", rounds, book.writes, len(book.owners))
}

// live takes a new subject as far as a fate, and reports whether it got there.
func (l *ledger) live(n *node, subject string, end fate) bool {
	got := n.register(subject, record("int", subject))
	if !got.ok() {
		return l.interrupted(got)
	}
	l.mu.Lock()
	if got.ID <= l.floor {
		l.t.Errorf("%s got id %d, but %d was given before the kill", subject, got.ID, l.floor)
	}
	l.claim(got.ID, subject)
	l.mu.Unlock()
	held := promise{id: got.ID}
	l.note(subject, held)
	for _, query := range []string{"", "?permanent=true"}[:end] {
		held.most++
		if got = n.delete("/subjects/" + subject + query); got.ok() {
			held.least++
		}
		if l.note(subject, held); !got.ok() {
			return l.interrupted(got)
		}
	}
	return true
}

func (l *ledger) interrupted(got answer) bool {
	if got.status != noReply && got.status != notSent {
		l.t.Errorf("a write was refused: %v", got)
	}
	return false
}

func (l *ledger) note(subject string, held promise) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.promises[subject] = held
	if held.least == held.most {
		l.writes++
	}
}

func (l *ledger) claim(id int, subject string) {
	if owner, taken := l.owners[id]; taken && owner != subject {
		l.t.Errorf("id %d was given to %s and to %s", id, owner, subject)
	}
	l.owners[id], l.highest = subject, max(l.highest, id)
}

// audit compares all that a node holds with the ledger.
func (l *ledger) audit(n *node) {
	var versions []struct {
		Subject string `json:"subject"`
		ID      int    `json:"id"`
		Schema  string `json:"schema"`
		Deleted bool   `json:"deleted"`
	}
	found := map[string]fate{}
	for {
		page := n.expect(http.StatusOK, n.get(fmt.Sprint("/schemas?deleted=true&limit=1000&offset=", len(found))))
		must(l.t, json.Unmarshal([]byte(page.body), &versions))
		if len(versions) == 0 {
			break
		}
		for _, v := range versions {
			l.claim(v.ID, v.Subject)
			if held, promised := l.promises[v.Subject]; v.Schema != record("int", v.Subject) || promised && held.id != v.ID {
				l.t.Fatalf("%s was given id %d, and holds %+v", v.Subject, held.id, v)
			}
			if found[v.Subject] = live; v.Deleted {
				found[v.Subject] = softDeleted
			}
		}
	}
	for subject, held := range l.promises {
		is, present := found[subject]
		if !present {
			is = gone
		}
		if is < held.least || is > held.most {
			l.t.Errorf("%s has fate %d, but was promised %+v", subject, is, held)
		}
	}
	l.floor = l.highest
}
