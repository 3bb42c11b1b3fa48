package avroserde

import (
	"strings"
	"testing"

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
