package sqlite

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/store"
)

const childVariable = "STEMPEL_TEST_CHILD_STORE"

func TestMain(m *testing.M) {
	if path := os.Getenv(childVariable); path != "" {
		fmt.Println(commitForever(context.Background(), path))
		return
	}
	m.Run()
}

// commitForever is the other process. It prints a line for each commit of two entries.
func commitForever(ctx context.Context, path string) error {
	s, err := Open(ctx, path)
	if err != nil {
		return err
	}
	for head := s.writer.head; ; {
		key := fmt.Sprint(head.Revision)
		if head, err = s.Commit(ctx, head, []store.Change{filler(key+"a", 3000), filler(key+"b", 3000)}); err != nil {
			return err
		}
		fmt.Println(head.Revision)
	}
}

func startChild(t *testing.T, path string) (lines *bufio.Scanner, kill func()) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	child := exec.Command(self)
	child.Env = append(os.Environ(), childVariable+"="+path)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	kill = func() {
		_ = child.Process.Kill() // it may have ended already
		_, _ = child.Process.Wait()
	}
	t.Cleanup(func() { kill(); _ = output.Close() })
	return bufio.NewScanner(output), kill
}

func TestSecondOpenIsRefused(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	names := []string{path}
	if runtime.GOOS != "windows" {
		symbolic, hard := newPath(t), newPath(t)
		must(t, os.Symlink(path, symbolic))
		must(t, os.Link(path, hard))
		names = append(names, symbolic, hard)
	}
	// The lock outlasts a reader's connection, and on Linux any other handle.
	s.reader.db.SetMaxIdleConns(0)
	count(t, s)
	if runtime.GOOS == "linux" {
		_, err := os.ReadFile(path)
		must(t, err)
	}
	for _, name := range names {
		wantRefusal(t, name, ErrInUse)
		lines, _ := startChild(t, name)
		if lines.Scan(); !strings.Contains(lines.Text(), name+": "+ErrInUse.Error()) {
			t.Errorf("another process on %s says %q", name, lines.Text())
		}
	}
	commit(t, s, filler("a", 1))
	must(t, s.Close())

	lines, _ := startChild(t, path)
	if lines.Scan(); lines.Text() != "3" {
		t.Errorf("after Close another process says %q, want revision 3", lines.Text())
	}
}

func TestKilledProcessLosesNothingAndFreesTheFile(t *testing.T) {
	path := newPath(t)
	for round := range 5 {
		lines, kill := startChild(t, path)
		for range 1 + 20*round {
			lines.Scan()
		}
		wantRefusal(t, path, ErrInUse)
		kill()
		last := lines.Text()
		for lines.Scan() {
			last = lines.Text()
		}
		var acknowledged int
		if _, err := fmt.Sscan(last, &acknowledged); err != nil {
			t.Fatalf("the other process says %q", last)
		}
		s := open(t, path)
		if got := count(t, s); got < acknowledged || got%2 != 0 || int64(got) != s.writer.head.Revision {
			t.Fatalf("%d entries at revision %d, after %d were acknowledged", got, s.writer.head.Revision, acknowledged)
		}
		must(t, s.Close())
	}
}
