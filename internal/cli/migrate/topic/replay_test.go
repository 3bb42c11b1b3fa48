package topic

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

// A line of a log is a key, a tab and a value. With no tab it is a tombstone.
func recordsOf(lines ...string) (records []*kgo.Record) {
	for offset, line := range lines {
		key, value, hasValue := strings.Cut(line, "\t")
		record := &kgo.Record{Key: []byte(key), Offset: int64(offset), Timestamp: time.UnixMilli(int64(1000 + offset))}
		if hasValue {
			record.Value = []byte(value)
		}
		records = append(records, record)
	}
	return records
}

func replayed(lines ...string) *replay {
	r := newReplay()
	for _, record := range recordsOf(lines...) {
		r.take(record)
	}
	return r
}

func purge(subject string, version int) string {
	return fmt.Sprintf(`{"keytype":"SCHEMA","subject":%q,"version":%d,"magic":1}`, subject, version)
}

func put(subject string, version, id int, text string, more ...string) string {
	return fmt.Sprintf("%s\t"+`{"subject":%q,"version":%d,"id":%d,"schema":%q%s}`, purge(subject, version), subject, version, id, text, strings.Join(more, ""))
}

func about(keytype, subject string) string {
	return fmt.Sprintf(`{"keytype":%q,"subject":%q,"magic":0}`, keytype, subject)
}

const deleted = `,"deleted":true`

func summary(state migrate.State) string {
	var parts []string
	for _, r := range state.Records {
		switch r.Kind {
		case client.VersionKind:
			parts = append(parts, fmt.Sprintf("%s/%d=%d%s%s", r.Subject, r.Version, *r.Schema.ID, r.Schema.Text, map[bool]string{true: "†"}[r.Schema.Deleted]))
		case client.ConfigKind:
			parts = append(parts, fmt.Sprintf("%s~%s%s", r.Subject, r.Config.Level, r.Config.Policy))
		case client.CounterKind:
			parts = append(parts, fmt.Sprint("#", r.LastID))
		default:
			parts = append(parts, r.Subject+string(r.Mode))
		}
	}
	return strings.Join(parts, " ")
}

