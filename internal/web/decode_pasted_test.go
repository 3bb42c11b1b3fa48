package web

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"testing"
)

func TestBytesAsPeoplePasteThem(t *testing.T) {
	short := []byte{0, 0, 0, 0, 7, 0xfb, 0xff}
	long := []byte("\x00\x00\x00\x00\x07 ab |cd  ef 0123456")
	for text, want := range map[string][]byte{
		"0000000007fbff":                        short,
		"\ufeff 00 00 00 00\r\n07 FB FF\r\n":    short,
		"00:00:00:00:07:fb:ff":                  short,
		"00-00-00-00-07-FB-FF":                  short,
		"0x0000000007FBFF":                      short,
		"{0x0, 0x0, 0x0, 0x0, 0x7, 0xfb, 0xff}": short,
		`\x00\x00\x00\x00\x07\xfb\xff`:          short,
		"AAAAAAf7/w==":                          short,
		`"AAAAAAf7_w",`:                         short,
		"AAAAAA\r\nf7/w==":                      short,
		"00000000: 0000 0000 0720 6162 207c 6364 2020 6566  ..... ab |cd  ef\n00000010: 2030 3132 3334 3536                       0123456":                                 long,
		"00000000  00 00 00 00 07 20 61 62  20 7c 63 64 20 20 65 66  |..... ab |cd  ef|\n00000010  20 30 31 32 33 34 35 36                           | 0123456|\n00000018": long,
		"0, 0, 0, 0, 7, 2": nil,
		"[0 0 0 0 7 2]":    nil,
		"hello!":           nil,
		"00000000  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|\n*\n00000030": nil,
	} {
		readings, err := readPasted(text, "")
		if want == nil && err == nil || want != nil && (err != nil || !bytes.Equal(readings[0].data, want)) {
			t.Errorf("%q gives %x, %v; want %x", text, readings, err, want)
		}
	}
}

func FuzzPastedBytes(f *testing.F) {
	f.Add([]byte("00000000: 0001  .."))
	f.Add([]byte{0, 0, 0, 0, 1, 2})
	f.Fuzz(func(t *testing.T, data []byte) {
		if readings, err := readPasted(string(data), ""); (err == nil) == (len(readings) == 0) {
			t.Errorf("%d readings, and the error %v", len(readings), err)
		}
		for _, text := range []string{hex.EncodeToString(data), base64.StdEncoding.EncodeToString(data), base64.RawURLEncoding.EncodeToString(data)} {
			readings, err := readPasted(text, "")
			if !slices.ContainsFunc(readings, func(r pastedBytes) bool { return bytes.Equal(r.data, data) }) {
				t.Errorf("%q gives %x, %v", text, readings, err)
			}
		}
	})
}
