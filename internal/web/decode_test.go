package web_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

var anyTag = regexp.MustCompile(`<[^>]*>`)

// decodedAs checks the page's text, without its markup.
func decodedAs(t testing.TB, s *servertest.Server, form []string, parts ...string) {
	t.Helper()
	answer := postAsBrowser(t, s, "/ui/decode", form...)
	answer.body = anyTag.ReplaceAllString(answer.body, "")
	answer.mustHold(t, 200, parts...)
}

// hexIDsOf returns the GUID and the UUID of a subject's latest version.
func hexIDsOf(t testing.TB, s *servertest.Server, subject string) (guid, version string) {
	t.Helper()
	c, err := client.New(client.Options{URLs: []string{s.URL}, Token: s.Token})
	if err != nil {
		t.Fatal(err)
	}
	latest, err := c.Version(t.Context(), client.VersionRequest{Subject: subject})
	if err != nil {
		t.Fatal(err)
	}
	withUUID, err := c.VersionWithUUID(t.Context(), client.VersionRequest{Subject: subject})
	if err != nil {
		t.Fatal(err)
	}
	return hex.EncodeToString(latest.GUID[:]), hex.EncodeToString(withUUID.UUID[:])
}

func zlibHex(plain []byte) string {
	var packed bytes.Buffer
	stream := zlib.NewWriter(&packed)
	_, _ = stream.Write(plain)
	_ = stream.Close()
	return hex.EncodeToString(packed.Bytes())
}

func TestDecodeReadsEveryFraming(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	guid, version := hexIDsOf(t, s, "klanten")
	for framing, form := range map[string][]string{
		"hex, 6 bytes":                         {"message", "00 00000001 02"},
		"base64, 6 bytes":                      {"message", "AAAAAAEC"},
		"Confluent, a GUID before the payload": {"message", "01" + guid + "02"},
		"Confluent, a GUID in a header":        {"message", "02", "header", "01" + guid},
		"Confluent, an id in a header":         {"message", "Ag==", "header", "AAAAAAE="},
		"AWS Glue":                             {"message", "0300" + version + "02"},
		"AWS Glue, compressed":                 {"message", "0305" + version + zlibHex([]byte{2})},
		"Azure, in a header":                   {"message", "02", "content-type", "avro/binary+" + version},
		"Azure, before the payload":            {"message", hex.EncodeToString([]byte("\x2cavro/binary+" + version + "\x02"))},
		"Azure's preview form":                 {"message", hex.EncodeToString([]byte("\x00\x00\x00\x00" + version + "\x02"))},
	} {
		decodedAs(t, s, form, framing, "klanten", `"id": 1`, `"Klant"`)
	}
	link := postAsBrowser(t, s, "/ui/decode", "message", "AAAAAAEC").addresses(`href="(/ui/decode[^"]*)"`)
	askRaw(t, s, "GET", link[0]).mustHold(t, 200, "AAAAAAEC</textarea>", "Values")

	holdSchema(t, s, ":.dev:events", "PROTOBUF", `syntax = "proto3"; package p; message Z {} message A { enum E { X = 0; Y = 1; } repeated E e = 1; map<int32, E> m = 2; }`)
	_, version = hexIDsOf(t, s, ":.dev:events")
	decodedAs(t, s, []string{"message", "00 00000002 0202 0a0101 120408011001"}, ":.dev:events", "p.A", `"Y"`, `"1": "Y"`)
	decodedAs(t, s, []string{"message", "0300" + version + "00 0a0101"}, "p.A", `"Y"`)

	holdSchema(t, s, "notes", "JSON", `{"type":"object"}`)
	_, version = hexIDsOf(t, s, "notes")
	note := []string{"message", hex.EncodeToString([]byte(`{"n":12345678901234567890,"t":"<b>"}`)), "content-type", version}
	decodedAs(t, s, note, `"n": 12345678901234567890`, `"t": "<b>"`)
}

