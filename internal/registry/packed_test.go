package registry

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestAPackedTextComesBackAsItWas(t *testing.T) {
	field := `{"name":"f","type":"long"},`
	texts := []string{"", "x", "\xff", rand.Text(), strings.Repeat(field, 40), strings.Repeat(field, 4000), "\xff" + strings.Repeat(field, 4000)}
	for _, text := range texts {
		if held := (&Schema{text: pack([]byte(text))}); held.Text() != text || held.TextBytes() != len(text) {
			t.Errorf("got %.40q of %d bytes, want %.40q", held.Text(), held.TextBytes(), text)
		}
	}
	if size := len(pack([]byte(texts[4]))); size > 100 {
		t.Errorf("a text that repeats itself takes %d bytes", size)
	}
}

func TestAStoredTextIsPackedAndMustUnpack(t *testing.T) {
	text := strings.Repeat(`{"name":"f","type":"long"},`, 40)
	stored := NewSchema(DefaultContext, 1, Content{Text: text})
	row := encodeSchema(stored)
	if loaded := must(decodeSchema(new(textBlocks), DefaultContext, 1, row)); loaded.Text() != text || len(row) > 300 {
		t.Errorf("got %.40q from %d bytes", loaded.Text(), len(row))
	}
	for _, damaged := range []packedText{"\xff", stored.text[:len(stored.text)-1], pack([]byte("\xff" + strings.Repeat(text, 1000)))} {
		if _, err := decodeSchema(nil, DefaultContext, 1, encodeSchema(&Schema{text: damaged})); err == nil {
			t.Errorf("%.20q loads", damaged)
		}
	}
}
