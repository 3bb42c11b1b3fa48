package textfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRewriteKeepsAnEditMadeMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "order.avsc")
	save := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("first")
	file, err := Read(path, 100)
	if err != nil {
		t.Fatal(err)
	}
	save("edited")
	err = file.Rewrite("fixed")
	if content, _ := os.ReadFile(path); err == nil || string(content) != "edited" {
		t.Errorf("got %v and %q", err, content)
	}
}
