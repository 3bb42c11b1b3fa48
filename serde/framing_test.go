package serde_test

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/jsonserde"
)

// versionID returns the latest version's UUID as Glue and as Azure write it.
func versionID(t testing.TB, c *client.Client, subject string) (raw, digits string) {
	id := st.Must(c.VersionWithUUID(t.Context(), client.VersionRequest{Subject: subject})).UUID
	return string(id[:]), hex.EncodeToString(id[:])
}

func zipped(plain string) string {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	st.Must(0, errors.Join(errorOf(io.WriteString(w, plain)), w.Close()))
	return out.String()
}

func errorOf[T any](_ T, err error) error { return err }

func header(key, value string) serde.Header { return serde.Header{Key: key, Value: []byte(value)} }

func TestOneDeserializerReadsEveryFraming(t *testing.T) {
	server := servertest.Start(t)
	c, ctx := st.Connect(t, server.URL), t.Context()
	registered := st.Register(t, c, "t-value", schema.Avro, userV1)
	raw, digits := versionID(t, c, "t-value")
	d := st.Must(avroserde.NewDeserializer[user](c, userV2))
	read := func(message string, headers ...serde.Header) {
		t.Helper()
		if got, err := d.Decode(ctx, "t", []byte(message), headers...); got.Name != "a" {
			t.Errorf("%q %q: %v, %v", message, headers, got, err)
		}
	}
	confluent := string(framed(registered, "\x02a"))
	for framing, want := range map[serde.Framing]string{
		serde.Confluent: confluent,
		serde.Glue:      "\x03\x00" + raw + "\x02a",
		serde.Azure:     "\x2cavro/binary+" + digits + "\x02a",
		serde.AzureBeta: "\x00\x00\x00\x00" + digits + "\x02a",
	} {
		for _, choice := range []serde.Option{serde.Normalize(), serde.LookupOnly(), serde.UseLatest(), serde.UseSchema(serde.ID(1)),
			serde.UseSchema(serde.GUID(registered.GUID)), serde.UseSchema(serde.VersionUUID([16]byte([]byte(raw))))} {
			if got, err := write(t, c, "t", serde.WithFraming(framing), choice); string(got) != want {
				t.Errorf("framing %d: %q, %v", framing, got, err)
			}
		}
		read(want)
	}
	server.Stop()
	read("\x03\x05" + raw + zipped("\x02a"))
	read("\x02a", serde.ContentType("avro/binary+"+digits))
	read("\x02a", header("Content-Type", "avro/binary+"+strings.ToUpper(digits)), header("schemaId", "7"))
	read(confluent, serde.ContentType("application/json"), serde.ContentType("application/json+"+digits), header("schemaId", digits))
	read("\x02a", serde.ContentType("avro/binary+gone"), header(serde.ValueHeader, confluent[:5]))
}

func TestAzuresHeadersAndContentTypes(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	azure := serde.WithFraming(serde.Azure)
	payload, got, err := st.Must(avroserde.NewSerializer[*user](c, userV1, azure)).AppendWithHeader(ctx, nil, "a", &user{"a"})
	_, avroID := versionID(t, c, "a-value")
	if string(payload) != "\x02a" || got.Key != "content-type" || string(got.Value) != "avro/binary+"+avroID {
		t.Errorf("%q %q %v", payload, got, err)
	}
	s := st.Must(jsonserde.NewSerializer[int](c, `{"type":"integer"}`, azure))
	payload, got, err = s.AppendWithHeader(ctx, nil, "j", 7)
	_, id := versionID(t, c, "j-value")
	if string(payload) != "7" || got.Key != "schemaId" || string(got.Value) != id {
		t.Errorf("%q %q %v", payload, got, err)
	}
	_, contentType, err := s.AppendWithContentType(ctx, nil, "j", 7)
	prefixed := st.Must(s.Append(ctx, nil, "j", 7))
	if contentType != "application/json+"+id || string(prefixed) != "\x20"+id+"7" {
		t.Errorf("%q %q %v", contentType, prefixed, err)
	}
	d := st.Must(jsonserde.NewDeserializer[int](c, ""))
	if st.Must(d.Decode(ctx, "", payload, got))+st.Must(d.Decode(ctx, "", payload, serde.ContentType(contentType)))+st.Must(d.Decode(ctx, "", prefixed)) != 21 {
		t.Error("misread")
	}
	st.WantError(t, errorOf(d.Decode(ctx, "", payload, serde.ContentType("avro/binary+"+id))), serde.ErrMismatch, "says that it holds AVRO")
	st.WantError(t, errorOf(st.Must(jsonserde.NewDeserializer[int](c, "", serde.ForKeys())).Decode(ctx, "", payload, got)), serde.ErrUnframed, "0x37")
	for _, options := range [][]serde.Option{{azure, serde.ForKeys()}, {serde.WithFraming(serde.Glue)}} {
		if _, _, err := st.Must(avroserde.NewSerializer[*user](c, userV1, options...)).AppendWithHeader(ctx, nil, "a", &user{}); err == nil {
			t.Error("wrote a header that no reader heeds")
		}
	}
}

