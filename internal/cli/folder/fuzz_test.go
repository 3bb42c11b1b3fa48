package folder

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/fuzztest"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const fullManifest = `context: shop
level: backward_transitive
policy: strict
owner: Billing
freshness: 1h
ignore: [drafts, "*.example.json"]
metadata: &m {tags: {'**.card': [PII]}, properties: {a: b}, sensitive: [a]}
files:
  - {path: "t/**", suffix: -value, metadata: *m}
  - path: t/a.avsc
    subjects: [one, ":.dev:two"]
    references: [{name: B, subject: b, version: 2}]
    rules: {domainRules: [{name: r, type: CEL, expr: "true", params: {k: v}, disabled: true}]}
  - {path: c.proto, subject: c}
`

// FuzzManifest reads a text as a manifest, and writes it into one as a name and a property.
func FuzzManifest(f *testing.F) {
	f.Add(fullManifest, fuzztest.Unchanged())
	f.Add(":.dev:a/con.proto", fuzztest.Unchanged())
	mixer := fuzztest.NewMixer(fullManifest)
	f.Fuzz(func(t *testing.T, text string, choices []byte) {
		text = mixer.Vary(text, choices)
		_, err := Load(tree{ManifestName: text, "t/a.avsc": record("A"), "c.proto": proto(), "d.json": "{}"}.fs(), Options{})
		faults, located := errors.AsType[Faults](err)
		if err != nil && !located {
			t.Errorf("no place for %v in %q", err, text)
		}
		for _, fault := range faults {
			if fault.File == nil || fault.Cause == "" {
				t.Errorf("%+v in %q", fault, text)
			}
		}
		if utf8.ValidString(text) {
			checkReadsBack(t, text)
		}
	})
}

func checkReadsBack(t *testing.T, text string) {
	name := registry.ParseName(text)
	if name.Subject == "" || strings.ContainsFunc(text, unicode.IsControl) {
		name = registry.ParseName("plain")
	}
	metadata := &schema.Metadata{Properties: map[string]string{text: text}, Tags: map[string][]string{text: {text}}}
	files, err := Layout([]Subject{{Schema: client.Schema{Subject: name.String(), Content: client.Content{Format: schema.Protobuf, Text: proto(), Metadata: metadata}}}})
	must(t, err)
	loaded, err := Load(files, Options{})
	if err != nil || len(loaded.Entries) != 1 || loaded.Entries[0].Subject != name.String() || !reflect.DeepEqual(loaded.Entries[0].Metadata, metadata) {
		t.Errorf("%q does not come back from %q: %v", text, files[ManifestName].Data, err)
	}
}
