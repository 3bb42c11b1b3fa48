package registry

import (
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

func TestAVersionIsNotServedTheTextOfAnotherWithItsSubmission(t *testing.T) {
	r := openRegistry(t, openStore(t))
	texts := map[string]string{":.a:s": "// secret\nmessage M {}", ":.b:s": "message M {}"}
	for subject, text := range texts {
		given := &client.VersionRecord{Content: client.Content{Format: schema.Protobuf, Text: text}, Submitted: "\ufeffmessage M {}"}
		must(r.Import(t.Context(), []Record{{RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: subject, Version: 1}, Schema: given}}, false))
	}
	s := r.snapshot()
	for subject, want := range texts {
		if got := must(r.SelfContained(t.Context(), s, s.subject(ParseName(subject)).version(1))); got.Text != want {
			t.Errorf("%s has %q", subject, got.Text)
		}
	}
}
