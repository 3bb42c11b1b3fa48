package topic

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

func TestTheTopicOfKeys(t *testing.T) {
	b := start(t)
	source := New(b.Connection, "", "")
	read := func(lines ...string) (keys []client.Record, state migrate.State) {
		records := recordsOf(lines...)
		for _, record := range records {
			record.Topic = DefaultKeysName
		}
		b.must(b.client.ProduceSync(t.Context(), records...).FirstErr())
		state, err := source.Read(t.Context(), func(int) {})
		b.must(err)
		for _, record := range state.Records {
			if record.EncryptionKey != nil {
				keys = append(keys, record)
			}
		}
		return keys, state
	}
	b.write(`{"keytype":"SCHEMA","subject":"s","version":1}` + "\t" + `{"id":1,"schema":"\"int\"","ruleSet":{"domainRules":[{"name":"e","type":"ENCRYPT"}]}}`)
	if _, state := read(); len(state.Skipped) != 1 {
		t.Errorf("a rule encrypts and no keys are there, yet: %q", state.Skipped)
	}
	b.expectFailure(New(b.Connection, "", "mistyped"), "there is no topic")

	_, err := kadm.NewClient(b.client).CreateTopic(t.Context(), 1, 1, nil, DefaultKeysName)
	b.must(err)
	const dek = `{"tenant":"default","kekName":"k","subject":":.dev:s","algorithm":"AES256_SIV","version":2,"type":"DEK"}`
	keys, state := read(
		`{"tenant":"default","name":"k","type":"KEK"}`+"\t"+`{"name":"k","kmsType":"t","kmsKeyId":"x","kmsProps":{},"shared":false,"deleted":false,"type":"KEK"}`,
		dek+"\t"+`{"encryptedKeyMaterial":"b25l","deleted":true,"type":"DEK"}`)
	want := client.RecordKey{Kind: client.DEKKind, KEK: "k", Subject: ":.dev:s", Algorithm: client.AES256SIV, Version: 2}
	if len(keys) != 2 || len(state.Skipped) > 0 || keys[0].EncryptionKey.KMSKeyID != "x" || keys[1].RecordKey != want {
		t.Fatalf("%+v, %q", keys, state.Skipped)
	}
	if key := keys[1].EncryptionKey; string(key.EncryptedKeyMaterial) != "one" || !key.Deleted || key.Timestamp != 1001 {
		t.Errorf("%+v", key)
	}
	if keys, state = read(dek + "\t{"); len(keys) != 2 || len(state.Skipped) != 1 {
		t.Errorf("after a broken record: %+v, %q", keys, state.Skipped)
	}
	if keys, state = read(dek); len(keys) != 1 || len(state.Skipped) > 0 {
		t.Errorf("after a tombstone: %+v, %q", keys, state.Skipped)
	}
}
