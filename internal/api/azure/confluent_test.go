package azure_test

import (
	"strings"
	"testing"
)

func TestASchemaIsSeenThroughBothAPIs(t *testing.T) {
	c := start(t)
	c.confluent("POST /subjects/orders-value/versions", `{"schema":`+quoted(orderV1)+`,"metadata":{"properties":{"owner":"a"}}}`)
	const path = "/default-registry/schemas/orders-value"
	first := c.do("PUT "+path, avroType, orderV1).has("Schema-Version", "1").has("Schema-Group-Name", "default-registry").id()
	c.do("PUT "+path, avroType, breaking).fails(400, "InvalidRequest")
	c.do("PUT "+path, avroType, orderV2).has("Schema-Version", "2")
	if got := c.confluent("GET /subjects/orders-value/versions/2/schema", ""); got != orderV2 {
		t.Errorf("Confluent's API gives %s", got)
	}

	// Messages that carry a deleted version's id stay readable.
	c.confluent("DELETE /subjects/orders-value/versions/1", "")
	c.get("/$schemas/"+first).holds(avroType, orderV1)
	c.get(path+"/versions/1").fails(404, "ItemNotFound")
	c.get(path+"/versions").holds("application/json", `{"Value":[2]}`)

	c.do("PUT /default-registry/schemas/opaque", customType, "x").is(204)
	if got := c.confluent("GET /subjects", ""); got != `["orders-value"]` {
		t.Errorf("Confluent's API lists %s", got)
	}
}

func TestReferencesAreInlined(t *testing.T) {
	c := start(t)
	register := func(name, format, part, whole, reference string) answer {
		c.confluent("POST /subjects/:.g:"+name+"-part/versions", `{"schemaType":"`+format+`","schema":`+quoted(part)+`}`)
		c.confluent("POST /subjects/:.g:"+name+"/versions", `{"schemaType":"`+format+`","schema":`+quoted(whole)+
			`,"references":[{"name":"`+reference+`","subject":"`+name+`-part","version":1}]}`)
		return c.get("/g/schemas/" + name + "/versions/1")
	}
	for name, served := range map[string]answer{
		"avro": register("avro", "AVRO", orderV1, `{"type":"array","items":"Order"}`, "Order").is(200, `"fields"`),
		"json": register("json", "JSON", point, `{"type":"array","items":{"$ref":"point.json"}}`, "point.json").is(200, `"number"`),
	} {
		id, contentType := served.header.Get("Schema-Id"), served.header.Get("Content-Type")
		c.get("/$schemas/"+id).holds(contentType, served.body)
		c.do("POST /g/schemas/"+name+":get-id", contentType, served.body).has("Schema-Id", id)
		c.do("PUT /g/schemas/"+name, contentType, served.body).has("Schema-Id", id)
		// Only a text that stands alone can be registered elsewhere.
		c.do("PUT /g/schemas/copy-"+name, contentType, served.body).is(204)
	}
	register("proto", "PROTOBUF", ping, `syntax = "proto3"; import "ping.proto"; message Pong { Ping to = 1; }`, "ping.proto").
		fails(400, "InvalidRequest", "refers to other schemas", "Confluent")
}

func TestReadOnlyModeHolds(t *testing.T) {
	c := start(t)
	id := c.do("PUT /g/schemas/o", avroType, orderV1).id()
	c.confluent("PUT /mode/:.__GLOBAL:", `{"mode":"READONLY"}`)
	for _, refused := range []answer{
		c.do("PUT /g/schemas/o", avroType, orderV2), c.do("PUT /g/schemas/opaque", customType, "x"),
		c.do("PUT /new", "", "{}"), c.do("PUT /g", "", `{"schemaCompatibility":"None"}`), c.do("DELETE /g", "", ""),
	} {
		if refused.fails(400, "InvalidRequest"); !strings.Contains(strings.ToLower(refused.body), "read-only") {
			t.Errorf("%s: %s", refused.request, refused.body)
		}
	}
	c.do("POST /g/schemas/o:get-id", avroType, orderV1).has("Schema-Id", id)
	c.do("PUT /g/schemas/o", avroType, orderV1).has("Schema-Id", id)
}

func TestAVersionKeepsTheContract(t *testing.T) {
	c := start(t)
	const (
		path    = "PUT /default-registry/schemas/bills"
		subject = "/subjects/bills/versions"
		tagged  = `"iban":{"type":"string","confluent:tags":["PII"]}`
		cents   = `"cents":{"type":"integer"}`
	)
	object := func(properties ...string) string {
		return `{"type":"object","properties":{` + strings.Join(properties, ",") + `}}`
	}
	const jsonSchema = "application/json; serialization=Json"
	c.confluent("PUT /config/bills", `{"compatibility":"NONE"}`)
	c.confluent("POST "+subject, `{"schemaType":"JSON","schema":`+quoted(object(tagged, cents))+`,"metadata":{"properties":{"owner":"billing"}},"ruleSet":{"domainRules":[
		{"name":"positive","kind":"CONDITION","type":"CEL","expr":"message.cents > 0"},{"name":"hide","type":"ENCRYPT","tags":["PII"]}]}}`)
	c.confluent("PUT /config/bills", `{"defaultMetadata":{"properties":{"tier":"gold"}},"overrideRuleSet":{"domainRules":[{"name":"forced","type":"OTHER"}]}}`)
	c.do(path, jsonSchema, object(tagged)).fails(400, "InvalidRequest", "positive", "inherited")
	c.do(path, jsonSchema, object(`"iban":{"type":"string"}`, cents)).fails(400, "InvalidRequest", "$.iban", "in the clear")
	c.do(path, jsonSchema, object(tagged, cents, `"memo":{}`)).has("Schema-Version", "2")
	latest := c.confluent("GET "+subject+"/latest", "")
	for _, want := range []string{"memo", "billing", "positive", "hide", "gold", "forced"} {
		if !strings.Contains(latest, want) {
			t.Errorf("%q is not in %s", want, latest)
		}
	}
	c.do(path, jsonSchema, object(cents)).has("Schema-Version", "3")
}
