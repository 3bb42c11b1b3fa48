package pemfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ca.pem")
	for _, saved := range []string{"a\nb\n", "\ufeffa\r\nb\r\n", "a\rb\r", "a\rb\n", "\xff\xfea\x00\n\x00b\x00\n\x00"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); err != nil || string(got) != "a\nb\n" {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}
