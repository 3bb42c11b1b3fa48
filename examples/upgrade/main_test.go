package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheGuideShowsWhatTheExamplePrints(t *testing.T) {
	var out strings.Builder
	if err := inSandbox(t.Context(), &out, story); err != nil {
		t.Fatal(err)
	}
	guide, err := os.ReadFile("../../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(guide), "$ go run ./examples/upgrade\n"+out.String()+"```") {
		t.Errorf("the example prints:\n%s", &out)
	}
}
