package confluent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/testcases"
)

// TestScripts runs each file of testdata against a new server. A script has
// these lines, and comments after #:
//
//	let NAME text      $NAME then stands for the text as a JSON string; \n breaks a line
//	METHOD /path body  a request
//	STATUS json        what its answer must contain: see contains
//	restart            stops the server and starts it on the same store
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			script, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			runScript(t, path, string(script))
		})
	}
}

func runScript(t *testing.T, path, script string) {
	server := servertest.Start(t)
	texts := map[string]string{}
	expand := func(text string) string {
		return os.Expand(text, func(name string) string { return texts[name] })
	}
	var request, answer string
	var status int
	for number, line := range strings.Split(script, "\n") {
		word, rest, _ := strings.Cut(line, " ")
		wanted, notStatus := strconv.Atoi(word)
		switch {
		case word == "" || word == "#":
		case word == "restart":
			server.Restart()
		case word == "let":
			name, text, _ := strings.Cut(rest, " ")
			texts[name] = quote(strings.ReplaceAll(text, `\n`, "\n"))
		case notStatus != nil:
			target, body, _ := strings.Cut(rest, " ")
			request = line
			status, answer = server.Send(word, target, expand(body))
		case status != wanted || rest != "" && !containsJSON(t, answer, expand(rest)):
			t.Fatalf("%s:%d: %s\n got %d %s\nwant %s", path, number+1, request, status, answer, expand(line))
		}
	}
}

func TestScenariosFromTheField(t *testing.T) {
	server := servertest.Start(t)
	for i, scenario := range testcases.Scenarios(t) {
		t.Run(scenario.ID, func(t *testing.T) {
			replacements := []string{"{s}", fmt.Sprint("run", i)}
			fill := func(text string) string { return strings.NewReplacer(replacements...).Replace(text) }
			for _, step := range scenario.Steps {
				status, answer := server.Send(step.Method, fill(step.Path), fill(string(step.Body)))
				if status != step.Status || step.Expect != "" && !containsJSON(t, answer, fill(string(step.Expect))) {
					t.Fatalf("%s %s\n got %d %s\nwant %d %s", step.Method, step.Path, status, answer, step.Status, fill(string(step.Expect)))
				}
				for name, field := range step.Save {
					value := decode[map[string]any](t, answer)[field]
					encoded, _ := json.Marshal(value)
					replacements = append(replacements, `"{`+name+`}"`, string(encoded), "{"+name+"}", strings.Trim(string(encoded), `"`))
				}
			}
		})
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Errorf("%.300s: %v", text, err)
	}
	return value
}

func containsJSON(t testing.TB, got, want string) bool {
	t.Helper()
	return contains(decode[any](t, got), decode[any](t, want))
}

// contains lets an object have further keys, unless it is wanted empty. A
// wanted null means that the key is absent, and a string that starts with ~
// need only occur in the other.
func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			_, present := object[key]
			ok = ok && present == (value != nil) && contains(object[key], value)
		}
		return ok && (len(want) > 0 || len(object) == 0)
	case []any:
		array, ok := got.([]any)
		return ok && slices.EqualFunc(array, want, contains)
	case string:
		if part, partial := strings.CutPrefix(want, "~"); partial {
			text, _ := got.(string)
			return strings.Contains(text, part)
		}
	}
	return got == want
}
