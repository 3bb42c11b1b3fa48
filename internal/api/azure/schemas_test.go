package azure_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

var samples = map[string]string{avroType: orderV1, jsonType: point, protobufType: ping, customType: "<b>any\r\ntext é</b> "}

func TestEachFormatInEachAPIVersionSurvivesARestart(t *testing.T) {
	c := start(t)
	ids := map[string]string{}
	for range 2 {
		for _, version := range []string{"2021-10", "2022-10", "2023-07-01"} {
			for contentType, text := range samples {
				name, query := fmt.Sprintf("n%d-%s", len(text), version), "?api-version="+version
				path, base := "/g/schemas/"+name, c.URL+"/$schemagroups"
				registered := c.do("PUT "+path+query, contentType, text)
				id := registered.id()
				if before, seen := ids[name]; seen && id != before || !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(id) {
					t.Errorf("%s has the id %q, and had %q", name, id, before)
				}
				ids[name] = id
				for _, a := range []answer{
					registered,
					c.do("POST "+path+":get-id"+query, contentType, text).is(204).has("Content-Type", ""),
					c.get("/$schemas/"+id+query).holds(contentType, text),
					c.get(path+"/versions/1"+query).holds(contentType, text),
					c.get(registered.header.Get("Location")).holds(contentType, text),
					c.get(registered.header.Get("Schema-Id-Location")).holds(contentType, text),
				} {
					a.has("Schema-Id", id).has("Schema-Group-Name", "g").has("Schema-Name", name).has("Schema-Version", "1").
						has("Location", base+path+"/versions/1"+query).
						has("Schema-Id-Location", base+"/$schemas/"+id+query).
						has("Schema-Versions-Location", base+path+"/versions"+query)
				}
			}
		}
		c.Restart()
	}
}

func TestVersionsAreMatchedByMeaning(t *testing.T) {
	c := start(t)
	first := c.do("PUT /g/schemas/order", avroType, orderV1).id()
	if second := c.do("PUT /g/schemas/order", avroType, orderV2).has("Schema-Version", "2").id(); second == first {
		t.Error("two versions have one id")
	}
	if elsewhere := c.do("PUT /g/schemas/other", avroType, orderV1).id(); elsewhere == first {
		t.Error("two schemas have one id")
	}
	spaced := "{ \"name\" : \"Order\",\r\n\t\"type\": \"record\", \"fields\": [ {\"name\": \"id\", \"type\": \"long\"} ] }\n"
	c.do("POST /g/schemas/order:get-id", avroType, spaced).has("Schema-Id", first)
	c.do("PUT /g/schemas/order", avroType, spaced).has("Schema-Id", first).has("Schema-Version", "1")
	c.get("/$schemas/"+strings.ToUpper(first)).holds(avroType, orderV1).has("Schema-Id", first)

	c.do("PUT /g/schemas/opaque", customType, "a b").has("Schema-Version", "1")
	c.do("PUT /g/schemas/opaque", customType, "a  b").has("Schema-Version", "2")
	c.get("/g/schemas/opaque/versions/2").has("X-Content-Type-Options", "nosniff")
	c.do("PUT /g/schemas/old-style", jsonType, `{"type":"object","properties":{"x":{"type":"string","required":true}}}`).is(204)
}

func TestADefinitionThatIsQuotedAsJSONIsUnwrappedOnce(t *testing.T) {
	c := start(t)
	for i, sample := range [][2]string{
		{avroType, orderV1}, {avroType, `"string"`}, {avroType, `"null"`}, {avroType, `["null","int"]`},
		{jsonType, point}, {jsonType, "true"}, {protobufType, ping},
	} {
		path, contentType, text := fmt.Sprint("/g/schemas/s", i), sample[0], sample[1]
		id := c.do("PUT "+path, contentType, text).id()
		c.get("/$schemas/"+id).holds(contentType, text)
		for _, body := range []string{text, quoted(text), quoted("\ufeff" + text)} {
			c.do("POST "+path+":get-id", contentType, body).has("Schema-Id", id)
		}
	}
	c.do("POST /g/schemas/s0:get-id", avroType, quoted(quoted(orderV1))).fails(400, "InvalidRequest")
	c.get("/$schemas/"+c.do("PUT /g/schemas/opaque", customType, quoted(orderV1)).id()).holds(customType, quoted(orderV1))
}

