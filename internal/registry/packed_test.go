package registry

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestAPackedTextComesBackAsItWas(t *testing.T) {
	field := `{"name":"f","type":"long"},`
	texts := []string{"", "x", "\xff", rand.Text(), strings.Repeat(field, 40), strings.Repeat(field, 4000), "\xff" + strings.Repeat(field, 4000)}
	for _, blocks := range []*textBlocks{nil, {}} {
		var held []*Schema
		for _, text := range texts {
			held = append(held, &Schema{text: pack(blocks, []byte(text))})
		}
		for i, stored := range held {
			if stored.Text() != texts[i] || stored.TextBytes() != len(texts[i]) {
				t.Errorf("got %.40q of %d bytes, want %.40q", stored.Text(), stored.TextBytes(), texts[i])
			}
		}
		if size := len(held[4].text); size > 100 {
			t.Errorf("a text that repeats itself takes %d bytes", size)
		}
	}
}
