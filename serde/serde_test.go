package serde_test

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

type user struct {
	Name string `avro:"name"`
}

const (
	userV1 = `{"type":"record","name":"shop.User","fields":[{"name":"name","type":"string"}]}`
	userV2 = `{"type":"record","name":"shop.User","fields":[{"name":"age","type":"int","default":7},{"name":"name","type":"string"}]}`
)

func write(t *testing.T, c *client.Client, topic string, options ...serde.Option) ([]byte, error) {
	return st.Must(avroserde.NewSerializer[*user](c, userV1, options...)).Append(t.Context(), nil, topic, &user{"a"})
}

func framed(s client.Schema, payload string) []byte {
	return append(serde.ID(int32(s.ID)).Append(nil), payload...)
}

func TestSubjectNames(t *testing.T) {
	c := st.Connect(t, servertest.Start(t).URL)
	for _, option := range []serde.Option{
		serde.Normalize(), serde.ForKeys(), serde.WithNaming(serde.RecordName), serde.WithNaming(serde.TopicRecordName), serde.WithSubject(":.dev:s"),
	} {
		message := st.Must(write(t, c, "t", option))
		if got := st.Must(st.Must(avroserde.NewDeserializer[user](c, "", option)).Decode(t.Context(), "t", message)); got.Name != "a" {
			t.Error(got)
		}
	}
	got := st.Must(c.Subjects(t.Context(), client.SubjectsRequest{}))
	if slices.Sort(got); !slices.Equal(got, []string{":.dev:s", "shop.User", "t-key", "t-shop.User", "t-value"}) {
		t.Error(got)
	}
	if _, err := write(t, c, ""); err == nil {
		t.Error("an empty topic names a subject")
	}
}

func TestAMessageCopiedToAnotherTopicIsRead(t *testing.T) {
	c := st.Connect(t, servertest.Start(t).URL)
	st.Register(t, c, "used-value", schema.Avro, userV2)
	message, d := st.Must(write(t, c, "t")), st.Must(avroserde.NewDeserializer[user](c, ""))
	for _, topic := range []string{"unused", "used"} {
		if got, err := d.Decode(t.Context(), topic, message); got.Name != "a" {
			t.Error(topic, err)
		}
	}
}

func TestChoosingTheSchema(t *testing.T) {
	c := st.Connect(t, servertest.Start(t).URL)
	_, err := write(t, c, "t", serde.LookupOnly())
	st.WantError(t, err, client.ErrSubjectNotFound, "t-value")
	v1 := st.Register(t, c, "t-value", schema.Avro, userV1)
	if got := st.Must(write(t, c, "t", serde.LookupOnly())); !bytes.Equal(got, framed(v1, "\x02a")) {
		t.Errorf("lookup: %q", got)
	}
	stable := map[string]string{"stage": "stable"}
	tagged := st.Must(c.Register(t.Context(), client.RegisterRequest{Subject: "t-value", Content: client.Content{Text: userV1, Metadata: &schema.Metadata{Properties: stable}}}))
	v2 := st.Must(c.Register(t.Context(), client.RegisterRequest{Subject: "t-value", Content: client.Content{Text: userV2, Metadata: &schema.Metadata{}}}))
	for want, option := range map[string]serde.Option{
		string(framed(v2, "\x0e\x02a")): serde.UseLatest(),
		string(framed(tagged, "\x02a")): serde.UseLatestWithMetadata(stable),
		string(framed(v1, "\x02a")):     serde.UseSchema(serde.ID(int32(v1.ID))),
	} {
		if got := st.Must(write(t, c, "t", option)); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := st.Must(write(t, c, "t", serde.UseSchema(serde.GUID(v2.GUID)))); !bytes.Equal(got, framed(v2, "\x0e\x02a")) {
		t.Errorf("by GUID: %q", got)
	}
	if _, err := avroserde.NewSerializer[user](c, userV1, serde.UseLatest(), serde.LookupOnly()); err == nil {
		t.Error("two choices are taken")
	}
}

func TestHeadersAndTombstones(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	s, d := st.Must(avroserde.NewSerializer[*user](c, userV1)), st.Must(avroserde.NewDeserializer[*user](c, userV1))
	payload, header, err := s.AppendWithHeader(ctx, nil, "t", &user{"a"})
	guid := st.Must(c.Latest(ctx, "t-value")).GUID
	if err != nil || string(payload) != "\x02a" || header.Key != "__value_schema_id" || string(header.Value) != "\x01"+string(guid[:]) {
		t.Fatal(payload, header, err)
	}
	stale, other := serde.Header{Key: header.Key, Value: []byte{9}}, serde.Header{Key: serde.KeyHeader, Value: []byte{9}}
	if got := st.Must(d.Decode(ctx, "t", payload, stale, header, other)); got.Name != "a" {
		t.Error(got)
	}
	if st.Must(s.Append(ctx, []byte("used"), "t", nil)) != nil || st.Must(d.Decode(ctx, "t", nil, header)) != nil {
		t.Error("a tombstone did not pass through")
	}
	if _, err := st.Must(avroserde.NewDeserializer[user](c, "")).Decode(ctx, "t", nil); !errors.Is(err, serde.ErrTombstone) {
		t.Error(err)
	}
}

func TestLatestIsRefreshedAndCachesOutliveTheRegistry(t *testing.T) {
	server, ctx := servertest.Start(t), t.Context()
	c := st.Connect(t, server.URL)
	st.Register(t, c, "t-value", schema.Avro, userV1)
	s := st.Must(avroserde.NewSerializer[*user](c, userV1, serde.UseLatest(), serde.RefreshAfter(time.Millisecond)))
	d := st.Must(avroserde.NewDeserializer[user](c, userV1))
	message := st.Must(s.Append(ctx, nil, "t", &user{"a"}))
	want := framed(st.Register(t, c, "t-value", schema.Avro, userV2), "\x0e\x02a")
	for deadline := time.Now().Add(10 * time.Second); !bytes.Equal(message, want); time.Sleep(time.Millisecond) {
		if message = st.Must(s.Append(ctx, nil, "t", &user{"a"})); time.Now().After(deadline) {
			t.Fatalf("still %q", message)
		}
	}
	st.Must(d.Decode(ctx, "t", message))
	server.Stop()
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			for range 20 {
				if got, err := d.Decode(ctx, "t", st.Must(s.Append(ctx, nil, "t", &user{"b"}))); got.Name != "b" {
					t.Error(got, err)
				}
				time.Sleep(time.Millisecond)
			}
		})
	}
	users.Wait()
	_, err := d.Decode(ctx, "t", framed(client.Schema{ID: 99}, ""))
	st.WantError(t, err, client.ErrUnavailable, "schema 99")
}

