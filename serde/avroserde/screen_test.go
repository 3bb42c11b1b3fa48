package avroserde

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/schema"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

func TestAStrayByteIsFoundWhereverItLies(t *testing.T) {
	type Inner struct {
		N int32
		S string
	}
	type outer struct {
		Flag bool
		Inner
		P *Inner
		L []Inner
		A [2]*string
	}
	c := st.Must(compile(schema.Source{Text: `{"type":"record","name":"O","fields":[{"name":"Flag","type":"boolean"},{"name":"N","type":"int"},{"name":"S","type":"string"},
		{"name":"P","type":["null",{"type":"record","name":"I","fields":[{"name":"N","type":"int"},{"name":"S","type":"string"}]}]},
		{"name":"L","type":{"type":"array","items":"I"}},{"name":"A","type":{"type":"array","items":["null","string"]}}]}`}))
	byValue, byPointer := screened[outer](c), screened[*outer](c)
	for size := range 40 {
		for at := range size + 1 {
			for middle, isText := range map[string]bool{"": true, "é": true, "\x80": false, "\xc3": false} {
				text := strings.Repeat("a", at) + middle + strings.Repeat("b", size-at)
				for i, value := range []outer{{Inner: Inner{S: text}}, {P: &Inner{S: text}}, {L: []Inner{{}, {S: text}}}, {A: [2]*string{nil, &text}}} {
					_, valueErr := byValue(nil, value)
					_, pointerErr := byPointer(nil, &value)
					if (valueErr == nil) != isText || (pointerErr == nil) != isText {
						t.Fatalf("%q in place %d: %v, %v", text, i, valueErr, pointerErr)
					}
				}
			}
		}
	}
}

type (
	label  string
	hidden struct{ H label }
	// Behind is embedded by its address.
	Behind struct{ B *float64 }
	link   struct {
		S    string
		Next *link
	}
	spelled struct{ text string }
)

func (s spelled) MarshalText() ([]byte, error) { return []byte(s.text), nil }

// agreeing holds the screen, by value and by address, to the vetter.
func agreeing[T any](fields string, build func(text string, number float64) T) func(*testing.T, string, float64) {
	c := st.Must(compile(schema.Source{Text: `["null",{"type":"record","name":"R","fields":[` + fields + `]}]`}))
	byValue, byPointer, byTwo := screened[T](c), screened[*T](c), screened[**T](c)
	st.Must(c.encode(nil, build("a", 1)))
	return func(t *testing.T, text string, number float64) {
		value := build(text, number)
		want, wantErr := c.encode(nil, value)
		check := func(got []byte, err error) {
			if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("%#v: got %x, %v; want %x, %v", value, got, err, want, wantErr)
			}
		}
		check(byValue(nil, value))
		check(byPointer(nil, &value))
		check(byTwo(nil, new(&value)))
	}
}

func FuzzScreenAgreesWithTheVetter(f *testing.F) {
	type embedding struct {
		Flag bool
		hidden
		*Behind
		At time.Time
	}
	type nested struct {
		L [][]label
		P **string
		A [2][1]float64
		Z [0]string
	}
	type wide struct {
		U *float64
		Y string
		O string `avro:"O,omitzero"`
	}
	type holding[V any] struct{ V V }
	arrayOf := func(items string) string { return `{"type":"array","items":` + items + `}` }
	shapes := []func(*testing.T, string, float64){
		agreeing(`{"name":"Flag","type":"boolean"},{"name":"H","type":"string"},{"name":"B","type":["null","float"]},{"name":"At","type":{"type":"long","logicalType":"timestamp-millis"}}`,
			func(s string, n float64) embedding {
				return embedding{true, hidden{label(s)}, map[bool]*Behind{true: {&n}}[n != 0], time.UnixMilli(1)}
			}),
		agreeing(`{"name":"L","type":`+arrayOf(arrayOf(`"string"`))+`},{"name":"P","type":["string","null"]},{"name":"A","type":`+arrayOf(arrayOf(`"float"`))+`},{"name":"Z","type":`+arrayOf(`"string"`)+`}`,
			func(s string, n float64) nested {
				return nested{L: [][]label{nil, {"", label(s[:len(s)/2])}}, P: new(new(s[len(s)/2:])), A: [2][1]float64{1: {n}}}
			}),
		agreeing(`{"name":"U","type":["null","float","double"]},{"name":"Y","type":"bytes"},{"name":"O","type":"bytes","default":"x"}`,
			func(s string, n float64) wide { return wide{&n, s, s} }),
		agreeing(`{"name":"S","type":"string"},{"name":"Next","type":["null","R"]}`, func(s string, _ float64) link { return link{"", &link{S: s}} }),
		agreeing(`{"name":"V","type":"string"}`, func(s string, _ float64) holding[spelled] { return holding[spelled]{spelled{s}} }),
		agreeing(`{"name":"V","type":"string"}`, func(s string, _ float64) holding[any] { return holding[any]{s} }),
		agreeing(`{"name":"V","type":"string"}`, func(s string, _ float64) holding[[]byte] { return holding[[]byte]{[]byte(s)} }),
		agreeing(`{"name":"V","type":{"type":"map","values":"float"}}`, func(s string, n float64) holding[map[label]float64] {
			return holding[map[label]float64]{map[label]float64{label(s): n}}
		}),
	}
	for _, text := range []string{"", "é", "a\xff", "a text of more than one word\x80"} {
		for _, number := range []float64{0, 0.1, 1e39, math.Inf(-1), math.NaN()} {
			f.Add(text, number)
		}
	}
	f.Fuzz(func(t *testing.T, text string, number float64) {
		for _, check := range shapes {
			check(t, text, number)
		}
	})
}
