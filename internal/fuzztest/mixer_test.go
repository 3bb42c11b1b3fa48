package fuzztest

import "testing"

func TestVary(t *testing.T) {
	m := NewMixer(`{"type":"long"}`, `message N { bool on = 2; }`)
	for _, c := range []struct{ text, choices, want string }{
		{`{"type":"int"}`, "\x0c\x00\x01\x00\x00", `{"type":"long"}`},
		{`{"type":"int"}`, "\x01\x00\x01\x00\x00", `{"type":null}`},
		{`{"a":1,"b":2}`, "\x82\x00\x00\x00\x00", `{"b":2}`},
		{`[1,2]`, "\x0b\x00\x00\x00\x01", `[2,1,2]`},
		{`message M { int32 n = 1; }`, "\x0f\x00\x00\x00\x00", `message M { bool on = 2; int32 n = 1; }`},
		{`[1,2]`, "\x0b\x00", `[1,2]`},
	} {
		if got := m.Vary(c.text, []byte(c.choices)); got != c.want {
			t.Errorf("%s became %s, want %s", c.text, got, c.want)
		}
	}
}