func TestABodyWithAByteOrderMarkIsAsACleanOne(t *testing.T) {
	c := start(t)
	for contentType, text := range samples {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		path := fmt.Sprint("/g/schemas/s", len(text))
		id := c.do("PUT "+path, contentType, "\ufeff"+text).id()
		c.get("/$schemas/"+id).holds(contentType, text)
		c.do("PUT "+path, contentType, text).has("Schema-Id", id)
		c.do("POST "+path+":get-id", contentType, utf16).has("Schema-Id", id)
	}
	c.do("PUT /marked", "", "\ufeff"+`{"schemaType":"Json"}`).is(201, `"SchemaType":"Json"`)
}

func TestAContentTypeIsReadInAnyCaseAndSpacing(t *testing.T) {
	c := start(t)
	for sent, want := range map[string]string{
		"application/json;serialization=avro":                   avroType,
		"Application/JSON ; Serialization = AVRO":               avroType,
		`application/json; charset=utf-8; serialization="Json"`: jsonType,
		"application/json; serialization=Protobuf":              protobufType,
		"text/vnd.ms.protobuf; charset=utf-8":                   protobufType,
		"TEXT/plain":                                            customType,
	} {
		id := c.do(fmt.Sprint("PUT /g/schemas/s", len(samples[want])), sent, samples[want]).id()
		c.get("/$schemas/"+id).holds(want, samples[want])
	}
	for _, unknown := range []string{"", "application/json", "application/json; serialization=Thrift", ";;"} {
		c.do("PUT /g/schemas/s", unknown, orderV1).fails(415, "InvalidSchemaType", avroType)
	}
}

func TestNamesStayTextInHeadersAndLinks(t *testing.T) {
	c := start(t)
	c.do("PUT /gr%C3%BCn%20a%2Fb", "", "{}").is(201)
	for name, want := range map[string]string{
		"https://example.com/a b.json?x=1#y": "https://example.com/a b.json?x=1#y",
		"é\u2028":                            "%C3%A9%E2%80%A8",
		" edges ":                            "%20edges%20",
		"100%2F":                             "100%2F",
		"..":                                 "..",
		"a:get-id":                           "a:get-id",
		":.g:x":                              ":.g:x",
		strings.Repeat("long", 100):          strings.Repeat("long", 100),
	} {
		path := "/gr%C3%BCn%20a%2Fb/schemas/" + url.QueryEscape(name)
		path = strings.ReplaceAll(path, "+", "%20")
		registered := c.do("PUT "+path, avroType, orderV1).is(204).has("Schema-Name", want).has("Schema-Group-Name", "gr%C3%BCn a/b")
		c.do("POST "+path+":get-id", avroType, orderV1).has("Schema-Id", registered.id())
		link, err := url.Parse(registered.header.Get("Location"))
		if err != nil {
			t.Fatal(err)
		}
		c.get(link.ResolveReference(link).String()).has("Schema-Id", registered.id())
	}
	c.do("PUT /g/schemas/a%0D%0ASet-Cookie:%20x", avroType, orderV1).fails(400, "InvalidRequest", "control").has("Set-Cookie", "")
	c.do("PUT /g/schemas/a%FF", customType, "x").fails(400, "InvalidRequest", "UTF-8")
	// Neither may reach the subject x of group g.
	c.do("PUT /g/schemas/x", avroType, orderV1).is(204)
	c.get("/default-registry/schemas/:.g:x/versions/1").fails(404, "ItemNotFound")
	c.do("PUT /default-registry/schemas/:.g:x", avroType, orderV2).fails(400, "InvalidRequest")
}

func TestLinksFollowTheRequestsHost(t *testing.T) {
	c := start(t, servertest.Anonymous("owner"))
	c.do("PUT /g/schemas/s", avroType, orderV1).is(204)
	for host, want := range map[string]string{
		"registry.example:444": "https://registry.example:444", "[::1]:1": "https://[::1]:1", "a';b=(c)": c.URL,
	} {
		c.do("GET /g/schemas/s/versions/1", "", "", func(r *http.Request) {
			r.Host = host
			r.Header.Set("X-Forwarded-Host", "other.example")
			r.Header.Set("X-Forwarded-Proto", "javascript")
		}).has("Location", want+"/$schemagroups/g/schemas/s/versions/1?api-version=2023-07-01")
	}
}

