package schema

import "testing"

func TestEditsAreMadeOnceAndNeverOverlap(t *testing.T) {
	edits := []Edit{{4, 6, "X"}, {0, 0, "a"}, {5, 8, "lost"}, {0, 0, "b"}, {0, 0, "a"}, {6, 6, "c"}}
	if got, want := applyEdits("0123456789", edits), "ab0123Xc6789"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
