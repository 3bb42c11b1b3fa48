package folder

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

func published(t *testing.T) *jsonschema.Schema {
	compiled, err := jsonschema.NewCompiler().Compile("../../../docs/stempel.schema.json")
	must(t, err)
	return compiled
}

func fieldsOf(typ reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range typ.Fields() {
		if name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); option == "inline" {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name != "" {
			fields[name] = field.Type
		}
	}
	return fields
}

func TestThePublishedSchemaHasTheManifestsShape(t *testing.T) {
	var compare func(place string, typ reflect.Type, s *jsonschema.Schema)
	compare = func(place string, typ reflect.Type, s *jsonschema.Schema) {
		if s.Ref != nil {
			s = s.Ref
		}
		if typ.Kind() == reflect.Pointer {
			typ = typ.Elem()
		}
		if s.Enum != nil {
			want := map[string]any{"level": schema.Levels(), "policy": schema.Policies()}[place]
			a, _ := yaml.Marshal(want)
			if b, _ := yaml.Marshal(s.Enum.Values); string(a) != string(b) {
				t.Errorf("%s has the values %v", place, s.Enum.Values)
			}
			return
		}
		kinds := map[reflect.Kind]string{reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}
		if !slices.Contains(s.Types.ToStrings(), kinds[typ.Kind()]) {
			t.Fatalf("%s is %v, but published as %v", place, typ, s.Types)
		}
		switch typ.Kind() {
		case reflect.Slice:
			compare(place, typ.Elem(), s.Items.(*jsonschema.Schema))
		case reflect.Map:
			compare(place, typ.Elem(), s.AdditionalProperties.(*jsonschema.Schema))
		case reflect.Struct:
			fields := fieldsOf(typ)
			if want, got := slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(s.Properties)); !slices.Equal(want, got) || s.AdditionalProperties != false {
				t.Fatalf("%s has %v, but %v are published", place, want, got)
			}
			for name, field := range fields {
				compare(name, field, s.Properties[name])
			}
		}
	}
	compare("the top", reflect.TypeFor[manifest](), published(t))
}

func TestThePublishedSchemaAgreesWithTheParser(t *testing.T) {
	valid := map[string]bool{
		"": true, "metadata: {properties: {n: 1}}": true, "files: [{path: a, references: []}]": true,
		"level: SOME": false, "context: ':.a:'": false, "files: [{subject: a}]": false, "files: [{path: a, subject: a, subjects: [b]}]": false,
		"files: [{path: a, references: [{name: a}]}]": false, "files: [{path: a, subjects: ['']}]": false, "ignore: ['']": false,
	}
	guide, err := os.ReadFile("../../../docs/git.md")
	must(t, err)
	example := regexp.MustCompile("(?s)```yaml\n(# yaml-language-server.*?)```").FindSubmatch(guide)
	valid[string(example[1])] = true
	compiled := published(t)
	for text, want := range valid {
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		_, faults := parseManifest(&textfile.File{Text: text})
		if err := compiled.Validate(value); (err == nil) != want || (len(faults) == 0) != want {
			t.Errorf("%q: the schema says %v, the parser %v", text, err, faults)
		}
	}
}