func TestAnEnabledRuleIsNeverSkipped(t *testing.T) {
	c := st.Connect(t, servertest.Start(t).URL)
	for _, test := range []struct {
		topic, mode           string
		disabled, write, read bool
	}{{"both", "WRITEREAD", false, false, false}, {"write", "WRITE", false, false, true}, {"read", "READ", false, true, false}, {"off", "WRITEREAD", true, true, true}} {
		rule := schema.DataRule{Name: "named", Kind: "CONDITION", Type: "CEL", Expr: "message.name != ''", Mode: test.mode, Disabled: test.disabled}
		content := client.Content{Text: userV1, RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{rule}}}
		registered := st.Must(c.Register(t.Context(), client.RegisterRequest{Subject: test.topic + "-value", Content: content}))
		for _, option := range []serde.Option{serde.Normalize(), serde.UseLatest(), serde.UseSchema(serde.ID(int32(registered.ID)))} {
			if _, err := write(t, c, test.topic, option); test.write != (err == nil) || !test.write && !errors.Is(err, serde.ErrRule) {
				t.Errorf("writing to %s: %v", test.topic, err)
			}
		}
		_, err := st.Must(avroserde.NewDeserializer[user](c, "")).Decode(t.Context(), test.topic, framed(registered, "\x02a"))
		if test.read != (err == nil) || !test.read && !errors.Is(err, serde.ErrRule) {
			t.Errorf("reading from %s: %v", test.topic, err)
		}
	}
}

func TestTheCacheKeepsToItsOptions(t *testing.T) {
	server := servertest.Start(t)
	c, ctx := st.Connect(t, server.URL), t.Context()
	forgetful := st.Must(avroserde.NewSerializer[*user](c, userV1, serde.LookupOnly(), serde.CacheSize(1), serde.RememberFailures(0)))
	usual := st.Must(avroserde.NewSerializer[*user](c, userV1, serde.LookupOnly(), serde.RememberFailures(time.Hour)))
	writes := func(topic string) (byForgetful, byUsual bool) {
		_, forgetfulErr := forgetful.Append(ctx, nil, topic, &user{})
		_, usualErr := usual.Append(ctx, nil, topic, &user{})
		return forgetfulErr == nil, usualErr == nil
	}
	writes("late")
	for _, topic := range []string{"late", "a", "b"} {
		st.Must(write(t, c, topic))
	}
	if byForgetful, byUsual := writes("late"); !byForgetful || byUsual {
		t.Errorf("after a failure they write: %v, %v", byForgetful, byUsual)
	}
	writes("a")
	writes("b")
	server.Stop()
	if byForgetful, byUsual := writes("a"); byForgetful || !byUsual {
		t.Errorf("without the registry they write: %v, %v", byForgetful, byUsual)
	}
}
