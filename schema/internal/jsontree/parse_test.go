package jsontree

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

var withComments = Options{MaxDepth: 8, Comments: true}

func TestPrintsWhatItParsed(t *testing.T) {
	for text, want := range map[string]string{
		` { "b" : [1.50, true, null], "a" : {} } `: `{"b":[1.50,true,null],"a":{}}`,
		`{"a":1,"b":2,"a":3}`:                      `{"a":3,"b":2}`,
		`"\u001f\/\u00e9\n"`:                       `"\u001F/é\n"`,
		"\ufeff[/* \" */ \"/* x */\" // y\n]":      `["/* x */"]`,
	} {
		root, err := Parse(text, withComments)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := string(Printer{}.Append(nil, root)); got != want {
			t.Errorf("%s printed as %s, want %s", text, got, want)
		}
	}
}

func TestSortsKeysAsJavaDoes(t *testing.T) {
	root, err := Parse(`{"\uff21":1,"\ud83d\ude00":2,"z":3}`, withComments)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(Printer{SortKeys: true}.Append(nil, root)), `{"z":3,"😀":2,"Ａ":1}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestErrorsPointAtTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "line 1, column 1: the text holds no JSON value",
		"{\n \"é\": x}":                   "line 2, column 7: invalid JSON",
		"[1":                              "line 1, column 3: invalid JSON: the text ends too early",
		"{} {}":                           "line 1, column 4: text goes on",
		"[" + strings.Repeat("0,", 1<<21): "line 1, column 2097151: the text holds more than the limit of 1048576",
		"{1:2}":                           "line 1, column 2: invalid JSON",
		strings.Repeat("[", 9):            "line 1, column 9: nesting is deeper than the limit of 8",
		strings.Repeat("1", 1001):         "line 1, column 1: a number is longer",
	} {
		if _, err := Parse(text, withComments); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhitespaceDoesNotLiftTheLimitOnValues(t *testing.T) {
	padded := "[" + strings.Repeat("0,       ", maxValues) + "0]"
	if _, err := Parse(padded, withComments); err == nil {
		t.Error("accepted a text whose compact form is refused")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,"\n",{"b":null}],/**/"a":true}`)
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text, withComments)
		if err != nil {
			return
		}
		printed := string(Printer{}.Append(nil, root))
		again, err := Parse(printed, withComments)
		if err != nil || string(Printer{}.Append(nil, again)) != printed {
			t.Fatalf("%q does not survive a second round: %v", printed, err)
		}
		var want, got any
		if json.Unmarshal([]byte(text), &want) == nil && (json.Unmarshal([]byte(printed), &got) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%q is another value", printed)
		}
	})
}
