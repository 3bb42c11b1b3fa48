//go:build linux

package faulttest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func startThree(t *testing.T, program, store string) []*node {
	return []*node{startNode(t, program, store), startNode(t, program, store), startNode(t, program, store)}
}

func TestThreeNodesAreLinearizable(t *testing.T) {
	cluster := postgrestest.New(t)
	link := startProxy(t, cluster.URL(t))
	nodes := startThree(t, stempel, link.URL)
	random := rand.New(rand.NewPCG(seed(t), 0))
	upTo := func(most time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(most)))) }
	h, stop := race(nodes, seed(t))
	defer stop()

	awaitWrites := func() {
		for _, n := range nodes {
			eventually(t, "each node takes a write", func() bool { return n.setLevel("probe", "FULL").ok() })
		}
	}
	outage := func(end func(testing.TB)) {
		from := h.now()
		end(t)
		upTo(300 * time.Millisecond)
		cluster.Start(t)
		awaitWrites()
		h.outages = append(h.outages, period{from, h.now()})
	}
	faults := []func(*node){
		func(n *node) { n.kill(); upTo(200 * time.Millisecond); n.start() },
		func(n *node) { n.signal(syscall.SIGSTOP); upTo(time.Second); n.signal(syscall.SIGCONT) },
		func(*node) { outage(cluster.Stop) },
		func(*node) { outage(cluster.Crash) },
		func(*node) { link.cut(t, midRequest) },
		func(*node) { link.cut(t, lateRequest) },
		func(*node) { link.cut(t, lostAnswer) },
	}
	rounds := 0
	for length := time.Duration(setting(t, "STEMPEL_FAULT_SECONDS", 6)) * time.Second; h.now() < length || rounds < 2; rounds++ {
		for _, i := range random.Perm(len(faults)) {
			upTo(500 * time.Millisecond)
			faults[i](pick(random, nodes...))
		}
	}
	stop()
	awaitWrites()
	h.readBack(t)

	t.Logf("each of %d faults struck %d times", len(faults), rounds)
	h.requireProgress(t, 5*rounds)
	if illegal := h.illegal(t); len(illegal) > 0 {
		t.Errorf("%d histories are not linearizable (outages: %v), such as:\n%s", len(illegal), h.outages, illegal[0])
	}
	if reused := h.reusedIDs(); len(reused) > 0 {
		t.Errorf("these ids were given to two schemas: %v", reused)
	}
}

func TestPorcupineFindsAMissingRevisionCheck(t *testing.T) {
	store := postgrestest.URL(t)
	nodes := startThree(t, buildWithoutRevisionCheck(t), store)
	h, stop := race(nodes, seed(t))
	defer stop()
	eventually(t, "the clients have raced on 20 subjects", func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.subject >= 20
	})
	stop()
	illegal := h.illegal(t)
	t.Logf("%d of %d histories are not linearizable, and %d answers held a reused id", len(illegal), h.subject+1, len(h.reusedIDs()))
	if len(illegal) == 0 {
		t.Error("all histories passed")
	}
}

const uncheckedStore = `package server

import (
	"context"
	"errors"

	"github.com/stempel-registry/stempel/internal/store"
)

// unchecked commits on top of whatever head the store has.
type unchecked struct{ store.Store }

func (u unchecked) Commit(ctx context.Context, head store.Head, changes []store.Change) (store.Head, error) {
	for {
		next, err := u.Store.Commit(ctx, head, changes)
		if !errors.Is(err, store.ErrStale) {
			return next, err
		}
		if head, err = u.Head(ctx); err != nil {
			return head, err
		}
	}
}
`

// buildWithoutRevisionCheck lays the fault over the source, so that the product has no switch for it.
func buildWithoutRevisionCheck(t *testing.T) (program string) {
	folder := t.TempDir()
	write := func(name string, content []byte) string {
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	source, err := os.ReadFile("../server/server.go")
	must(t, err)
	opening := regexp.MustCompile(`(registry\.Open\(\w+, )(\w+)`)
	if !opening.Match(source) {
		t.Fatal("server.go no longer opens the registry")
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{
		"../server/server.go":    write("server.go", opening.ReplaceAll(source, []byte("${1}unchecked{$2}"))),
		"../server/unchecked.go": write("unchecked.go", []byte(uncheckedStore)),
	}})
	must(t, err)
	program = filepath.Join(folder, "stempel")
	must(t, build(program, "-overlay", write("overlay.json", overlay)))
	return program
}
