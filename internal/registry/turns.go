package registry

import "sync"

// turns lines up the writers of a subject once one of them has lost a race.
// Without it a slow check could be overtaken by quick ones for ever.
type turns struct {
	mu    sync.Mutex
	lines map[Name]*line
}

type line struct {
	turn    sync.Mutex
	writers int
}

func (t *turns) contended(subject Name) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lines[subject] != nil
}

// take waits for the subject's turn, and returns the function that passes it on.
func (t *turns) take(subject Name) (pass func()) {
	t.mu.Lock()
	if t.lines == nil {
		t.lines = map[Name]*line{}
	}
	joined := t.lines[subject]
	if joined == nil {
		joined = &line{}
		t.lines[subject] = joined
	}
	joined.writers++
	t.mu.Unlock()

	joined.turn.Lock()
	return func() {
		joined.turn.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		if joined.writers--; joined.writers == 0 {
			delete(t.lines, subject)
		}
	}
}