var logs = map[string]struct {
	lines []string
	want  string
	notes []string
}{
	"the last value wins, however its key is spelled": {[]string{
		put("a", 1, 5, "x"), `{"magic":0,"version":1,"subject":":.:a","keytype":"SCHEMA"}` + "\t" + `{"id":5,"schema":"x","deleted":true,"new":[]}`,
	}, "#5 a/1=5x†", nil},
	"a tombstone leaves the counter": {[]string{put("a", 1, 5, "x"), put("a", 2, 9, "y"), purge("a", 2), purge("b", 1), `{"keytype":"NOOP"}`}, "#9 a/1=5x", nil},
	"a subject's delete takes what exists then": {[]string{
		put("a", 1, 1, "x"), put("a", 4, 4, "w"), about("DELETE_SUBJECT", "a") + "\t" + `{"version":3}`, put("a", 2, 2, "y"), about("DELETE_SUBJECT", "a"),
	}, "#4 a/1=1x† a/2=2y a/4=4w", nil},
	"clearing a subject": {[]string{
		put("a", 1, 1, "x", deleted), put("a", 2, 2, "y"), put("b", 1, 1, "x", deleted), about("CLEAR_SUBJECT", "a") + "\t{}", about("CLEAR_SUBJECT", "b"),
	}, "#2 a/2=2y b/1=1x†", nil},
	"clearing a context": {[]string{put("a", 1, 1, "x", deleted), put(":.c:a", 1, 1, "y", deleted), about("CLEAR_SUBJECT", ":.c:") + "\t{}"}, "#1 a/1=1x†", nil},
	"clearing all":       {[]string{put("a", 1, 1, "x", deleted), put(":.c:a", 1, 1, "y", deleted), `{"keytype":"CLEAR_SUBJECT"}` + "\t{}"}, "#1", nil},
	"an id has one text in a context while it is held": {[]string{
		put("a", 1, 1, "x"), put("b", 1, 1, "x"), purge("a", 1), put("c", 1, 1, "y"), put(":.c:a", 1, 1, "y"), purge("b", 1), put("d", 1, 1, "z"),
	}, ":.c: #1 :.c:a/1=1y d/1=1z", []string{"offset 3, with the key `{\"keytype\":\"SCHEMA\",\"subject\":\"c\",\"version\":1,\"magic\":1}`, was skipped: id 1 already"}},
	"a version that is overwritten": {[]string{put("a", 1, 1, "x"), put("a", 1, 2, "y")}, "#2 a/1=2y", []string{"id 1 by 2"}},
	"configs, modes and contexts": {[]string{
		`{"keytype":"CONFIG","subject":null}` + "\t" + `{"compatibilityLevel":"FULL"}`,
		about("CONFIG", "a") + "\t" + `{"compatibilityLevel":"NONE"}`, about("CONFIG", "a") + "\t" + `{"compatibilityPolicy":"LOGICAL"}`,
		about("MODE", "a") + "\t" + `{"mode":"READONLY"}`, about("MODE", "b") + "\t" + `{"mode":"IMPORT"}`, about("MODE", "b"),
		`{"keytype":"CONTEXT","tenant":"default","context":".c"}` + "\t{}",
		`{"keytype":"CONTEXT","tenant":"default","context":".d"}` + "\t{}", `{"keytype":"CONTEXT","tenant":"default","context":".d"}`,
	}, "~FULL a~LOGICAL :.c: #0 aREADONLY", nil},
	"what cannot be taken": {[]string{
		"\x1b[2J\t{}", "", about("KEK", "a") + "\t{}", purge("a", 1) + "\t", purge("a", 1) + "\t" + `{"id":7,"schema":3}`, purge("a", 1) + "\t" + `{"schema":"x"}`,
		put("a", 0, 1, "x"), put("a", 1, 8, "x", `,"schemaType":"XML"`), put("a", 1, 1, ""), about("CONFIG", "a") + "\tnull",
		about("CONFIG", "a") + "\t" + `{"compatibilityLevel":"SOME"}`, about("MODE", "a") + "\t" + `{"mode":"\u001b"}`, about("DELETE_SUBJECT", "a") + "\t{}",
		`{"keytype":"CONTEXT","tenant":"other","context":".c"}` + "\t{}",
		`{"keytype":"ASSOC","resourceName":"kept","subject":"a"}` + "\t{}",
		`{"keytype":"ASSOC","resourceName":"gone","subject":"a"}` + "\t{}", `{"keytype":"ASSOC","resourceName":"gone","subject":"a"}`,
	}, "#8", []string{
		`\x1b[2J`, "offset 1,", "keytype is unknown", "not a JSON object", "value cannot be read", "no valid id", "no version of a subject", `"XML"`,
		"has no schema", "not a JSON object", "SOME", "offset 11,", "no version", "another tenant", `association of "kept"`,
	}},
	"what is taken with a remark": {[]string{
		purge("a", 1) + "\t" + `{"id":1,"schema":"\ud800"}`, put("b", 1, 2, "x", `,"md5":"?"`), put("c", 1, 3, "", `,"schemaType":"PROTOBUF","metadata":{"properties":{"__enc__":"true"}}`),
	}, "#3 a/1=1\uFFFD b/1=2x c/1=3", []string{"not valid Unicode", "md5", "stays encrypted"}},
}

func TestReplay(t *testing.T) {
	for name, log := range logs {
		state := replayed(log.lines...).state()
		if got := summary(state); got != log.want {
			t.Errorf("%s: got %q, want %q", name, got, log.want)
		}
		if !slices.EqualFunc(state.Notes, log.notes, strings.Contains) {
			t.Errorf("%s: notes:\n%s\nwant %q", name, strings.Join(state.Notes, "\n"), log.notes)
		}
	}
}

