package azure_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

type group struct {
	SchemaType, SchemaCompatibility, ETag string
	CreatedAtUtc, UpdatedAtUtc            time.Time
}

func TestAGroupKeepsItsTypeAndCompatibility(t *testing.T) {
	c := start(t)
	created := c.do("PUT /orders", "application/json", `{"schemaType":"avro","schemaCompatibility":"Forward","groupProperties":{"team":"a"}}`).
		is(201, `"SchemaType":"Avro"`, `"SchemaCompatibility":"Forward"`, `"GroupProperties":{"team":"a"}`)
	c.Restart()
	c.get(c.URL+"/$schemagroups/orders").holds("application/json", created.body)
	c.do("PUT /orders/schemas/p", jsonType, point).fails(415, "InvalidSchemaType")
	c.do("POST /orders/schemas/p:get-id", jsonType, point).fails(415, "InvalidSchemaType")
	c.do("PUT /orders/schemas/o", avroType, orderV1).is(204)
	c.do("PUT /orders/schemas/o", avroType, breaking).is(204)
	c.do("PUT /orders/schemas/o", avroType, orderV2).fails(400, "InvalidRequest", "FORWARD")
	c.do("PUT /orders", "", `{"schemaType":"Json"}`).fails(415, "InvalidSchemaType")

	c.do("PUT /orders", "", created.body).is(201, `"Forward"`)
	was, is := decode[group](created), decode[group](c.do("PUT /orders", "", `{"schemaCompatibility":"None"}`).is(201, `"Avro"`, `"team"`))
	if is.ETag == was.ETag || !is.CreatedAtUtc.Equal(was.CreatedAtUtc) || is.UpdatedAtUtc.Before(was.UpdatedAtUtc) || time.Since(was.CreatedAtUtc) > time.Hour {
		t.Errorf("%+v became %+v", was, is)
	}
	for level, want := range map[string]string{"FULL": "Backward", "FULL_TRANSITIVE": "Backward", "FORWARD_TRANSITIVE": "Forward", "NONE": "None"} {
		c.confluent("PUT /config/:.g:", `{"compatibility":"`+level+`"}`)
		c.get("/g").is(200, `"SchemaType":"Unknown"`, `"SchemaCompatibility":"`+want+`"`, `"GroupProperties":{}`)
	}
}

func TestPuttingAGroupBackKeepsALevelThatAzureCannotName(t *testing.T) {
	c := start(t)
	c.do("PUT /g/schemas/o", avroType, `"int"`).is(204)
	for level, refused := range map[string]string{"FULL": `"long"`, "FULL_TRANSITIVE": `"long"`, "BACKWARD_TRANSITIVE": `"string"`, "FORWARD_TRANSITIVE": `"long"`} {
		c.confluent("PUT /config/:.g:", `{"compatibility":"`+level+`"}`)
		c.do("PUT /g", "", c.get("/g").body).is(201)
		c.do("PUT /g/schemas/o", avroType, refused).fails(400, "InvalidRequest", "under "+level+" ")
	}
	c.confluent("PUT /config/:.g:", `{"compatibility":"FORWARD_TRANSITIVE"}`)
	c.do("PUT /g", "", `{"schemaCompatibility":"Backward"}`).is(201)
	c.do("PUT /g/schemas/o", avroType, `"string"`).fails(400, "InvalidRequest", "under BACKWARD ")

	c.confluent("PUT /config/:.__GLOBAL:", `{"compatibility":"FULL"}`)
	c.do("PUT /new", "", `{"schemaCompatibility":"Backward"}`).is(201)
	c.do("PUT /new/schemas/o", avroType, `"int"`).is(204)
	c.do("PUT /new/schemas/o", avroType, `"long"`).is(204)
}

func TestBadGroupsAreRefused(t *testing.T) {
	c := start(t)
	for _, body := range []string{"", "null", "[]", "{", `{"schemaType":"Thrift"}`, `{"schemaType":1}`, `{"schemaCompatibility":"Full"}`, `{"properties":{"schemaType":"Avro"}}`} {
		c.do("PUT /new", "", body).fails(400, "InvalidRequest")
	}
	for _, name := range []string{"a:b", "__GLOBAL", "a%0A", "$schemas"} {
		c.do("PUT /"+name, "", "{}").fails(400, "InvalidRequest")
	}
	c.get("/new").fails(404, "ItemNotFound", "Schema group new does not exist.")
	c.do("DELETE /new", "", "").fails(404, "ItemNotFound")
	c.get("").holds("application/json", `{"Value":["default-registry","g"]}`)
}

func TestDeletingAGroupTakesItsSchemasUnlessOneCameThroughConfluentsAPI(t *testing.T) {
	c := start(t)
	ids := []string{c.do("PUT /g/schemas/o", avroType, orderV1).id(), c.do("PUT /g/schemas/opaque", customType, "x").id()}
	c.confluent("POST /subjects/:.g:theirs/versions", `{"schema":"\"int\""}`)
	c.do("DELETE /g", "", "").fails(400, "InvalidRequest", "Confluent")
	c.do("DELETE /default-registry", "", "").fails(400, "InvalidRequest")
	for _, id := range ids {
		c.get("/$schemas/" + id).is(200)
	}
	c.confluent("DELETE /subjects/:.g:theirs", "")
	c.confluent("DELETE /subjects/:.g:theirs?permanent=true", "")
	c.do("DELETE /g", "", "").is(204)
	c.Restart()
	c.get("/g").fails(404, "ItemNotFound")
	c.do("PUT /g", "", "{}").is(201)
	c.do("PUT /g/schemas/o", avroType, orderV1).has("Schema-Version", "1")
	for _, id := range ids {
		c.get("/$schemas/"+id).fails(404, "ItemNotFound")
	}
}

func pages[Item any](c client, first string) (all []Item, count int) {
	c.t.Helper()
	for link := first; link != "" && count < 100; count++ {
		page := decode[struct {
			Value    []Item
			NextLink string
		}](c.get(link).is(200))
		all, link = append(all, page.Value...), page.NextLink
	}
	return all, count
}

func TestListsComeInPages(t *testing.T) {
	c := start(t)
	for _, name := range []string{"a&b", "h+%20%23", "z"} {
		c.do("PUT /"+name, "", "{}").is(201)
	}
	if all, count := pages[string](c, "?$top=1"); !slices.Equal(all, []string{"default-registry", "a&b", "g", "h+ #", "z"}) || count != 5 {
		t.Errorf("got %q in %d pages", all, count)
	}
	for n := range 5 {
		c.do("PUT /g/schemas/a%2Fb", customType, fmt.Sprint(n)).is(204)
	}
	if all, count := pages[int](c, "/g/schemas/a%2Fb/versions?api-version=2022-10&$skip=1&$top=2"); !slices.Equal(all, []int{2, 3, 4, 5}) || count != 2 {
		t.Errorf("got %v in %d pages", all, count)
	}
	c.get("?$skip=9").holds("application/json", `{"Value":[]}`)
	c.get("?api-version=2021-10&$skip=4").holds("application/json", `{"Value":["z"],"schemaGroups":["z"]}`)
	c.get("/g/schemas/a%2Fb/versions?api-version=2021-10").holds("application/json", `{"Value":[1,2,3,4,5],"schemaVersions":[1,2,3,4,5]}`)
}
