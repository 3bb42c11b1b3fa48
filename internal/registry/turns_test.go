package registry

import (
	"errors"
	"testing"
	"time"
)

func TestAnApplyLinesUpForEachOfItsSubjects(t *testing.T) {
	r := openRegistry(t, openStore(t))
	var request Application
	for _, subject := range []string{"a", "b"} {
		request.Subjects = append(request.Subjects, Desired{Subject: ParseName(subject), Content: registration(subject, `"int"`).Content})
	}
	pass, done := r.turns.take(ParseName("b")), make(chan error, 1)
	go func() {
		_, err := r.Apply(t.Context(), request)
		done <- err
	}()
	for !r.turns.contended([]Name{ParseName("a")}) {
		select {
		case err := <-done:
			t.Fatalf("the apply passed the line of its second subject: %v", err)
		case <-time.After(time.Millisecond):
		}
	}
	pass()
	if err := <-done; err != nil || r.turns.contended(request.names()) {
		t.Errorf("got %v, or a turn was kept", err)
	}
}

func TestAWriteThatIsAlwaysOvertakenEnds(t *testing.T) {
	r, losses := openRegistry(t, openStore(t)), 0
	_, err := write(t.Context(), r, planning(ParseName("a")), func(s *Snapshot, work *workbench) (Registered, []change, error) {
		if !work.recallOnly {
			return s.register(registration("a", `"int"`), work)
		}
		if losses++; losses > 10*mostLosses {
			return Registered{}, nil, errors.New("starved")
		}
		return Registered{}, nil, errStale
	})
	if err != nil {
		t.Fatal(err)
	}
	wantID(t, r, registration("b", `"long"`), 2)
}
