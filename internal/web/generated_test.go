package web_test

import (
	"bytes"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"github.com/a-h/templ/generator"
	parser "github.com/a-h/templ/parser/v2"
)

func TestGeneratedCodeIsCurrent(t *testing.T) {
	templates, _ := filepath.Glob("*.templ")
	generated, _ := filepath.Glob("*_templ.go")
	if len(templates) == 0 || len(templates) != len(generated) {
		t.Errorf("the templates %v and the generated files %v do not pair up", templates, generated)
	}
	for _, name := range templates {
		path := "internal/web/" + name
		got, err := os.ReadFile(strings.TrimSuffix(name, ".templ") + "_templ.go")
		if err != nil || !bytes.Equal(got, generate(t, name, path)) {
			t.Errorf("the code of %s is out of date. In the repository's root, run: go run github.com/a-h/templ/cmd/templ@%s generate -f %s", name, templ.Version(), path)
		}
	}
}

// generate gives the code that templ's command writes for a file.
func generate(t *testing.T, name, pathFromRoot string) []byte {
	t.Helper()
	template, err := parser.Parse(name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	var code bytes.Buffer
	if _, err := generator.Generate(template, &code, generator.WithVersion(templ.Version()), generator.WithFileName(pathFromRoot)); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	formatted, err := format.Source(code.Bytes())
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return formatted
}
