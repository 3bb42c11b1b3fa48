package source

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func TestHighlightingKeepsTheText(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	for _, text := range []string{
		"{\"a\" : \"<b>\\\"é\", /* one\n\n two */ \"n\": -1.5e3} // end\n",
		"message A { string message = 1 [default='<x>']; }\n\n\"open\n/* open\n",
		strings.Repeat("\"k\": 1,\n", numberedLines+5),
	} {
		for _, format := range []schema.Format{schema.Avro, schema.Protobuf, "CUSTOM"} {
			var page strings.Builder
			if err := Highlighted(format, text).Render(t.Context(), &page); err != nil {
				t.Fatal(err)
			}
			if got := html.UnescapeString(tags.ReplaceAllString(page.String(), "")); got != text {
				t.Errorf("%s shows %.200q, want %.200q", format, got, text)
			}
		}
	}
}

func TestClasses(t *testing.T) {
	for format, test := range map[schema.Format][2]string{
		schema.JSON:     {`{"a": "//b", "c": null} // d`, `tok-name "a" tok-string "//b" tok-name "c" tok-number null tok-comment // d`},
		schema.Protobuf: {`repeated string message = 1; /* x */`, `tok-keyword repeated tok-name string tok-number 1 tok-comment /* x */`},
	} {
		var got []string
		for _, part := range linesOf(format, test[0])[0] {
			if part.class != "" {
				got = append(got, part.class, part.text)
			}
		}
		if strings.Join(got, " ") != test[1] {
			t.Errorf("%s: %q", format, got)
		}
	}
}

func TestDiffNumbersBothSides(t *testing.T) {
	diff := diffOf("a\r\nb\r\nc\r\nd\r\ne\r\nf\r\ng\r\nh\r\ni", "new\na\nb\nc\nd\ne\nf\ng\nh\n")
	var got []string
	for _, hunk := range diff.hunks {
		got = append(got, fmt.Sprint(hunk))
	}
	if want := []string{"[{0 1 new} {1 2 a} {2 3 b} {3 4 c}]", "[{6 7 f} {7 8 g} {8 9 h} {9 0 i}]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiffOfManySmallChangesStaysSmall(t *testing.T) {
	const fields = 1000
	var before, after strings.Builder
	for i := range fields {
		fmt.Fprintf(&before, "{\nname %d\ntype %[1]d\n}\n", i)
		fmt.Fprintf(&after, "{\nname %d\ndoc %[1]d\ntype %[1]d\n}\n", i)
	}
	if diff := diffOf(before.String(), after.String()); diff.added != fields || diff.removed != 0 {
		t.Errorf("%d added and %d removed", diff.added, diff.removed)
	}
}
