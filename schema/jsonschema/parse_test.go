package jsonschema_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema"
)

// Each of these opens an object, to which a test adds the other members.
const (
	opensDraft4    = `{"$schema":"http://json-schema.org/draft-04/schema#",`
	opensDraft2019 = `{"$schema":"https://json-schema.org/draft/2019-09/schema",`
	opensDraft2020 = `{"$schema":"https://json-schema.org/draft/2020-12/schema",`
)

func parseAs(strictness schema.Strictness, text string, imports ...schema.Import) (*jsonschema.Schema, error) {
	return jsonschema.Parse(schema.Source{Text: text, Imports: imports}, schema.ParseOptions{Strictness: strictness})
}

func parseAccepted(t *testing.T, text string, imports ...schema.Import) *jsonschema.Schema {
	t.Helper()
	parsed, err := parseAs(schema.New, text, imports...)
	if err != nil {
		t.Fatalf("%.200s: %.500v", text, err)
	}
	return parsed
}

func parseRefused(t *testing.T, text, want string, imports ...schema.Import) {
	t.Helper()
	_, err := parseAs(schema.New, text, imports...)
	if _, located := errors.AsType[*schema.ParseError](err); !located || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200s: got %.500v, want %s", text, err, want)
	}
}

// numberedList joins count copies of a format, in which %[1]d is the index.
func numberedList(count int, format string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

var oddButAccepted = []string{
	`true`, `false`, `{}`,
	`{"minLength":-1}`,
	`{"enum":[]}`,
	`{"required":["a","a"]}`,
	`{"type":"string","default":1}`,
	`{"x-unknown":{"type":7},"format":"postcode"}`,
	`{"$schema":"https://example.com/house-rules","exclusiveMinimum":1}`,
	`{"$schema":"http://json-schema.org/schema","minimum":1,"exclusiveMinimum":true}`,
	`{"$ref":"#/definitions/a","type":"ignored","definitions":{"a":{}}}`,
	`{"$ref":"#/$defs/a","definitions":{"a":{}}}`,
	`{"$ref":"#/definitions/a~1b~0c%20d","definitions":{"a/b~c d":{}}}`,
	`{"$ref":"#a","definitions":{"x":{"$id":"#a"}}}`,
	`{"properties":{"next":{"$ref":"#"}}}`,
	`{"properties":{"$ref":{"type":"string"}},"const":{"$ref":"nowhere"}}`,
	`{"properties":{"schema":{"$ref":"http://json-schema.org/draft-07/schema#"}}}`,
	`{"pattern":"^(?!x)(?<n>\\p{L})\\k<n>$"}`,
	`{"multipleOf":1e-999999999,"maxLength":1e999999999}`,
	opensDraft4 + `"id":"http://example.com/a","not":{"$ref":"http://example.com/a#/x"},"x":{}}`,
	opensDraft2019 + `"$recursiveAnchor":true,"items":{"$recursiveRef":"#"}}`,
	opensDraft2020 + `"$dynamicAnchor":"a","prefixItems":[{"$dynamicRef":"#a"}],"unevaluatedItems":false}`,
}

func TestParseAcceptsWhatConfluentAccepts(t *testing.T) {
	for _, text := range oddButAccepted {
		parseAccepted(t, text)
	}
}

// refusedWhenNew holds faults that leave the rest of a schema meaningful.
var refusedWhenNew = map[string]string{
	`{"$ref":"#/nowhere"}`:                `line 1, column 9: $ref "#/nowhere" points at nothing`,
	`{"$ref":"other.json"}`:               `is not among the schema's references`,
	"{\r\n \"type\": \"text\"}":           `line 2, column 10: unknown type "text"`,
	`{"type":["string",1]}`:               `line 1, column 19: "type" must be a string or an array of strings`,
	`{"description":null}`:                `line 1, column 16: "description" must be a string, not null`,
	`{"required":true}`:                   `line 1, column 13: "required" must be an array, not a boolean`,
	`{"properties":{"é":"string"}}`:       `line 1, column 20: a schema must be an object or a boolean, not a string`,
	`{"pattern":"(a"}`:                    `line 1, column 12: invalid regular expression`,
	`{"patternProperties":{"[":{}}}`:      `line 1, column 23: invalid regular expression`,
	`{"multipleOf":0.0}`:                  `line 1, column 15: "multipleOf" must not be 0`,
	`{"minLength":1.5}`:                   `line 1, column 14: "minLength" must be a whole number`,
	`{"exclusiveMinimum":true}`:           `"exclusiveMinimum" must be a number`,
	`{"$ref":"#"}`:                        `line 1, column 9: $ref "#" leads to a loop`,
	`{"$ref":"https://example.com/a"}`:    `is not among the schema's references`,
	opensDraft2020 + `"items":[{}]}`:      `"prefixItems"`,
	opensDraft4 + `"exclusiveMinimum":1}`: `"exclusiveMinimum" must be a boolean`,
	`{"not":{"$ref":"#/a"},"a":{"$ref":"#/b"},"b":{"$ref":"#/a"}}`: `leads to a loop`,
}

func TestParseOverlooksInStoredSchemasWhatItRefusesInNewOnes(t *testing.T) {
	for text, want := range refusedWhenNew {
		parseRefused(t, text, want)
		if _, err := parseAs(schema.Stored, text); err != nil {
			t.Errorf("%s as stored: %v", text, err)
		}
	}
}

func TestParseRefusesWhatHasNoMeaning(t *testing.T) {
	for text, want := range map[string]string{
		``:                                   `line 1, column 1: the text holds no JSON value`,
		`"string"`:                           `line 1, column 1: a schema must be an object or a boolean, not a string`,
		`{"type":`:                           `line 1, column 9: invalid JSON`,
		`{"a":1,}`:                           `invalid JSON`,
		`{/**/}`:                             `line 1, column 2: invalid JSON`,
		`{}{}`:                               `line 1, column 3: text goes on`,
		"{\"a\":\"\xff\"}":                   `line 1, column 7: invalid JSON: invalid UTF-8`,
		`{"$ref":"#/a","a":1}`:               `points at a number, not at a schema`,
		`{"maximum":1e99999999999999999999}`: `line 1, column 12: the exponent of this number is too large`,
		`{"maximum":` + strings.Repeat("9", 1001) + `}`: `limit of 1000 characters`,
	} {
		parseRefused(t, text, want)
		if _, err := parseAs(schema.Stored, text); err == nil {
			t.Errorf("%s was accepted as stored", text)
		}
	}
}

func TestParseLimitsNesting(t *testing.T) {
	nested := func(levels int) string {
		return strings.Repeat(`{"not":`, levels-1) + `{}` + strings.Repeat(`}`, levels-1)
	}
	parseAccepted(t, nested(schema.DefaultMaxDepth))
	parseRefused(t, nested(schema.DefaultMaxDepth+1), "deeper than the limit of 256 levels")
	parseRefused(t, `{"pattern":"`+strings.Repeat("(", 100_000)+`"}`, "nested more than")
}

func TestParseReservesNamesOnlyWhenPedantic(t *testing.T) {
	const text = `{"properties":{"b":{},"$$a":{}}}`
	if got := parseAccepted(t, text).FieldNames(); !slices.Equal(got, []string{"b", "$$a"}) {
		t.Errorf("fields are %q", got)
	}
	if _, err := parseAs(schema.Pedantic, text); err == nil || !strings.Contains(err.Error(), "reserved") {
		t.Errorf("got %v", err)
	}
}

func TestParseFindsReferences(t *testing.T) {
	const address = `{"$id":"https://example.com/s/address.json","definitions":{"street":{}}}`
	for text, name := range map[string]string{
		`{"$ref":"a.json"}`:                                   "a.json",
		`{"$ref":"./a.json#/definitions/street"}`:             "a.json",
		`{"$ref":"https://example.com/a"}`:                    "https://example.com/a#",
		`{"$ref":"https://example.com/s/address.json"}`:       "another name",
		`{"$id":"https://example.com/t/","not":{"$ref":"a"}}`: "a",
		`{"$id":"https://example.com/u/","not":{"$ref":"a"}}`: "https://example.com/u/a",
	} {
		parsed := parseAccepted(t, text, schema.Import{Name: name, Text: address})
		if _, err := parsed.Revise(" " + text); err != nil {
			t.Errorf("%s revised: %v", text, err)
		}
		parseRefused(t, text, "is not among the schema's references")
	}
	parseRefused(t, `{"$ref":"a#/definitions/city"}`, "points at nothing", schema.Import{Name: "a", Text: address})
	parseRefused(t, `{"$ref":"a"}`, `in reference "a": line 1, column 2`, schema.Import{Name: "a", Text: `{`})
}

func TestParseReadsNoFileAndOpensNoConnection(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(path, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL + "/a.json", "file://" + filepath.ToSlash(path), path} {
		const want = "no file or URL is ever read"
		parseRefused(t, fmt.Sprintf(`{"$ref":%q}`, address), want)
		parseRefused(t, fmt.Sprintf(opensDraft2020+`"$dynamicRef":%q}`, address), want)
		parseRefused(t, fmt.Sprintf(`{"$id":%q,"not":{"$ref":"a.json"}}`, address+".other"), want)
		parseAccepted(t, fmt.Sprintf(`{"$schema":%q}`, address))
	}
}

func TestParseTakesLargeHonestSchemas(t *testing.T) {
	const fields = 5000
	parsed := parseAccepted(t, `{"$id":"https://example.com/schemas/wide.json","properties":{`+
		numberedList(fields, `"f%[1]d":{"$id":"fields/f%[1]d.json","pattern":"^[a-z]{3}-%[1]d-\\d+(\\.\\d+)?$"}`)+`}}`)
	if got := len(parsed.FieldNames()); got != fields {
		t.Errorf("%d fields", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range oddButAccepted {
		f.Add(text)
	}
	for text := range refusedWhenNew {
		f.Add(text)
	}
	f.Add(`{"properties":{"b":{"confluent:tags":["x"]},"a":{"enum":[-0.0,1.50E3,"\u001f"]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, storedErr := parseAs(schema.Stored, text)
		parsed, err := parseAs(schema.New, text)
		if err != nil {
			if located, ok := errors.AsType[*schema.ParseError](err); !ok || located.Line == 0 {
				t.Fatalf("the error has no position: %v", err)
			}
			return
		}
		if storedErr != nil {
			t.Fatalf("accepted as new, but not as stored: %v", storedErr)
		}
		parsed.InlineTags()
		canonical := parseAccepted(t, parsed.Canonical())
		if canonical.Canonical() != parsed.Canonical() || canonical.Normalized() != parsed.Normalized() {
			t.Fatalf("%s prints again as %s", parsed.Canonical(), canonical.Canonical())
		}
		if again := parseAccepted(t, parsed.Normalized()).Normalized(); again != parsed.Normalized() {
			t.Fatalf("%s normalizes again as %s", parsed.Normalized(), again)
		}
	})
}
