package serde_test

import (
	"errors"
	"fmt"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

func withMigration(t *testing.T, c *client.Client, subject string, content client.Content, mode string, disabled bool) client.Schema {
	content.RuleSet = &schema.RuleSet{MigrationRules: []schema.DataRule{{Name: "move", Kind: "TRANSFORM", Type: "JSONATA", Expr: "$", Mode: mode, Disabled: disabled}}}
	return st.Must(c.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: content, Force: true}))
}

func TestAReaderThatNeedsAMigrationIsRefused(t *testing.T) {
	c := st.Connect(t, servertest.Start(t).URL)
	const unregistered = `{"type":"record","name":"shop.User","fields":[]}`
	for i, test := range []struct {
		mode               string
		disabled, up, down bool
	}{{"UPGRADE", false, true, false}, {"DOWNGRADE", false, false, true}, {"UPDOWN", false, true, true}, {"UPDOWN", true, false, false}} {
		topic := fmt.Sprint("t", i)
		first := st.Register(t, c, topic+"-value", schema.Avro, userV1)
		old := framed(first, "\x02a")
		recent := framed(withMigration(t, c, topic+"-value", client.Content{Text: userV2}, test.mode, test.disabled), "\x0e\x02a")
		for j, read := range []struct {
			reader  string
			message []byte
			refused bool
		}{
			{userV2, old, test.up}, {userV2, append(serde.GUID(first.GUID).Append(nil), "\x02a"...), test.up}, {userV1, recent, test.down},
			{userV1, old, false}, {userV2, recent, false}, {"", old, false}, {"", recent, false},
			{unregistered, old, test.up}, {unregistered, recent, test.down},
		} {
			_, err := st.Must(avroserde.NewDeserializer[any](c, read.reader)).Decode(t.Context(), topic, read.message)
			if read.refused != (err != nil) || read.refused && !errors.Is(err, serde.ErrRule) {
				t.Errorf("%+v, read %d: %v", test, j, err)
			}
		}
	}
}

func TestMigrationsInEveryFormatAndNaming(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	old := st.Register(t, c, "shop.User", schema.Avro, userV1)
	withMigration(t, c, "shop.User", client.Content{Text: userV2}, "UPGRADE", false)
	_, err := st.Must(avroserde.NewDeserializer[user](c, userV2, serde.WithNaming(serde.RecordName))).Decode(ctx, "t", framed(old, "\x02a"))
	st.WantError(t, err, serde.ErrRule, `"move" of version 2`)

	old = st.Register(t, c, ":.dev:j", schema.JSON, `{}`)
	withMigration(t, c, ":.dev:j", client.Content{Format: schema.JSON, Text: `{"type":"object"}`}, "UPGRADE", false)
	_, err = st.Must(jsonserde.NewDeserializer[any](c, `{"type":"object"}`, serde.WithSubject(":.dev:j"))).Decode(ctx, "j", framed(old, "{}"))
	st.WantError(t, err, serde.ErrRule, `"move" of version 2`)

	const file = `syntax = "proto3"; package google.protobuf; message Int64Value { int64 %s = 1; }`
	old = st.Register(t, c, "p-value", schema.Protobuf, fmt.Sprintf(file, "cents"))
	recent := withMigration(t, c, "p-value", client.Content{Format: schema.Protobuf, Text: fmt.Sprintf(file, "value")}, "UPDOWN", false)
	d := st.Must(protoserde.NewDeserializer[*wrapperspb.Int64Value](c))
	st.Must(d.Decode(ctx, "p", framed(recent, "\x00")))
	_, err = d.Decode(ctx, "p", framed(old, "\x00"))
	st.WantError(t, err, serde.ErrRule, `"move" of version 2`)
}
