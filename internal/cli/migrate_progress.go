package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// stages shows a migration's progress: in one line on a terminal, and else a
// line for each stage and every few seconds, as suits a log.
type stages struct {
	screen io.Writer
	quiet  bool
	mu     sync.Mutex
}

func (s *stages) begin(stage string, total int) func(done int) {
	if s.quiet || total == 0 {
		return func(int) {}
	}
	lead, tail, every := "", "\n", 2*time.Second
	if isTerminal(s.screen) {
		lead, tail, every = eraseLine, "", 100*time.Millisecond
	}
	count, shown := 0, time.Now()
	_, _ = fmt.Fprint(s.screen, lead, stage, "…", tail)
	return func(done int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if count += done; time.Since(shown) < every && count != total {
			return
		}
		shown = time.Now()
		line := fmt.Sprintf("%s: %d", stage, count)
		if total > 0 {
			line += fmt.Sprintf(" of %d", total)
		}
		_, _ = fmt.Fprint(s.screen, lead, line, tail)
	}
}

func (s *stages) end() {
	if isTerminal(s.screen) {
		_, _ = io.WriteString(s.screen, eraseLine)
	}
}
