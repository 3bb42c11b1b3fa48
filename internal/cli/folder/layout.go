package folder

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// Subject is a subject's latest version, with the subject's own settings.
type Subject struct {
	client.Schema
	Level  schema.Level
	Policy schema.Policy
}

// Layout returns a folder that [Load] reads as the subjects. Its manifest has
// only what the files alone would not give.
func Layout(subjects []Subject) (Files, error) {
	files, namer, latest := Files{}, newNamer(), map[string]int{}
	rules := make([]fileRule, len(subjects))
	for i, s := range subjects {
		name := registry.ParseName(s.Subject)
		rules[i] = fileRule{Path: namer.pathFor(name, s.Format), Subject: s.Subject, settings: settings{
			Level: string(s.Level), Policy: string(s.Policy), Metadata: unstamped(s.Metadata), Rules: ruleSetOf(s.RuleSet),
		}}
		if s.Format != schema.Avro && s.Format != schema.JSON && s.Format != schema.Protobuf {
			return nil, fmt.Errorf("subject %q has the unknown format %q", s.Subject, s.Format)
		}
		files[rules[i].Path], latest[name.String()] = &fstest.MapFile{Data: laidOut(s.Content), Mode: 0o644}, s.Version
	}
	// Two trial readings tell what goes without saying. References come first,
	// since an import gives a file its subject.
	l, err := trial(files, rules)
	if err != nil {
		return nil, err
	}
	l.order(l.entries())
	faulty := map[string]bool{}
	for _, fault := range l.faults {
		faulty[fault.File.Path] = true
	}
	for i, s := range subjects {
		path, wanted := l.pathOf(rules[i].Path), referencesFor(s, latest)
		same := func(a Reference, b reference) bool { return reference(a.Reference) == b }
		if entries := l.byPath[path].entries; faulty[path] || len(entries) == 0 || !slices.EqualFunc(entries[0].References, wanted, same) {
			rules[i].References = &wanted
		}
		rules[i].Subject = ""
	}
	if l, err = trial(files, rules); err != nil {
		return nil, err
	}
	var m manifest
	for i, s := range subjects {
		rule, found := rules[i], l.byPath[l.pathOf(rules[i].Path)]
		if !slices.Equal(found.subjects(), []string{s.Subject}) {
			rule.Subject = s.Subject
		}
		if rule.Subject != "" || rule.References != nil || rule.settings != (settings{}) || s.Format == schema.JSON && !declaresDialect(s.Text) {
			m.Files = append(m.Files, rule)
		}
	}
	var text bytes.Buffer
	text.WriteString("# Settings for stempel check, plan and apply.\n")
	if len(m.Files) > 0 {
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode(&m); err != nil {
			return nil, err
		}
		if err := encoder.Close(); err != nil {
			return nil, err
		}
	}
	files[ManifestName] = &fstest.MapFile{Data: text.Bytes(), Mode: 0o644}
	return files, nil
}

func trial(files Files, rules []fileRule) (*loading, error) {
	l := newLoading(Listed(files), Options{})
	l.manifest.Files = rules
	if err := l.discover(); err != nil {
		return nil, err
	}
	l.link()
	return l, nil
}

// referencesFor pins only those that do not point at the latest version of a subject in the folder.
func referencesFor(s Subject, latest map[string]int) []reference {
	references := make([]reference, len(s.References))
	for i, r := range s.References {
		if r.Version == client.Latest || r.Version == latest[Qualified(r.Subject, registry.ParseName(s.Subject).Context)] {
			r.Version = 0
		}
		references[i] = reference(r)
	}
	return references
}

// unstamped leaves out the version's number, which the next version could not keep.
func unstamped(m *schema.Metadata) *metadata {
	const stamp = "confluent:version"
	if _, stamped := m.Property(stamp); !stamped {
		return (*metadata)(m)
	}
	rest := metadata{m.Tags, maps.Clone(m.Properties), m.Sensitive}
	if delete(rest.Properties, stamp); len(rest.Tags)+len(rest.Properties)+len(rest.Sensitive) == 0 {
		return nil
	}
	return &rest
}

// laidOut indents JSON, which a registry keeps on one line.
func laidOut(content client.Content) []byte {
	text := jsontext.Value(content.Text)
	if content.Format == schema.Protobuf || text.Indent(jsontext.WithIndent("  ")) != nil {
		return []byte(content.Text)
	}
	if len(text) >= registry.DefaultSettings().Limits.SchemaBytes {
		return []byte(content.Text)
	}
	return append(text, '\n')
}
