package jsonschema

import (
	"math/rand/v2"
	"testing"
)

func TestQuickValidationAcceptsOnlyWhatTheLibraryDoes(t *testing.T) {
	t.Parallel()
	var accepted int
	for seed := range uint64(1500) {
		s := parsed(t, randomSchema(seed, false))
		full, err := s.validator()
		if err != nil {
			t.Fatal(err)
		}
		values := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		for range 30 {
			if text := []byte(values.value(3)); s.quick().Accepts(text) {
				if accepted++; validateInFull(full, text) != nil {
					t.Fatalf("%s is accepted for %s", text, s.Text())
				}
			}
		}
	}
	if accepted < 4000 {
		t.Errorf("only %d values were put to the test", accepted)
	}
}

func TestValidate(t *testing.T) {
	s := parsed(t, `{"type":"object","required":["id"],"additionalProperties":false,"properties":{
		"id":{"type":"integer","minimum":1},"tags":{"type":"array","maxItems":1,"items":{"enum":["a"]}},
		"note":{"oneOf":[{"type":"null"},{"type":"string","minLength":2}]},"n":{"multipleOf":2}}}`)
	for text, valid := range map[string]bool{
		`{"id":1,"tags":["a"],"note":null}`: true, `{"note":"éé","\u0069d":1.0}`: true,
		`{"id":0}`: false, `{"id":1.5}`: false, `{}`: false, `{"id":1,"x":1}`: false, `{"id":1,"note":"é"}`: false,
		`{"id":1,"tags":["b"]}`: false, `{"id":1,"tags":["a","a"]}`: false, `{"id":1} 1`: false, `{"id":1`: false, ``: false,
		`{"id":1,"n":1e99999999}`: false,
	} {
		if err := s.Validate([]byte(text)); valid != (err == nil) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDefaultsFillNestedObjects(t *testing.T) {
	s := parsed(t, `{"definitions":{"line":{"properties":{"count":{"default":1}}}},"properties":{
		"state":{"oneOf":[{"type":"null"},{"type":"string","default":"new"}]},"next":{"$ref":"#"},
		"lines":{"items":{"$ref":"#/definitions/line"}}}}`)
	for text, want := range map[string]string{
		`{}`:             `{"state":"new"}`,
		`{"state":null}`: `{"state":null}`,
		`{"next":{ },"lines":[{"a":[{}] },{"count":2},3]}`: `{"next":{"state":"new" },"lines":[{"a":[{}],"count":1 },{"count":2},3],"state":"new"}`,
	} {
		if got, err := s.Defaults().Fill([]byte(text)); err != nil || string(got) != want {
			t.Errorf("%s became %s, %v", text, got, err)
		}
	}
}