func TestBadRequests(t *testing.T) {
	c := start(t)
	c.do("PUT /g/schemas/s", avroType, orderV1).is(204)
	unknown := strings.Repeat("a", 32)
	c.get("/$schemas/"+unknown).fails(404, "ItemNotFound", "Schema id "+unknown+" does not exist.")
	c.get("/g/schemas/none/versions/1").fails(404, "ItemNotFound", "Schema g/none does not exist.")
	c.get("/g/schemas/none/versions").fails(404, "ItemNotFound", "Schema g/none does not exist.")
	c.get("/g/schemas/s/versions/2").fails(404, "ItemNotFound", "version 2")
	c.get("/default-registry/schemas/s/versions/1").fails(404, "ItemNotFound")
	c.get("/g/schemas/a/b").fails(404, "ItemNotFound", "%2F")
	c.do("POST /g/schemas/none:get-id", avroType, orderV1).fails(404, "ItemNotFound", "Schema g/none does not exist.")
	c.do("POST /g/schemas/s:get-id", avroType, orderV2).fails(404, "ItemNotFound", "this definition")
	c.do("POST /none/schemas/s:get-id", avroType, orderV1).fails(404, "ItemNotFound")
	c.do("PUT /none/schemas/s", avroType, orderV1).fails(404, "ItemNotFound", "Schema group none does not exist.")
	for _, path := range []string{
		"/$schemas/xyz", "/$schemas/", "/$schemas/" + unknown + "0", "/g/schemas/s/versions/-1", "/g/schemas/s/versions/one",
		"/g/schemas/s/versions/99999999999", "?api-version=2020-09-01-preview", "?$top=-1", "/g/schemas/s/versions?$skipToken=x",
	} {
		c.get(path).fails(400, "InvalidRequest")
	}
	for _, line := range []string{"PUT /g/schemas/s", "POST /g/schemas/s:get-id"} {
		for body, want := range map[string]string{"": "empty", "\ufeff \n": "empty", `""`: "empty", "{\xff}": "UTF-8", `{"type":"nothing"}`: "nothing"} {
			c.do(line, avroType, body).fails(400, "InvalidRequest", want)
		}
		c.do(line, jsonType, point).fails(415, "InvalidSchemaType")
		c.do(line, customType, "x").fails(415, "InvalidSchemaType")
	}
	c.do("POST /g/schemas/s", avroType, orderV1).fails(405, "InvalidRequest").has("Allow", "PUT")
	c.do("DELETE /g/schemas/s", "", "").fails(405, "InvalidRequest")
	c.get("/g/schemas/s/versions").holds("application/json", `{"Value":[1]}`)
}

func TestARefusalShowsTheMessageThatBreaksAndTheMend(t *testing.T) {
	c := start(t)
	c.do("PUT /g/schemas/order", avroType, orderV1).is(204)
	c.do("PUT /g/schemas/order", avroType, breaking).
		fails(400, "InvalidRequest", "READER_FIELD_MISSING_DEFAULT_VALUE", "Give postcode a default", `{"id":1}`).
		is(400, `"findings":[{`, `"suggestedSchema":"`)
	c.do("PUT /g/schemas/point", jsonType, point).is(204)
	c.do("PUT /g/schemas/point", jsonType, strings.Replace(point, "number", "string", 1)).fails(400, "InvalidRequest", "BACKWARD")
	c.do("PUT /g/schemas/ping", protobufType, ping).is(204)
	c.do("PUT /g/schemas/ping", protobufType, strings.Replace(ping, "int32", "string", 1)).fails(400, "InvalidRequest", "BACKWARD")

	c.do("PUT /g", "", `{"schemaCompatibility":"None"}`).is(201)
	c.do("PUT /g/schemas/order", avroType, breaking).has("Schema-Version", "2")
}

func TestLimitsHold(t *testing.T) {
	c := start(t, func(config *server.Config) {
		config.MaxRequestBytes = 4000
		config.Registry.Limits.SchemaBytes, config.Registry.Limits.Depth, config.Registry.Limits.NameBytes = 2000, 8, 50
	})
	for contentType, text := range samples {
		c.do("PUT /g/schemas/s", contentType, text+strings.Repeat(" ", 4000)).fails(413, "InvalidRequest", "max-request-size")
		c.do("PUT /g/schemas/s", contentType, text+strings.Repeat(" ", 2000)).fails(400, "InvalidRequest", "max-schema-size")
		c.do("PUT /g/schemas/"+strings.Repeat("n", 51), contentType, text).fails(400, "InvalidRequest", "max-name-size")
	}
	c.do("PUT /g/schemas/s", jsonType, strings.Repeat(`{"not":`, 20)+"{}"+strings.Repeat("}", 20)).fails(400, "InvalidRequest", "8")
	c.do("PUT /"+strings.Repeat("n", 51), "", "{}").fails(400, "InvalidRequest", "max-name-size")
	c.do("PUT /g", "", "{}"+strings.Repeat(" ", 4000)).fails(413, "InvalidRequest", "max-request-size")
}
