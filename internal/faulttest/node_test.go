//go:build linux

package faulttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	// The test cache must know that a change to the program outdates a result.
	_ "github.com/stempel-registry/stempel/internal/cli"
)

// stempel is the path of the built program.
var stempel string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "stempel-faults")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	stempel = filepath.Join(folder, "stempel")
	if err := build(stempel); err != nil {
		panic(err)
	}
	m.Run()
}

func build(path string, flags ...string) error {
	command := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags...), "../../cmd/stempel")...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setting reads a number from the environment.
func setting(t *testing.T, name string, usual int) int {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	must(t, err)
	return number
}

func seed(t *testing.T) uint64 { return uint64(setting(t, "STEMPEL_FAULT_SEED", 1)) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// node is a registry's process, which takes a new port at each start.
type node struct {
	t              *testing.T
	program, store string
	process        *exec.Cmd
	url            atomic.Pointer[string]
}

var servingAt = regexp.MustCompile(`msg=serving url=(\S+) `)

func startNode(t *testing.T, program, store string) *node {
	n := &node{t: t, program: program, store: store}
	t.Cleanup(n.kill)
	n.start()
	return n
}

func (n *node) start() {
	log, err := os.CreateTemp(n.t.TempDir(), "log")
	must(n.t, err)
	defer log.Close()
	n.process = exec.Command(n.program, "serve", "--listen", "127.0.0.1:0", "--store", n.store)
	n.process.Stderr = log
	// A test that times out runs no cleanup.
	n.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(n.t, n.process.Start())
	var said []byte
	defer func() {
		if !servingAt.Match(said) {
			n.t.Logf("the node said: %s", said)
		}
	}()
	eventually(n.t, "the node serves", func() bool {
		said, _ = os.ReadFile(log.Name())
		return servingAt.Match(said)
	})
	n.url.Store(new(string(servingAt.FindSubmatch(said)[1])))
}

func (n *node) signal(signal syscall.Signal) { must(n.t, n.process.Process.Signal(signal)) }

// kill is kill -9. A node that had already ended fails the test.
func (n *node) kill() {
	if n.process == nil || n.process.Process == nil {
		return
	}
	n.url.Store(nil)
	_ = n.process.Process.Kill()
	_ = n.process.Wait()
	if state := n.process.ProcessState; state.Exited() {
		n.t.Errorf("a node ended by itself: %v", state)
	}
	n.process = nil
}