func TestBareBytesAreRawOnlyForConfluent(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	d := st.Must(avroserde.NewDeserializer[[]byte](c, ""))
	asJSON := st.Must(serde.NewJSONDeserializer(c, []serde.Transcoder{avroserde.Transcoder{}}))
	for framing, size := range map[serde.Framing]int{serde.Confluent: 5 + 2, serde.Glue: 18 + 3, serde.Azure: 45 + 3} {
		message := st.Must(st.Must(avroserde.NewSerializer[[]byte](c, `"bytes"`, serde.WithFraming(framing))).Append(ctx, nil, "t", []byte("ab")))
		if len(message) != size || string(st.Must(d.Decode(ctx, "t", message))) != "ab" || string(st.Must(asJSON.Decode(ctx, "t", message))) != `"ab"` {
			t.Errorf("framing %d: %q", framing, message)
		}
	}
}

func TestConfluentsMessageIsNotTakenForTheBetaForm(t *testing.T) {
	server := servertest.Start(t)
	c := st.Connect(t, server.URL)
	server.Send("PUT", "/mode", `{"mode":"IMPORT"}`)
	st.Must(c.Register(t.Context(), client.RegisterRequest{Subject: "t-value", ID: new(int('a')), Version: 1, Content: client.Content{Text: `"bytes"`}}))
	proxy := httputil.NewSingleHostReverseProxy(st.Must(url.Parse(server.URL)))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/stempel/") {
			http.NotFound(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer other.Close()
	const payload = "bcdef0123454789a0cdef0123456789\x02a"
	for _, address := range []string{server.URL, other.URL} {
		d := st.Must(avroserde.NewDeserializer[[]byte](st.Connect(t, address), ""))
		if got, err := d.Decode(t.Context(), "t", []byte("\x00\x00\x00\x00a"+payload)); string(got) != payload {
			t.Errorf("%q, %v", got, err)
		}
	}
	raw, digits := versionID(t, c, "t-value")
	d := st.Must(avroserde.NewDeserializer[[]byte](c, ""))
	if got, err := d.Decode(t.Context(), "t", []byte("\x00\x00\x00\x00"+digits+"\x02a")); string(got) != "a" {
		t.Errorf("%q, %v", got, err)
	}
	d = st.Must(avroserde.NewDeserializer[[]byte](st.Connect(t, other.URL), ""))
	st.WantError(t, errorOf(d.Decode(t.Context(), "t", []byte("\x03\x00"+raw+"\x00"))), client.ErrNotFound, "only Stempel")
}

func TestAVersionBringsItsContextReferencesAndRules(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	st.Register(t, c, ":.dev:user", schema.Avro, userV1)
	st.Register(t, c, ":.dev:list", schema.Avro, `{"type":"array","items":"shop.User"}`, schema.Reference{Name: "shop.User", Subject: "user", Version: 1})
	raw, _ := versionID(t, c, ":.dev:list")
	st.Must(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: ":.dev:list"}))
	d := st.Must(avroserde.NewDeserializer[[]user](c, ""))
	if got, err := d.Decode(ctx, "t", []byte("\x03\x00"+raw+"\x02\x02a\x00")); len(got) != 1 || got[0].Name != "a" {
		t.Error(got, err)
	}
	rules := &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "hide", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: "ENCRYPT"}}}
	st.Must(c.Register(ctx, client.RegisterRequest{Subject: "secret", Content: client.Content{Text: userV1, RuleSet: rules}}))
	raw, _ = versionID(t, c, "secret")
	st.WantError(t, errorOf(d.Decode(ctx, "t", []byte("\x03\x00"+raw+"\x02a"))), serde.ErrRule, "hide")
}

