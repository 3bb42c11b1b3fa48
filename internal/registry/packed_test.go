package registry

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/stempel-registry/stempel/internal/store"
)

func TestAPackedTextComesBackAsItWas(t *testing.T) {
	field := `{"name":"f","type":"long"},`
	texts := []string{"", "x", "\xff", escapeMark, escapeMark + strings.Repeat(field, 4000), rand.Text(), strings.Repeat(field, 40), strings.Repeat(field, 4000), "\xff" + strings.Repeat(field, 4000)}
	for _, text := range texts {
		if held := (&Schema{text: pack([]byte(text))}); held.Text() != text || held.TextBytes() != len(text) {
			t.Errorf("got %.40q of %d bytes, want %.40q", held.Text(), held.TextBytes(), text)
		}
		row := encodeSchema(NewSchema(DefaultContext, 1, Content{Text: text}))
		if loaded, err := decodeSchema(nil, DefaultContext, 1, row); err != nil || !loaded.hasText(text) {
			t.Errorf("%.40q of %d bytes does not load: %v", text, len(text), err)
		}
	}
	if size := len(pack([]byte(strings.Repeat(field, 40)))); size > 100 {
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
	swelling := compressedMark + packedText(s2.Encode(nil, []byte(strings.Repeat(text, 1000))))
	for _, damaged := range []packedText{"\xff", stored.text[:len(stored.text)-1], swelling} {
		if _, err := decodeSchema(nil, DefaultContext, 1, encodeSchema(&Schema{text: damaged})); err == nil {
			t.Errorf("%.20q loads", damaged)
		}
	}
}

// Stores hold such bytes, so a change here needs a new format version.
func TestPackedTextsAndFoldsKeepTheirForm(t *testing.T) {
	if text := (&Schema{text: "\xff\x0c\x04ab\x19\x02"}).Text(); text != "abababababab" {
		t.Errorf("the text is %q", text)
	}
	const row = "\x05" + "\x02me" + "\x01x" + "\x01y" + "\x01s" + "\x03\x00\x01\x07" + "\x00\x00"
	fold := store.Change{Key: auditKey(4), Value: []byte("\x00" + "\xff\x22\x84" + "\x10" + row + "\x10" + row)}
	var got []string
	wantNoError(t, decodeAudit(fold, AuditQuery{}, func(e AuditEntry) {
		got = append(got, fmt.Sprintln(e.Number, e.Time.UnixMilli(), e.Actor, e.API, e.Action, e.Subject, e.Version, *e.ID))
	}))
	if want := []string{"4 5 me x y s 3 7\n", "5 5 me x y s 3 7\n"}; !slices.Equal(got, want) {
		t.Errorf("the fold holds %q, want %q", got, want)
	}
}
