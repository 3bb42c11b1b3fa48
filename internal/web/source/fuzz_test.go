package source

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
)

// FuzzShown asserts that highlighting keeps a text, and that a diff's lines are those of its texts.
func FuzzShown(f *testing.F) {
	f.Add("{\"a\" : \"<b>\\\"é\", /* one\n\n two */ \"n\": -1.5e3} // end\n", "{\n\n two */\r\n")
	f.Add("message A {\n string message = 1 [default='x'];\n}\n1\n2\n3\n4\n5\n6\n7\n\"open", "message A {\n}\n1\n2\n3\n4\n5\n6\n7\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, format := range []schema.Format{schema.JSON, schema.Protobuf} {
			var shown strings.Builder
			for _, piece := range slices.Concat(linesOf(format, before)...) {
				shown.WriteString(piece.text)
			}
			if shown.String() != tidy(before) && utf8.ValidString(before) {
				t.Errorf("%s is shown as %q", format, &shown)
			}
		}
		diff, old, now := diffOf(before, after), strings.Split(tidy(before), "\n"), strings.Split(tidy(after), "\n")
		if len(now)-len(old) != diff.added-diff.removed || slices.Equal(old, now) != (diff.hunks == nil) {
			t.Errorf("the diff is %+v", diff)
		}
		for _, line := range slices.Concat(diff.hunks...) {
			if line.before > 0 && old[line.before-1] != line.text || line.after > 0 && now[line.after-1] != line.text {
				t.Errorf("%+v is in neither text", line)
			}
		}
	})
}
