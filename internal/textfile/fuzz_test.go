package textfile

import (
	"strings"
	"testing"
)

// FuzzLineEnds asserts that a rewritten file differs from the new text by its line ends alone.
func FuzzLineEnds(f *testing.F) {
	f.Add("a\r\nb\nc\r\n", "a\nx\nb\nc")
	f.Add("\xff\xfea\x00\r\x00b\x00", "a\nb\n")
	f.Fuzz(func(t *testing.T, saved, text string) {
		file, err := From(strings.NewReader(saved), "file", 1<<20)
		if err != nil {
			return
		}
		if got := file.withLineEnds(file.Text); got != file.decoded() {
			t.Errorf("with no change it is %q", got)
		}
		newline := map[bool]string{true: "\r", false: "\r\n"}[newlineOf(file.decoded()) == "\r"]
		if got := file.withLineEnds(text); !strings.Contains(text, "\r") && strings.ReplaceAll(got, newline, "\n") != text {
			t.Errorf("it is %q", got)
		}
	})
}
