package jsonschema_test

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

func TestParseLimitsWhatPatternsCostTogether(t *testing.T) {
	for _, text := range []string{
		`{"pattern":"` + strings.Repeat("()", 1<<20) + `"}`,
		`{"pattern":"` + strings.Repeat(`\\b`, 200_000) + `"}`,
		`{"pattern":"(?i)` + strings.Repeat(`[ -\uffff]`, 2000) + `"}`,
		`{"allOf":[` + numberedList(10, `{"pattern":"%d`+strings.Repeat(`\\p{L}`, 1000)+`"}`) + `]}`,
	} {
		parseRefused(t, text, "the patterns together pass the limit")
	}
	if _, err := parseAs(schema.Stored, `{"pattern":"`+strings.Repeat("a", 2<<20)+`"}`); err != nil {
		t.Errorf("as stored: %v", err)
	}
}

func TestParseLimitsAddresses(t *testing.T) {
	under := func(length int, format string) string {
		return `{"$id":"https://example.com/` + strings.Repeat("a", length) + `/x","allOf":[` + numberedList(5000, format) + `]}`
	}
	parseRefused(t, `{"$ref":"`+strings.Repeat("a/", 3000)+`"}`, "limit of 4096 bytes")
	parseRefused(t, under(5000, `{"$id":"%d"}`), "limit of 4096 bytes")
	parseRefused(t, under(4000, `{"$id":"%d"}`), "addresses and their bases together")
	parseRefused(t, under(4000, `{"$ref":"x","n":%d}`), "addresses and their bases together")
}

func TestParseLimitsConditionsAndTagPaths(t *testing.T) {
	parseRefused(t, `{"dependencies":{`+numberedList(220_000, `"%d":[]`)+`}}`, "limit of 1048576 conditions")
	parseRefused(t, taggedUnderLongName(), "the paths of all that carries tags")
}

func TestParseErrorsStayShort(t *testing.T) {
	long := strings.Repeat("a", 10_000)
	for _, text := range []string{`{"type":"` + long + `"}`, `{"$ref":"#` + long + `"}`, `{"pattern":"\\p{` + long + `}"}`} {
		_, err := parseAs(schema.New, text)
		if err == nil || len(err.Error()) > 500 || strings.Count(err.Error(), "invalid regular expression") > 1 {
			t.Errorf("%.20s: got %.600v", text, err)
		}
	}
}