func TestZlibIsStandardAndBounded(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	s := st.Must(avroserde.NewSerializer[*user](c, userV1, serde.WithFraming(serde.GlueZlib), serde.MaxInflatedSize(10)))
	message := st.Must(s.Append(ctx, []byte("kept"), "t", &user{"123456789"}))
	raw, _ := versionID(t, c, "t-value")
	stream, ok := bytes.CutPrefix(message, []byte("kept\x03\x05"+raw))
	if !ok || string(st.Must(io.ReadAll(st.Must(zlib.NewReader(bytes.NewReader(stream)))))) != "\x12123456789" {
		t.Fatalf("%q", message)
	}
	st.WantError(t, errorOf(s.Append(ctx, nil, "t", &user{"1234567890"})), serde.ErrMismatch, "limit of 10")
	d := st.Must(avroserde.NewDeserializer[user](c, "", serde.MaxInflatedSize(10)))
	first := st.Must(d.Decode(ctx, "t", message[4:]))
	bomb := []byte("\x03\x05" + raw + zipped(strings.Repeat("\x00", 8<<20)))
	if used := st.Allocated(func() { st.WantError(t, errorOf(d.Decode(ctx, "t", bomb)), serde.ErrCorrupt, "limit of 10") }); used > 1<<20 {
		t.Errorf("a bomb takes %d bytes", used)
	}
	if first.Name != "123456789" {
		t.Errorf("a value shares the pooled buffer: %q", first.Name)
	}
}

func TestBadFramesOfGlueAndAzureNameTheirCause(t *testing.T) {
	c, ctx := st.Connect(t, servertest.Start(t).URL), t.Context()
	st.Register(t, c, "t-value", schema.Avro, userV1)
	raw, _ := versionID(t, c, "t-value")
	d, stream, zipHeader := st.Must(avroserde.NewDeserializer[user](c, "")), zipped("\x02a"), "\x03\x05"+raw
	for message, cause := range map[string]string{
		"\x03\x00" + raw[1:]:                      "17 of 18",
		"\x03\x01" + raw:                          "compression 0x01",
		"\x03\x00" + raw + "\x02ab":               "1 bytes follow the value",
		zipHeader:                                 "unexpected EOF",
		zipHeader + "\x02a":                       "invalid header",
		zipHeader + stream[:len(stream)-1]:        "unexpected EOF",
		zipHeader + stream[:len(stream)-2] + "xx": "checksum",
		zipHeader + stream + "x":                  "1 bytes follow its zlib",
	} {
		st.WantError(t, errorOf(d.Decode(ctx, "t", []byte(message))), serde.ErrCorrupt, cause)
		st.Must(d.Decode(ctx, "t", []byte(zipHeader+stream)))
	}
	st.WantError(t, errorOf(d.Decode(ctx, "t", []byte{}, serde.ContentType("avro/binary+12"))), serde.ErrCorrupt, `"12" is not 32 hex`)
	unknown := uuid.New()
	st.WantError(t, errorOf(d.Decode(ctx, "t", serde.VersionUUID(unknown).Append(nil))), client.ErrSchemaNotFound, unknown.String())
}

func FuzzFraming(f *testing.F) {
	const digits = "0123456789ab4def8123456789abcdef"
	for _, data := range []string{"\x03\x00" + digits, "\x03\x05" + digits[:16] + zipped("\x01payload"), "\x2cavro/binary+" + digits, " " + digits + "{}", "\x00\x00\x00\x00" + digits} {
		f.Add([]byte(data), "", []byte{})
	}
	f.Add([]byte("{}"), "schemaId", []byte(digits))
	f.Add([]byte{}, "content-type", []byte("avro/binary+"+digits))
	f.Fuzz(func(t *testing.T, data []byte, key string, value []byte) {
		const limit = 64
		frame, err := serde.ReadFrame(data, false, serde.Header{Key: key, Value: value})
		for _, format := range []schema.Format{schema.Avro, schema.JSON, schema.Protobuf} {
			if err != nil && !errors.Is(err, serde.ErrCorrupt) && !errors.Is(err, serde.ErrUnframed) {
				t.Fatal(err)
			} else if err != nil {
				return
			}
			err := frame.Open(data, format, limit, func(indexes serde.Indexes, payload []byte) error {
				if frame.Framing == serde.GlueZlib {
					if len(indexes)+len(payload) > limit {
						t.Fatalf("inflated to %d bytes", len(payload))
					}
					return nil
				}
				var again []byte
				if !frame.InHeader {
					again = append(st.Must(frame.Framing.Prefix(frame.ID, format)), indexes...)
				}
				if again = append(again, payload...); !bytes.EqualFold(again, data) {
					t.Fatalf("read as %x", again)
				}
				return nil
			})
			if err != nil && !errors.Is(err, serde.ErrCorrupt) && !errors.Is(err, serde.ErrMismatch) {
				t.Fatal(err)
			}
		}
	})
}