func TestDecodeNamesTheFault(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	_, version := hexIDsOf(t, s, "klanten")
	long := strings.Repeat("n", 10_000)
	holdSchema(t, s, "long-avro", "AVRO", `{"type":"array","items":{"type":"record","name":"R","fields":[{"name":"`+long+`","type":"int"}]}}`)
	holdSchema(t, s, "long-proto", "PROTOBUF", `syntax = "proto3"; message A { enum E { `+long+` = 0; } repeated E e = 1; }`)
	many := strings.Repeat("00", 5000)
	for fault, form := range map[string][]string{
		"not hex ('?' is no hex digit), and not base64": {"message", "00?"},
		"unknown magic byte 0x7b":                       {"message", "7b7d"},
		"Schema 99 not found":                           {"message", "000000006302"},
		"field id: truncated":                           {"message", "0000000001"},
		"the content type is not":                       {"message", "02", "content-type", "text/plain"},
		"larger than the limit of 1.0 MiB":              {"message", base64.StdEncoding.EncodeToString(make([]byte, 1<<20+1)), "as", "base64"},
		"inflates to more than the limit":               {"message", "0305" + version + zlibHex(make([]byte, 2<<20))},
		"as JSON the message is larger":                 {"message", "0000000002 904e" + many + "00"},
		"larger than the limit of 16 MiB":               {"message", "0000000003 00 0a8827" + many},
	} {
		decodedAs(t, s, form, fault)
	}
	holdSchema(t, s, "any", "JSON", `{}`)
	deep := strings.Repeat("[", 200) + strings.Repeat("1,", 50_000) + "1" + strings.Repeat("]", 200)
	decodedAs(t, s, []string{"message", "0000000004" + hex.EncodeToString([]byte(deep))}, "Only the first 256 KiB")
}

func TestDecodeAsksWhichOfTwoSchemasHasTheID(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "klanten", "AVRO", draftFirst)
	mustSendOK(t, s, "PUT", "/mode/:.old:counts", `{"mode":"IMPORT"}`)
	mustSendOK(t, s, "POST", "/subjects/:.old:counts/versions", `{"id":1,"version":1,"schema":"\"int\""}`)
	decodedAs(t, s, []string{"message", "000000000102"}, "name the subject")
	decodedAs(t, s, []string{"message", "000000000102", "subject", ":.old:"}, ":.old:counts", "Values")
}

func TestDecodeStaysWithinTheGrants(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	holdSchema(t, s, "secret", "AVRO", draftFirst)
	mustSendOK(t, s, "POST", "/subjects/orders/versions", `{"schema":"[\"Klant\"]","references":[{"name":"Klant","subject":"secret","version":1}]}`)
	guid, version := hexIDsOf(t, s, "secret")
	decodedAs(t, s, []string{"message", "00000000020002"}, `"id": 1`)
	reader := s.As(s.NewKey("ria", "reader:orders"))
	for _, message := range []string{"000000000102", "01" + guid + "02", "0300" + version + "02", "00000000020002"} {
		page := html.UnescapeString(postAsBrowser(t, reader, "/ui/decode", "message", message).mustHold(t, 200, `role="alert"`).body)
		if strings.Contains(page, "secret") || strings.Contains(page, `"id"`) {
			t.Errorf("%s shows a schema outside the grant: %s", message, page)
		}
	}
}

func TestDecodeLeavesCiphertext(t *testing.T) {
	s := servertest.Start(t)
	text, _ := json.Marshal(`{"type":"record","name":"R","fields":[{"name":"bsn","type":"string","confluent:tags":["PII"]}]}`)
	const rule = `[{"name":"hide","kind":"TRANSFORM","mode":"WRITEREAD","type":"%s","tags":["PII"],"params":{"encrypt.kek.name":"k"}}]`
	mustSendOK(t, s, "POST", "/subjects/fields/versions", fmt.Sprintf(`{"schema":%s,"ruleSet":{"domainRules":`+rule+`}}`, text, "ENCRYPT"))
	mustSendOK(t, s, "POST", "/subjects/whole/versions", fmt.Sprintf(`{"schema":%s,"ruleSet":{"encodingRules":`+rule+`}}`, text, "ENCRYPT_PAYLOAD"))
	payload := hex.EncodeToString([]byte("\x08c2Vj"))
	decodedAs(t, s, []string{"message", "0000000001" + payload}, `"bsn": "c2Vj"`, "ciphertext", "hide")
	decodedAs(t, s, []string{"message", "0000000002" + payload}, "encodes the whole message")
}
