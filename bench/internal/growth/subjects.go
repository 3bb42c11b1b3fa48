package growth

import "fmt"

// orders is how many subjects of a catalogue start with "orders-", and end in "-key".
const orders = 2

func catalogued(n int) string {
	if n < orders {
		return fmt.Sprintf("orders-%d-key", n)
	}
	return fmt.Sprintf("team%d.events-%d-value", n%97, n)
}

func fillCatalogue(s *stage) {
	s.hold(s.size, func(n int) version { return version{subject: catalogued(n), number: 1, content: mixed(n)} })
}

func firstPage(path string) func(*stage) {
	return func(s *stage) { s.lists(fmt.Sprintf("%s?limit=%d", path, smallPage), min(smallPage, s.size)) }
}

func lastPage(path string) func(*stage) {
	return func(s *stage) {
		s.lists(fmt.Sprintf("%s?limit=%d&offset=%d", path, smallPage, max(0, s.size-smallPage)), min(smallPage, s.size))
	}
}

func auditOf(n int) func(*stage) {
	return func(s *stage) { s.want("the count", s.walkNative("/audit?subject="+catalogued(n), "before"), 1) }
}

// underGrant does a job with a key, made for its first run.
func underGrant(grant string, do func(*stage)) func(*stage) {
	tokens := map[*stage]string{}
	return func(s *stage) {
		if tokens[s] == "" {
			s.as(grant)
			tokens[s] = s.token
		}
		do(s)
	}
}

var manySubjects = scene{10_000, "subjects", fillCatalogue, []job{
	{"All subjects", 10, common, func(s *stage) { s.lists("/subjects", s.size) }},
	{"Subjects: the first page", 1, common, firstPage("/subjects")},
	{"Subjects: the last page, first after a write", 1, once | common, lastPage("/subjects")},
	{"Subjects: the last page again", 1, common, lastPage("/subjects")},
	{"Subjects: every page", 10, common, func(s *stage) { s.listsByOffset("/subjects", s.size) }},
	{"Subjects with a prefix", 1, common, func(s *stage) { s.lists("/subjects?subjectPrefix=orders-", orders) }},
	{"Soft-deleted subjects", 1, common, func(s *stage) { s.lists("/subjects?deletedOnly=true", 0) }},
	{"Schemas: the first page", 1, common, firstPage("/schemas")},
	// No tree counts versions, so this adds up the subjects before the page.
	{"Schemas: the last page, first after a write", 1, once | common, lastPage("/schemas")},
	{"Schemas: the last page again", 1, common, lastPage("/schemas")},
	{"Schemas: every page", 10, common, func(s *stage) { s.listsByOffset("/schemas", s.size) }},
	{"Schemas with their aliases: the first page", 1, plain, func(s *stage) { s.lists("/schemas?aliases=true&limit=2", 2) }},
	{"The subjects of an id", 1, common, func(s *stage) { s.lists("/schemas/ids/1/subjects", 1) }},
	{"Glue's schemas: the first page", 1, plain, func(s *stage) { s.pageOf(s.glue("ListSchemas", `{"MaxResults":100}`), min(smallPage, s.size)) }},
	{"Glue's schemas: every page", 10, plain, func(s *stage) { s.want("the count", s.walkGlue("ListSchemas", ""), s.size) }},
	// An export ends with the counter.
	{"Export: every page", 10, plain, func(s *stage) { s.want("the count", s.walkNative("/export?", "from"), s.size+1) }},
	{"The feed's listing: every page", 10, plain, func(s *stage) { s.want("the count", s.walkNative("/changes?", "since"), s.size) }},
	{"The feed's log: the first page", 1, plain, func(s *stage) { s.pageOf(s.get("/stempel/v1/changes?since=1&limit=2"), 2) }},
	{"Audit: the first page", 1, plain, func(s *stage) { s.pageOf(s.get("/stempel/v1/audit"), min(smallPage, s.size)) }},
	{"Audit: every page", 10, plain, func(s *stage) { s.want("the count", s.walkNative("/audit?limit=1000", "before"), s.size) }},
	// The log has no index, which every write would pay for, so a node reads it once.
	{"Audit of one subject, at first", 10, once, auditOf(0)},
	{"Audit of another", 1, plain, auditOf(1)},
	{"Register a subject, and delete it softly and for good", 1, common, func(s *stage) {
		s.add("passing", stamped(templates()[0], s.size+s.added+1))
		s.holds(s.send("DELETE /subjects/passing", ""), "[")
		s.holds(s.send("DELETE /subjects/passing?permanent=true", ""), "[")
	}},
	{"Under `reader:orders-*`: subjects, schemas and the feed's listing", 1, plain, underGrant("reader:orders-*", func(s *stage) {
		s.lists("/subjects", orders)
		s.lists("/schemas", orders)
		s.want("the count", s.walkNative("/changes?", "since"), orders)
	})},
	// Any name may match a pattern that starts with a star, so each has to be tried.
	{"Under `reader:*-key`: subjects", 10, plain, underGrant("reader:*-key", func(s *stage) { s.lists("/subjects", orders) })},
}}
