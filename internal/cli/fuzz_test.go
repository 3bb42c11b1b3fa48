package cli

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/internal/textfile"
)

// FuzzTexts gives one text to each small parser and printer of the command line.
func FuzzTexts(f *testing.F) {
	seeds := []string{
		`{"partition":1,"offset":2,"timestamp":"2026-01-31T09:00:00Z","headers":[{"key":"a","value":"b"},{"key":"c","base64":"/w=="},{"key":"d"}],"keySchema":1,"keyMessage":[0,1],"key":"é","valueSchema":2,"valueFraming":"glue","value":{"a":[1]}}`,
		`{"keyBase64":"/w==","value":null}`, `{"ruleSet":{"domainRules":[{"name":"r","type":"CEL","expr":"true"}]}}`, "domainRules:\r\n  - {name: r, tags: [a]}\r\n",
		"90d", "12h", "2999-01-31T09:00:00Z", "-10", "\xff\xfea\x00\r\x00b\x00",
	}
	mixer := fuzztest.NewMixer(seeds...)
	for _, text := range seeds {
		f.Add(text, fuzztest.Unchanged())
	}
	f.Fuzz(func(t *testing.T, text string, choices []byte) {
		text = mixer.Vary(text, choices)
		t.Logf("%q", text)
		checkEnvelope(t, text)
		checkLines(t, text)
		checkPlain(t, text)
		now := time.Now()
		if at, err := parseExpiry(text, now); err == nil && text != "" && !at.After(now) {
			t.Errorf("it expires at %v", at)
		}
		if position, err := kafka.ParsePosition(text); (err == nil) == (position == kafka.Position{}) {
			t.Errorf("the position is %v: %v", position, err)
		}
		for _, isYAML := range []bool{false, true} {
			if set, err := parseRuleSet(text, isYAML); (err == nil) == (set == nil) {
				t.Errorf("the rules are %v: %v", set, err)
			}
		}
	})
}

func checkEnvelope(t *testing.T, text string) {
	e, err := parseEnvelope([]byte(text))
	if err != nil {
		return
	}
	printed, err := e.appendJSON(nil)
	if err != nil {
		t.Fatal(err)
	}
	again, err := parseEnvelope(printed)
	if reprinted, _ := again.appendJSON(nil); err != nil || !bytes.Equal(reprinted, printed) || !reflect.DeepEqual(again.recordHeaders(), e.recordHeaders()) {
		t.Errorf("%s comes back as %s: %v", printed, reprinted, err)
	}
}

// checkLines asserts that a stream that comes byte by byte has the lines of the same file.
func checkLines(t *testing.T, text string) {
	const mostBytes = 1 << 20
	file, err := textfile.From(strings.NewReader(text), "file", mostBytes)
	if err != nil {
		return
	}
	var got, want []string
	for line := range strings.FieldsFuncSeq(file.Text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.TrimSpace(line); line != "" {
			want = append(want, line)
		}
	}
	err = textfile.EachLine(iotest.OneByteReader(strings.NewReader(text)), len(file.Text)+len(text)+4, func(_ int, line []byte) error {
		got = append(got, string(line))
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the lines are %q, not %q: %v", got, want, err)
	}
}

func checkPlain(t *testing.T, text string) {
	if plain := report.Plain(text, ""); strings.ContainsFunc(plain, unicode.IsControl) || !utf8.ValidString(plain) {
		t.Errorf("%q is not plain", plain)
	}
	var want, got any
	if json.Unmarshal([]byte(text), &want) != nil {
		return
	}
	plain := report.AppendPlainJSON(nil, []byte(text))
	if json.Unmarshal(plain, &got) != nil || !reflect.DeepEqual(got, want) || bytes.ContainsAny(plain, "\x7f\u009b\u202e") {
		t.Errorf("as plain JSON it is %q", plain)
	}
}