func TestAVersionKeepsAllItsParts(t *testing.T) {
	const text = " {\r\n\"é\" : 1}"
	v := replayed(put("a", 1, 5, text, `,"schemaType":"JSON","ts":7,"md5":"AAECAwQFBgcICQoLDA0ODw==","references":[{"name":"n","subject":"later","version":2}]`,
		`,"metadata":{"properties":{"owner":"ann"}},"ruleSet":{"domainRules":[{"name":"r"}]}`)).state().Records[1].Schema
	got := fmt.Sprintln(v.Format, v.Updated, v.GUID, v.References, v.Metadata.Properties, v.RuleSet.DomainRules[0].Name)
	if want := "JSON 1000 00010203-0405-0607-0809-0a0b0c0d0e0f [{n later 2}] map[owner:ann] r\n"; got != want || v.Text != text {
		t.Errorf("got %q with %q, want %q", got, v.Text, want)
	}
}

func TestNothingInDoubtIsGone(t *testing.T) {
	r := replayed(put("kept", 1, 1, "x"), put("purged", 1, 2, "y"), purge("purged", 1), purge("unread", 1)+"\t{")
	gone := func() (subjects []string) {
		for _, subject := range []string{"kept", "purged", "unread", "unseen"} {
			if r.gone(client.RecordKey{Kind: client.VersionKind, Subject: subject, Version: 1}) {
				subjects = append(subjects, subject)
			}
		}
		return subjects
	}
	if got := gone(); !slices.Equal(got, []string{"purged", "unseen"}) {
		t.Errorf("gone: %q", got)
	}
	r.miss(4, 9)
	if got := gone(); !slices.Equal(got, []string{"purged"}) {
		t.Errorf("gone from a topic with a gap: %q", got)
	}
}

func FuzzReplay(f *testing.F) {
	for _, log := range logs {
		f.Add(strings.Join(log.lines, "\n"))
	}
	f.Fuzz(func(t *testing.T, log string) {
		r := replayed(strings.Split(log, "\n")...)
		state := r.state()
		keys, texts := map[client.RecordKey]bool{}, map[string]string{}
		for _, record := range state.Records {
			if keys[record.RecordKey] {
				t.Errorf("%v comes twice", record.RecordKey)
			}
			keys[record.RecordKey] = true
			if v := record.Schema; v != nil {
				id := fmt.Sprint(entryKey{Subject: &record.Subject}.name().Context, ":", *v.ID)
				if text, held := texts[id]; held && text != v.Text || *v.ID > r.lastID || r.gone(record.RecordKey) {
					t.Errorf("%v has the id %s, which is taken, above the counter or gone", record.RecordKey, id)
				}
				texts[id] = v.Text
			}
		}
		if len(texts) != len(r.ids) {
			t.Errorf("%d ids are in use, and %d are held", len(texts), len(r.ids))
		}
		for _, note := range state.Notes {
			if strings.ContainsFunc(strings.ReplaceAll(note, "\t", ""), unicode.IsControl) {
				t.Errorf("a note has a control character: %q", note)
			}
		}
	})
}

func TestOnlyARecordThatStillCountsIsSkipped(t *testing.T) {
	xml := put("a", 1, 1, "x", `,"schemaType":"XML"`)
	for want, logs := range [][][]string{
		{{xml, purge("a", 1)}, {xml, put("a", 1, 1, "x")}, {put("a", 1, 1, "x"), put("b", 1, 1, "y")}, {about("KEK", "a") + "\t{}"}, {"?\t{}", "?"}},
		{{xml}, {xml, put("a", 2, 2, "y")}, {"?\t{}"}, {purge("a", 1) + "\t{"}, {about("CONFIG", "a") + "\tnull"}},
	} {
		for _, lines := range logs {
			if got := replayed(lines...).state().Skipped; len(got) != want {
				t.Errorf("%q skips %q, want %d", lines, got, want)
			}
		}
	}
}
