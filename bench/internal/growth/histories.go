package growth

import (
	"fmt"
	"net/http"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/schema"
)

const (
	long       = "/subjects/long"
	longInGlue = `"SchemaId":{"RegistryName":"default-registry","SchemaName":"long"},`
)

// history is the subject "long", whose versions are one template's.
type history struct {
	title    string
	template func(*stage) *corpus.Subject
	versions func(*stage) int
}

var formatTitles = []string{"Avro", "Protobuf", "JSON Schema"}

func longHistory(format int) history {
	return history{formatTitles[format], func(*stage) *corpus.Subject { return templates()[format] }, func(s *stage) int { return s.size }}
}

// wideHistory takes a stage's size for that of each version, in kilobytes.
func wideHistory(format, versions int) history {
	made := map[int]*corpus.Subject{}
	return history{formatTitles[format], func(s *stage) *corpus.Subject {
		if made[s.size] == nil {
			made[s.size] = corpus.Subjects(1, 1000*s.size, corpus.Formats[format])[0]
		}
		return made[s.size]
	}, func(*stage) int { return versions }}
}

func (h history) fill(s *stage) {
	s.hold(h.versions(s), func(n int) version { return version{"long", n + 1, stamped(h.template(s), n+1), "glue"} })
}

func (h history) count(s *stage) int { return h.versions(s) + s.added }

func (h history) next(s *stage) content { return stamped(h.template(s), h.count(s)+1) }

func (h history) register(s *stage) { s.add("long", h.next(s)) }

func (h history) test(s *stage) {
	s.holds(s.send("POST /compatibility"+long+"/versions", s.encode(h.next(s))), `"is_compatible":true`)
}

func (h history) refuse(s *stage) {
	s.refused(http.StatusConflict, "POST "+long+"/versions", string(h.template(s).Broken()))
}

func (h history) lookup(s *stage) {
	s.want("the version", read[struct{ Version int }](s, s.send("POST "+long, s.encode(stamped(h.template(s), 1)))).Version, 1)
}

func (h history) miss(s *stage) { s.refused(http.StatusNotFound, "POST "+long, s.encode(h.next(s))) }

func longHistories() (scenes []scene) {
	for format := range corpus.Formats {
		h := longHistory(format)
		jobs := []job{
			{h.title + ", transitive: the first test", 10, once | common, func(s *stage) { s.setLevel("long", schema.BackwardTransitive); h.test(s) }},
			{h.title + ", transitive: test", 10, common, h.test},
			{h.title + ", transitive: refuse", 10, common, h.refuse},
			{h.title + ", transitive: register", 10, common, h.register},
			{h.title + ": look up the oldest version", 1, common, h.lookup},
			{h.title + ": a lookup that misses", 1, common, h.miss},
			// In Protobuf it looks for reused numbers in versions that were imported, and so never parsed.
			{h.title + ", `BACKWARD`: the first registration", 10, once | common, func(s *stage) { s.setLevel("long", schema.Backward); h.register(s) }},
			{h.title + ", `BACKWARD`: register", 1, common, h.register},
		}
		if format == 0 {
			jobs = append(jobs, h.jobsOfAnyFormat()...)
		}
		scenes = append(scenes, scene{1000, "versions", h.fill, jobs})
	}
	return scenes
}

func (h history) jobsOfAnyFormat() []job {
	const undelete = "POST /stempel/v1" + long
	gone := func(line string) func(*stage) {
		return func(s *stage) { s.want("the count", len(read[items](s, s.send(line, ""))), h.count(s)) }
	}
	return []job{
		{"All versions", 10, common, func(s *stage) { s.lists(long+"/versions", h.count(s)) }},
		{"Glue's versions: every page", 10, plain, func(s *stage) { s.want("the count", s.walkGlue("ListSchemaVersions", longInGlue), h.count(s)) }},
		{"Azure's versions: every page", 10, plain, func(s *stage) {
			s.want("the count", s.walkAzure("/default-registry/schemas/long/versions"), h.count(s))
		}},
		{"Glue: the difference of two versions", 1, plain, func(s *stage) {
			s.holds(s.glue("GetSchemaVersionsDiff", `{`+longInGlue+
				`"FirstSchemaVersionNumber":{"VersionNumber":1},"SecondSchemaVersionNumber":{"LatestVersion":true},"SchemaDiffType":"SYNTAX_DIFF"}`), "note_")
		}},
		// Any version may be the same once normalized, and imported ones have never been parsed.
		{"Glue: the first registration", 10, once, h.registerInGlue},
		{"Glue: register", 1, plain, h.registerInGlue},
		{"Azure: register", 1, plain, func(s *stage) {
			id := s.send("PUT /$schemaGroups/default-registry/schemas/long", h.next(s).Text, "Content-Type", "application/json; serialization=Avro")
			s.want("the length of the id", len(id), 32)
			s.added++
		}},
		{"Delete a version softly, and undelete it", 1, plain, func(s *stage) {
			s.holds(s.send("DELETE "+long+"/versions/2", ""), "2")
			s.holds(s.send(undelete+"/versions/2/undelete", ""), `"version":2`)
		}},
		{"Delete the subject softly", 10, once | common, gone("DELETE " + long)},
		{"Undelete the subject", 10, once, func(s *stage) {
			s.want("the count", len(read[struct{ Versions items }](s, s.send(undelete+"/undelete", "")).Versions), h.count(s))
		}},
		{"Glue: delete half of the versions", 10, once, func(s *stage) {
			s.holds(s.glue("DeleteSchemaVersions", fmt.Sprintf(`{%s"Versions":"2-%d"}`, longInGlue, 1+s.size/2)), `"SchemaVersionErrors":[]`)
			s.added -= s.size / 2
			s.untimed(func() { gone("DELETE " + long)(s) })
		}},
		{"Delete the rest for good", 10, once, gone("DELETE " + long + "?permanent=true")},
	}
}

func (h history) registerInGlue(s *stage) {
	answer := s.glue("RegisterSchemaVersion", `{`+longInGlue+`"SchemaDefinition":`+s.encode(h.next(s).Text)+`}`)
	s.added++
	s.want("the version", read[struct{ VersionNumber int }](s, answer).VersionNumber, h.count(s))
}

func largeSchemas() (scenes []scene) {
	for format := range corpus.Formats {
		h := wideHistory(format, 1)
		scenes = append(scenes, scene{100, "KB", h.fill, []job{
			{h.title + ", large: by id", 10, common, func(s *stage) { s.holds(s.get("/schemas/ids/1"), fmt.Sprint(corpus.FirstStamp)) }},
			{h.title + ", large: look up", 10, common, h.lookup},
			{h.title + ", large: a lookup that misses", 10, common, h.miss},
			{h.title + ", large: test", 10, common, h.test},
			{h.title + ", large: refuse", 10, common, h.refuse},
			{h.title + ", large: register", 10, common, h.register},
		}})
	}
	return scenes
}
