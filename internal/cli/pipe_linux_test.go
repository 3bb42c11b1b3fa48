package cli

import (
	"io"
	"os"
	"testing"
)

func TestAGroupCommitsOnlyWhatAPipesReaderStayedFor(t *testing.T) {
	r := newTopicRig(t)
	r.ok(firstOrder+secondOrder, "produce orders")
	for group, c := range map[string]struct {
		takes int64
		left  string
	}{"early": {int64(len(firstOrder)), firstOrder + secondOrder}, "whole": {1 << 20, ""}} {
		read, write, err := os.Pipe()
		must(t, err)
		go func() {
			_, _ = io.CopyN(io.Discard, read, c.takes)
			read.Close()
		}()
		if status, stderr := r.runWith(t.Context(), nil, write, "consume orders --group "+group); status != 0 || stderr != "" {
			t.Errorf("%s gives %d: %s", group, status, stderr)
		}
		must(t, write.Close())
		r.prints("", "consume orders --group "+group, c.left)
	}
}
