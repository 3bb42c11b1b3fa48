package accesstest

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/registry"
)

func TestEveryRouteForEveryCaller(t *testing.T) {
	w := newWorld(t)
	for _, e := range table {
		t.Run(e.request, func(t *testing.T) {
			t.Parallel()
			s := w.open(t)
			s.tryStrangers(e)
			for _, c := range callers {
				s.tryCaller(e, c)
			}
			s.tryBridges(e)
		})
	}
}

func (s *site) tryStrangers(e entry) {
	for who, k := range s.strangers() {
		if e.kind == isPublic {
			// Signing out would end it.
			k.session = nil
		}
		for _, p := range []place{s.inside, s.outside} {
			request := p.fill(e.request)
			got := s.send(k, request)
			if e.kind == isPublic && !e.isServed(got) || e.kind != isPublic && !got.isUnauthenticated() {
				s.t.Errorf("%s at %s: %v", who, p.name, got)
			}
			s.checkSilence(who, request, got, append([]string{s.inside.name, s.inside.note}, s.hidden...))
		}
	}
	if s.undo() {
		s.t.Error("a request without valid credentials changed the store")
	}
}

func (s *site) tryCaller(e entry, c caller) {
	if e.isPlaceless {
		s.try(e, c, s.inside, c.inside)
		return
	}
	if s.outside.fill(e.request) == s.inside.fill(e.request) {
		// It names no place, so only a role over everything counts.
		if got := s.try(e, c, s.inside, c.outside); e.kind == isList {
			s.checkList(c, got)
		}
		return
	}
	s.try(e, c, s.inside, c.inside)
	outside := s.try(e, c, s.outside, c.outside)
	if c.outside >= e.needs {
		return
	}
	absent := s.try(e, c, s.absent, c.outside)
	if c.outside < registry.Reader && s.outside.blank(outside) != s.absent.blank(absent) {
		s.t.Errorf("%s can tell what is hidden from what is absent:\n%v\n%v", c.name, outside, absent)
	}
	if e.kind == isWrite && strings.Contains(e.request, "{group}") {
		// A grant over some of a context's subjects is none over the context.
		partly := s.outside
		partly.group = "shop"
		s.try(e, c, partly, c.outside)
	}
}

// try makes a request at a place where the caller has a role.
func (s *site) try(e entry, c caller, p place, role registry.Role) answer {
	request := p.fill(e.request)
	k := s.keys[c.name]
	if e.kind == isPublic {
		k.session = nil
	}
	got := s.send(k, request)
	permitted := role >= e.needs
	var want string
	switch {
	case e.kind == isPublic:
		want = unless(e.isServed(got), "what anyone gets")
	case permitted && e.status != 0:
		want = unless(got.status == e.status && !got.isForbidden() && !got.isUnauthenticated(), http.StatusText(e.status))
	case permitted:
		want = unless(got.succeeded(), "success")
	case e.kind == isRead:
		want = unless(!got.isForbidden() && !got.isUnauthenticated() && got.status < http.StatusInternalServerError, "a miss")
	case e.isUnnamed && (role < registry.Reader || p == s.absent):
		want = unless(got.status/100 == 4, "a miss or a denial")
	case e.isUnnamed && c.inside >= e.needs && got.succeeded() && strings.Contains(e.request, "{referrer}"):
		// To refer to a subject is to read it.
		permitted = true
	default:
		want = unless(got.isForbidden(), "a denial")
	}
	if want != "" {
		s.t.Errorf("%s at %s in %s: want %s, got %v", c.name, p.name, p.group, want, got)
	}
	if changed, want := s.undo(), permitted && e.kind == isWrite && e.status == 0; changed != want {
		s.t.Errorf("%s at %s in %s: the store changed: %t, want %t", c.name, p.name, p.group, changed, want)
	}
	if c.outside < registry.Reader {
		s.checkSilence(c.name, request, got, s.hidden)
	}
	return got
}

func unless(holds bool, wanted string) string {
	if holds {
		return ""
	}
	return wanted
}

func (s *site) checkList(c caller, got answer) {
	shows := func(p place) bool { return strings.Contains(got.body, p.name) || strings.Contains(got.body, p.group) }
	if !shows(s.inside) || shows(s.outside) != (c.outside >= registry.Reader) {
		s.t.Errorf("%s: the list is not what it may read: %v", c.name, got)
	}
}

// checkSilence fails if an answer holds one of the words, and the request did not.
func (s *site) checkSilence(who, request string, got answer, words []string) {
	for _, word := range words {
		if strings.Contains(got.header+got.body, word) && !strings.Contains(request, word) {
			s.t.Errorf("%s learns %q from %.200s: %v", who, word, request, got)
		}
	}
}

// blank takes out of an answer what the request had put in.
func (p place) blank(got answer) answer {
	words := regexp.MustCompile(`(\b|%3A)(` + strings.Join([]string{p.name, p.group, p.id + `\b`, p.guid, p.uuid, p.failed, p.message()}, "|") + `)`)
	got.header, got.body = words.ReplaceAllString(got.header, "…"), words.ReplaceAllString(got.body, "…")
	got.location = words.ReplaceAllString(got.location, "…")
	return got
}

// tryBridges has an owner aim at its own subjects that are tied to hidden ones.
// Whatever the answer is, it must show nothing of those, and leave them as they were.
func (s *site) tryBridges(e entry) {
	for _, p := range s.bridges {
		p.group = s.inside.group
		request := p.fill(e.request)
		if request == s.inside.fill(e.request) {
			continue
		}
		var before string
		if e.kind == isWrite {
			before = s.describeHidden()
		} else {
			// So that any cache holds what only an admin may see.
			s.send(s.keys["admin"], request)
			s.send(s.keys["admin"], request)
		}
		got := s.send(s.keys["owner"], request)
		if got.status >= http.StatusInternalServerError {
			s.t.Errorf("owner at %s: %v", p.name, got)
		}
		s.checkSilence("owner", request, got, s.hidden)
		if e.kind == isWrite && s.describeHidden() != before {
			s.t.Errorf("owner at %s changed a hidden subject: %v", p.name, got)
		}
		s.undo()
	}
}

func (s *site) describeHidden() (all string) {
	for _, request := range []string{
		"GET /schemas?subjectPrefix={subject}&deleted=true", "GET /schemas?subjectPrefix=:.{group}:&deleted=true",
		"GET /config/{subject}", "GET /mode/{subject}", "AWSGlue.GetSchema {{SchemaId}}",
		`AWSGlue.QuerySchemaVersionMetadata {"SchemaVersionId":"{uuid}"}`,
	} {
		all += s.must(s.outside.fill(request)).body
	}
	return all
}

func TestAWriterCannotWeakenALevelThroughGlue(t *testing.T) {
	s := newWorld(t).open(t)
	for _, level := range []string{"NONE", "FORWARD"} {
		p := s.inside
		p.name += "-" + level
		create := `AWSGlue.CreateSchema {"RegistryId":{"RegistryName":"shop"},"SchemaName":"{name}","DataFormat":"AVRO","Compatibility":"` + level + `","SchemaDefinition":"{first}"}`
		if got := s.send(s.keys["writer"], p.fill(create)); !got.succeeded() {
			t.Fatalf("%s: %v", level, got)
		}
		// Both levels would let a field without a default be added; BACKWARD, the inherited one, does not.
		added := `POST /subjects/{subject}/versions {"schema":"` + p.record(`,{"name":"added","type":"int"}`) + `"}`
		if got := s.send(s.keys["writer"], p.fill(added)); got.status != http.StatusConflict {
			t.Errorf("%s: %v", level, got)
		}
	}
}
