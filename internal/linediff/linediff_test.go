package linediff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestManySmallChangesStaySmall(t *testing.T) {
	var before, after strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "{\nname %d\ntype %[1]d\n}\n", i)
		fmt.Fprintf(&after, "{\nname %d\ndoc %[1]d\ntype %[1]d\n}\n", i)
	}
	unified := Unified("a", "b", before.String(), after.String())
	if added, removed := strings.Count(unified, "\n+doc"), strings.Count(unified, "\n-"); added != 1000 || removed != 0 {
		t.Errorf("%d added and %d removed; want 1000 and 0", added, removed)
	}
	if got, err := udiff.Apply(before.String(), Edits(before.String(), after.String())); err != nil || got != after.String() {
		t.Errorf("the edits give another text: %v", err)
	}
}
