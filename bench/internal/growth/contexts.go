package growth

import (
	"fmt"
	"net/http"
)

// The first subjects lie in the default context, and each other in one of its own.
func fillContexts(s *stage) {
	s.hold(orders+s.size, func(n int) version {
		name := catalogued(n)
		if n >= orders {
			name = fmt.Sprintf(":.team%d:events-%[1]d-value", n)
		}
		return version{subject: name, number: 1, content: mixed(n)}
	})
}

var manyContexts = scene{1000, "contexts", fillContexts, []job{
	{"All contexts", 10, common, func(s *stage) { s.lists("/contexts", 1+s.size) }},
	{"The default context's subjects", 1, plain, func(s *stage) { s.lists("/subjects?subjectPrefix=:.:", orders) }},
	{"The subjects of all contexts", 10, plain, func(s *stage) { s.lists("/subjects?subjectPrefix=:*:", orders+s.size) }},
	{"A subject that is in no context", 1, common, func(s *stage) { s.refused(http.StatusNotFound, "GET /subjects/none/versions/latest", "") }},
	{"A subject, named without its context", 1, plain, func(s *stage) {
		s.holds(s.get(fmt.Sprintf("/subjects/events-%d-value/versions/latest", s.size)), fmt.Sprintf(":.team%d:", s.size))
	}},
	{"An id, with a subject that lacks it", 1, plain, func(s *stage) { s.holds(s.get("/schemas/ids/1?subject=none"), catalogued(0)) }},
	{"Glue's registries: the first page", 1, plain, func(s *stage) { s.pageOf(s.glue("ListRegistries", `{"MaxResults":100}`), min(smallPage, 1+s.size)) }},
	{"Glue's registries: every page", 10, plain, func(s *stage) { s.want("the count", s.walkGlue("ListRegistries", ""), 1+s.size) }},
	{"Azure's groups: every page", 10, plain, func(s *stage) { s.want("the count", s.walkAzure(""), 1+s.size) }},
	{"Check every history", 10, plain, func(s *stage) { s.want("the count", s.walkNative("/refused-history?", "from"), 0) }},
	{"Glue: create a registry and a schema, tag, read and delete both", 1, plain, func(s *stage) {
		const registry = `"RegistryId":{"RegistryName":"passing"}`
		s.holds(s.glue("CreateRegistry", `{"RegistryName":"passing"}`), "passing")
		created := s.glue("CreateSchema", `{`+registry+`,"SchemaName":"a","DataFormat":"AVRO","SchemaDefinition":`+s.encode(mixed(0).Text)+`}`)
		arn := read[struct{ SchemaArn string }](s, created).SchemaArn
		s.glue("TagResource", `{"ResourceArn":"`+arn+`","TagsToAdd":{"team":"billing"}}`)
		s.holds(s.glue("GetTags", `{"ResourceArn":"`+arn+`"}`), "billing")
		s.holds(s.glue("GetSchema", `{"SchemaId":{"SchemaArn":"`+arn+`"}}`), "AVAILABLE")
		s.holds(s.glue("DeleteSchema", `{"SchemaId":{"SchemaArn":"`+arn+`"}}`), "DELETING")
		s.holds(s.glue("DeleteRegistry", `{`+registry+`}`), "DELETING")
	}},
	{"Under `reader::.team2:*`: contexts and subjects", 1, plain, underGrant("reader::.team2:*", func(s *stage) {
		s.lists("/contexts", 2)
		s.lists("/subjects", 1)
	})},
}}

func fillGroup(s *stage) {
	s.hold(s.size, func(n int) version {
		return version{fmt.Sprint(":.team:events-", n), 1, stamped(templates()[0], n+1), "azure"}
	})
}

var largeContext = scene{1000, "subjects in a context", fillGroup, []job{
	{"The refused delete of a context", 1, plain, func(s *stage) { s.refused(http.StatusUnprocessableEntity, "DELETE /contexts/.team", "") }},
	{"Azure: fix a group's format", 10, once, func(s *stage) { s.holds(s.send("PUT /$schemaGroups/team", `{"schemaType":"Avro"}`), "Avro") }},
	{"Azure: delete a group", 10, once, func(s *stage) {
		s.send("DELETE /$schemaGroups/team", "")
		s.untimed(func() { s.lists("/subjects?deleted=true", 0) })
	}},
}}
