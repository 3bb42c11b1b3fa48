package native_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

func TestSearch(t *testing.T) {
	d := startDescribed(t)
	for _, subject := range []string{"a", ":.dev:a"} {
		d.do("POST", "/subjects/"+subject+"/versions", `{"schemaType":"JSON","schema":"{\"properties\":{\"iban\":{\"type\":\"string\",\"description\":\"Pay to\"}}}",
			"metadata":{"properties":{"stempel:owner":"ann"},"tags":{"**.iban":["PII"]}}}`)
	}
	want := client.HitPage{Hits: []client.Hit{{
		Subject: ":.dev:a", Version: 1, ID: 2, Format: schema.JSON, By: "content", Terms: schema.Terms{Owner: "ann"},
		Fields: []client.FoundField{{Path: "$.iban", Type: "string", Doc: "Pay to", Tags: []string{"PII"}}}, FieldCount: 1,
	}}}
	page := got(d.Find(t.Context(), client.FindRequest{Tag: "PII", Context: "dev"}))(t)
	if !reflect.DeepEqual(page.Hits, want.Hits) {
		t.Errorf("%+v", page)
	}
	for query, want := range map[string]string{
		"after=x": "earlier page", "schemaType=xml": "schemaType must", "limit=0": "limit must", "q=" + strings.Repeat("a", 1001): "limit of 1000",
	} {
		if _, body := d.Send("GET", "/stempel/v1/search?"+query, ""); !strings.Contains(body, want) {
			t.Errorf("%.20s: %s", query, body)
		}
	}
}
