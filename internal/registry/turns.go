package registry

import (
	"cmp"
	"slices"
	"sync"
)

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

func (t *turns) contended(subjects []Name) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(subjects, func(subject Name) bool { return t.lines[subject] != nil })
}

// takeAll goes in one order for everyone, so that no two writers wait for each other.
func (t *turns) takeAll(subjects []Name) (pass func()) {
	ordered := slices.SortedFunc(slices.Values(subjects), func(a, b Name) int {
		return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(a.Subject, b.Subject))
	})
	var passes []func()
	for _, subject := range slices.Compact(ordered) {
		passes = append(passes, t.take(subject))
	}
	return func() {
		for _, pass := range passes {
			pass()
		}
	}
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
