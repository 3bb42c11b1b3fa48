package folder

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

func TestAnySubjectsReadBackAsThemselves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"a", "A", "/", "/", "..", ".", "\\", "é", "e\u0301", "ß", "ss", "K", "\u212a", " ", ".proto", ".PROTO", ".json", ".avsc", "con", "NUL", "*", "[", "{", ":", "#", "'", "+2",
		"node_modules", "stempel.yaml", "contexts", ".git", "null", "~", "\u2028", "\u202e", strings.Repeat("長", 90),
	}
	word := func() (text string) {
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	var subjects []Subject
	wanted := map[string]Subject{}
	for len(subjects) < 1500 {
		name := registry.ParseName([]string{"", "", ":.dev:", ":.DEV:", ":...:"}[random.IntN(5)] + word() + []string{"", ".proto", ".json"}[random.IntN(3)])
		if _, taken := wanted[name.String()]; taken || name.Subject == "" {
			continue
		}
		s := Subject{Schema: client.Schema{Subject: name.String(), Version: 2, Content: []client.Content{
			{Format: schema.Avro, Text: record("A")}, {Format: schema.Protobuf, Text: proto()}, {Format: schema.JSON, Text: "{}"},
		}[random.IntN(3)]}}
		if len(subjects) > 0 && random.IntN(3) == 0 {
			target := registry.ParseName(subjects[random.IntN(len(subjects))].Subject)
			s.References = []schema.Reference{{Name: word(), Subject: ":" + target.Context + ":" + target.Subject, Version: 1 + random.IntN(2)}}
			s.Metadata, s.Level = &schema.Metadata{Properties: map[string]string{word(): word() + "\r\n" + word(), "b": " " + word() + "\n" + word(), "<<": "\n\t"}}, schema.Full
			s.RuleSet = &schema.RuleSet{DomainRules: []schema.DataRule{{Name: word(), OnFailure: "DLQ"}}}
		}
		subjects, wanted[s.Subject] = append(subjects, s), s
	}
	files, err := Layout(subjects)
	must(t, err)
	dir := t.TempDir()
	_, err = Write(dir, files, false)
	must(t, err)
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		for _, other := range names {
			if strings.EqualFold(name, other) {
				t.Errorf("%q and %q collide", name, other)
			}
		}
		if names = append(names, name); strings.ContainsAny(name, `\:*?"<>|`) {
			t.Errorf("Windows refuses %q", name)
		}
		return err
	}))
	loaded, err := Load(os.DirFS(dir), Options{})
	must(t, err)
	if len(loaded.Entries) != len(subjects) {
		t.Fatalf("%d entries", len(loaded.Entries))
	}
	for _, entry := range loaded.Entries {
		want := wanted[entry.Subject]
		got := Subject{Level: entry.Level, Schema: client.Schema{Subject: entry.Subject, Version: 2, Content: client.Content{
			Format: entry.Format, Text: want.Text, Metadata: entry.Metadata, RuleSet: entry.RuleSet,
		}}}
		for _, r := range entry.References {
			if r.Entry != nil {
				r.Version = 2
			}
			got.References = append(got.References, r.Reference)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v %q\nwant %+v %q", got, got.Metadata, want, want.Metadata)
		}
	}
}

func TestWriteKeepsWhatIsThere(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	must(t, os.CopyFS(dir, tree{"b.avsc": "mine", "c.avsc": "same\r\n"}.fs()))
	files := tree{"a.avsc": "new", "b.avsc": "theirs", "c.avsc": "same\n"}.fs()
	_, err := Write(dir, files, false)
	if held, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "b.avsc") || len(held) != 2 {
		t.Errorf("%v, with %v", err, held)
	}
	if written, err := Write(dir, files, true); err != nil || len(written) != 2 {
		t.Errorf("wrote %v: %v", written, err)
	}
	must(t, os.Symlink(outside, filepath.Join(dir, "out")))
	must(t, os.Symlink(filepath.Join(outside, "x"), filepath.Join(dir, "link.avsc")))
	for _, name := range []string{"out/a.avsc", "link.avsc"} {
		_, err := Write(dir, tree{name: "x"}.fs(), true)
		if held, _ := os.ReadDir(outside); err == nil || len(held) > 0 {
			t.Errorf("%s: %v, with %v", name, err, held)
		}
	}
}
