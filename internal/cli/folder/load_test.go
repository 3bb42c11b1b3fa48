package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/stempel-registry/stempel/internal/cli/folder/foldertest"
	"github.com/stempel-registry/stempel/internal/registry"
)

type tree map[string]string

func (t tree) fs() fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range t {
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return files
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func record(name string, types ...string) string {
	var fields []string
	for i, typ := range types {
		fields = append(fields, fmt.Sprintf("\n{\"name\": \"f%d\", \"type\": %q}", i, typ))
	}
	return fmt.Sprintf(`{"type": "record", "name": %q, "fields": [%s]}`, name, strings.Join(fields, ","))
}

func proto(imports ...string) string {
	text := "syntax = \"proto3\";\n"
	for _, path := range imports {
		text += fmt.Sprintf("import \"%s\";\n", path)
	}
	return text
}

func document(refs ...string) string {
	text := `{"$schema": "http://json-schema.org/draft-07/schema#", "allOf": [true`
	for _, ref := range refs {
		text += fmt.Sprintf(",\n{\"$ref\": \"%s\"}", ref)
	}
	return text + "]}"
}

// summary gives a line for each entry, skipped file or fault.
func summary(files fs.FS, options Options) string {
	loaded, err := Load(files, options)
	if err != nil {
		return filepath.ToSlash(err.Error())
	}
	var lines []string
	for _, e := range loaded.Entries {
		line := strings.TrimSpace(fmt.Sprintf("%s %s%s", e.Subject, e.Level, e.Policy))
		for _, r := range e.References {
			line += fmt.Sprintf(" %s=%s", r.Name, r.Subject)
			if r.Entry == nil {
				line += fmt.Sprintf("@%d", r.Version)
			}
		}
		lines = append(lines, line)
	}
	for _, s := range loaded.Skipped {
		lines = append(lines, "skipped "+filepath.ToSlash(s.Path))
	}
	return strings.Join(lines, "\n")
}

func TestSubjectsReferencesAndOrder(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"avro by type name": {
			tree{"a/order.avsc": record("Order", "Money", "Money"), "z/deep/m.AVSC": record("Money", "long")},
			"m\norder Money=m",
		},
		"the nearest definition": {
			tree{"a/order.avsc": record("Order", "Money"), "a/m1.avsc": record("Money", "int"), "m2.avsc": record("Money", "long")},
			"m1\norder Money=m1\nm2",
		},
		"protobuf roots": {
			tree{"p/shop/order.proto": proto("shop/money.proto", "acme/x.proto", "google/protobuf/any.proto"), "p/shop/money.proto": proto(), "vendor/acme/x.proto": proto()},
			"shop/money.proto\nacme/x.proto\norder shop/money.proto=shop/money.proto acme/x.proto=acme/x.proto",
		},
		"which json counts": {
			tree{
				"order.json": document("types/money.json#/a", "https://shop.example/id"), "types/money.json": `{"a": {"$ref": "unit.json"}}`, "types/unit.json": `{}`,
				"id.json": `{"$id": "https://shop.example/id"}`, "package.json": `{"x": {"$schema": "http://json-schema.org/schema"}}`, "broken.json": `{`,
				"renovate.json": `{"$schema": "https://docs.renovatebot.com/renovate-schema.json"}`, "named.json": `{}`, "old/x.avsc": "{", "a/x.draft.avsc": "{",
				"._order.avsc": "\x00", ".git/x.avsc": "{", "node_modules/x.proto": "{",
				"stempel.yaml": "ignore: [old/, '*.draft.avsc']\nfiles: [{path: ./named.json}, {path: '**', suffix: -value}]",
			},
			"id-value\nnamed-value\nunit-value\nmoney-value unit.json=unit-value\norder-value types/money.json=money-value https://shop.example/id=id-value\n" +
				"skipped a/x.draft.avsc\nskipped broken.json\nskipped node_modules\nskipped old\nskipped package.json\nskipped renovate.json",
		},
		"the manifest": {
			tree{"m.avsc": record("Money"), "t/o.avsc": record("Order", "Money"), "t/p.avsc": record("P", "Gone"), "stempel.yml": `
context: dev
level: full
files:
  - {path: m.avsc, context: "."}
  - {path: "t/*", level: NONE}
  - {path: t/o.avsc, subjects: [a, ":.x:b"], policy: strict}
  - {path: t/p.avsc, references: [{name: Gone, subject: gone, version: 3}, {name: Order, subject: a}]}`},
			"m FULL\n:.dev:a NONESTRICT Money=:.:m\n:.x:b NONESTRICT Money=:.:m\n:.dev:p NONE Gone=gone@3 Order=a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(c.files.fs(), Options{}); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestFaultsHaveTheirFileAndLine(t *testing.T) {
	manifest := func(text string) tree { return tree{"a.avsc": record("A"), "stempel.yaml": text} }
	for name, c := range map[string]struct {
		files tree
		want  []string
	}{
		"one subject": {tree{"a/x.avsc": record("A"), "b/x.proto": proto()}, []string{`d/b/x.proto:1:1: d/a/x.avsc and d/b/x.proto would share the subject "x"`}},
		"cycles": {
			tree{"a.avsc": record("A", "B"), "b.avsc": record("B", "int", "A"), "c.proto": proto("c.proto"), "e.json": document("f.json"), "f.json": document("e.json")},
			[]string{"d/b.avsc:3:24: the files refer to each other in a cycle: d/a.avsc -> d/b.avsc -> d/a.avsc", "d/c.proto:2:", "d/f.json:2:10: the files refer"},
		},
		"missing imports": {
			tree{"a.avsc": record("A", "B"), "u.avsc": record("U", "A"), "c.proto": proto("x.proto", "../y.proto"), "e.json": document("../f.json")},
			[]string{"d/a.avsc:2:24: ", `d/c.proto:2:1: import "x.proto" is not found under "d"`, "d/c.proto:3:", `d/e.json:2:10: $ref "../f.json" is not found`},
		},
		"two definitions": {tree{"a.avsc": record("A", "M"), "x/m.avsc": record("M"), "y/n.avsc": record("M", "int")}, []string{`d/a.avsc:2:24: "M" is defined in both`}},
		"one name for two files": {
			tree{
				"top.json": document("a/a.json", "b/b.json"), "a/a.json": document("c.json"), "b/b.json": document("c.json"), "a/c.json": "{}", "b/c.json": "true",
				"stempel.yaml": "files: [{path: a/c.json, subject: other}]",
			},
			[]string{`d/top.json:3:10: d/a/c.json and d/b/c.json would both be the reference "c.json"`},
		},
		"broken files": {
			tree{"a.json": "{\"a\": 1,,\n" + document()[1:], "b.proto": " \n", "c.json": document() + "x"},
			[]string{"d/a.json:1:9: ", "d/b.proto:1:1: the file is empty", "d/c.json:1:"},
		},
		"yaml":      {manifest("level: FULL\nignore:\n\t- x"), []string{"d/stempel.yaml:3:"}},
		"documents": {manifest("level: FULL\n---\nlevel: NONE"), []string{"d/stempel.yaml:2:1: a second"}},
		"shapes":    {manifest("lvl: FULL\nfiles:\n  a.avsc: {}"), []string{`d/stempel.yaml:1:1: there is no setting "lvl"`, "d/stempel.yaml:3:1: this must be a list"}},
		"values":    {manifest("ignore: ['[']\nfiles:\n- path: a.avsc\n  level: FUL\n- subject: x"), []string{"d/stempel.yaml:1:10: ", "d/stempel.yaml:4:10: unknown", "d/stempel.yaml:5:3: the path"}},
		"no file":   {manifest("files:\n- path: b.avsc"), []string{`d/stempel.yaml:2:9: "b.avsc" is no schema file`}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Load(c.files.fs(), Options{Dir: "d"})
			faults, _ := errors.AsType[Faults](err)
			if !slices.EqualFunc(strings.Split(filepath.ToSlash(faults.Error()), "\n"), c.want, strings.HasPrefix) {
				t.Errorf("got\n%v\nwant\n%s", err, strings.Join(c.want, "\n"))
			}
		})
	}
}

func TestALargeFileIsAFaultOnlyIfItIsASchema(t *testing.T) {
	options := Options{Limits: registry.DefaultSettings().Limits}
	options.Limits.SchemaBytes = 100
	padding := strings.Repeat(" ", 1000)
	if got := summary(tree{"data.json": "{" + padding + "}"}.fs(), options); got != "skipped data.json" {
		t.Error(got)
	}
	if got := summary(tree{"a.json": document() + padding}.fs(), options); !strings.Contains(got, "larger than the limit") {
		t.Error(got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := tree{
		"mes schémas/café.avsc": record("A", "B"), "b.avsc": record("B"), "o.proto": proto("dé jà/m.proto"), "dé jà/m.proto": proto(),
		"j.json": document("d%C3%A9%20j%C3%A0/k.json"), "dé jà/k.json": "{\n}", "stempel.yaml": "files:\n  - path: dé jà/k.json\n    level: FULL\n",
	}
	const want = "b\nk FULL\ndé jà/m.proto\nj d%C3%A9%20j%C3%A0/k.json=k\ncafé B=b\no dé jà/m.proto=dé jà/m.proto"
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	for variant, save := range map[string]func(name, text string) (string, string){
		"clean":    func(name, text string) (string, string) { return name, text },
		"BOM":      func(name, text string) (string, string) { return name, "\ufeff" + text },
		"CRLF":     func(name, text string) (string, string) { return name, strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16LE": func(name, text string) (string, string) { return name, utf16(unicode.LittleEndian, text) },
		"UTF-16BE": func(name, text string) (string, string) { return name, utf16(unicode.BigEndian, text) },
		"extensions": func(name, text string) (string, string) {
			return strings.TrimSuffix(name, filepath.Ext(name)) + strings.ToUpper(filepath.Ext(name)), text
		},
		"accents apart": func(name, text string) (string, string) {
			return strings.NewReplacer("é", "e\u0301", "à", "a\u0300").Replace(name), text
		},
	} {
		saved := tree{}
		for name, text := range clean {
			name, text = save(name, text)
			saved[name] = text
		}
		if got := summary(saved.fs(), Options{}); got != want {
			t.Errorf("%s gives\n%s", variant, got)
		}
	}
}

func TestARepositoryIsOrdered(t *testing.T) {
	loaded, err := Load(foldertest.Repository(1000), Options{})
	must(t, err)
	seen, references := map[*Entry]bool{}, 0
	for _, entry := range loaded.Entries {
		for _, r := range entry.References {
			if references++; !seen[r.Entry] {
				t.Fatalf("%s comes before %s", entry.Subject, r.Subject)
			}
		}
		seen[entry] = true
	}
	if len(seen) != 1000 || references < 1500 {
		t.Errorf("%d entries with %d references", len(seen), references)
	}
}
