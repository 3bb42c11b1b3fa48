package soak

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
	"github.com/stempel-registry/stempel/client"
)

// call is a request with a text of its answer, or with the status that is not a success.
type call struct {
	request       []byte
	holds, status string
}

func play(c *load.Client, calls ...call) error {
	for _, next := range calls {
		err := c.Ask(next.request, load.Holds(next.holds))
		refusal, refused := errors.AsType[*load.Refusal](err)
		switch {
		case next.status == "" && err == nil:
		case next.status != "" && refused && strings.HasPrefix(refusal.Status, next.status):
		case err == nil:
			return fmt.Errorf("%.80q got no %s", next.request, next.status)
		default:
			return err
		}
	}
	return nil
}

func (t *traffic) get(path, holds string) call {
	return call{request: t.server.Request(path, nil), holds: holds}
}

func (t *traffic) send(method, path string, body []byte, holds string) call {
	return call{request: t.server.RequestBy(method, path, body), holds: holds}
}

func (t *traffic) deleteForGood(path, holds string) []call {
	return []call{t.send("DELETE", path, nil, holds), t.send("DELETE", path+"?permanent=true", nil, holds)}
}

func pick[T any](all []T, n int) T { return all[n%len(all)] }

func (t *traffic) list(c *load.Client, n int) error {
	s := pick(t.standing, n)
	return play(c, pick([]call{
		t.get("/subjects", s.Name),
		t.get("/subjects/"+s.Name+"/versions", "[1,2]"),
		t.get("/schemas?subjectPrefix="+s.Name, s.Name),
		t.get("/contexts", `"."`),
		t.get("/stempel/v1/subjects/"+s.Name+"/versions/1", s.Name),
		t.get("/stempel/v1/changes?since=now&wait=0.01", `"next"`),
		t.get("/stempel/v1/audit", `"entries"`),
	}, n/len(t.standing)))
}

// search asks for a name or a field. A page may end before its first hit.
func (t *traffic) search(c *load.Client, n int) error {
	word := pick([]string{pick(t.standing, n/2).Name, "event_id"}, n)
	for query := (url.Values{"q": {word}}); ; {
		var page client.HitPage
		err := c.Ask(t.server.Request("/stempel/v1/search?"+query.Encode(), nil), func(body []byte) error { return json.Unmarshal(body, &page) })
		if err != nil || len(page.Hits) > 0 {
			return err
		} else if page.Next == "" {
			return fmt.Errorf("a search does not find %s", word)
		}
		query.Set("after", page.Next)
	}
}

func (t *traffic) browse(c *load.Client, n int) error {
	s := pick(t.standing, n)
	return play(c, pick([]call{
		t.get("/ui/", "bench-"),
		t.get("/ui/subjects/"+s.Name, "event_id"),
		t.get("/ui/subjects/"+s.Name+"/history", s.Name),
		t.get("/ui/audit", "Audit"),
	}, n/len(t.standing)))
}

// refuse sends names that never repeat, which nothing may keep.
func (t *traffic) refuse(c *load.Client, n int) error {
	s, unique := pick(t.standing, n), strconv.Itoa(n)
	return play(c,
		call{request: t.server.Request("/subjects/"+s.Name+"/versions", corpus.Restamp(s.Broken(), t.newStamp())), status: "409"},
		call{request: t.server.Request("/subjects/"+s.Name+"/versions", []byte(`{"schema":"{`+unique+`"}`)), status: "422"},
		call{request: t.server.Request("/subjects/none-"+unique+"/versions/latest", nil), status: "404"},
		call{request: t.server.Request("/none-"+unique, nil), status: "404"},
		call{request: t.server.WithKey("nobody-"+unique, unique).Request("/subjects", nil), status: "401"},
	)
}

// dropIn makes a connection for one request.
func (t *traffic) dropIn(*load.Client, int) error {
	return t.server.Ask(t.server.Request("/config", nil), load.Holds("BACKWARD"))
}

// signIn never signs out.
func (t *traffic) signIn(c *load.Client, _ int) error {
	_, secret := t.server.Key()
	return play(c, call{request: t.server.Form("/ui/sign-in", url.Values{"key": {secret}}), status: "303"})
}

func (t *traffic) newStamp() int { return corpus.FirstStamp + int(t.serial.Add(1)) }

const rollingVersions = 3

// rollingSubject loses its oldest version for each new one.
type rollingSubject struct {
	*corpus.Subject
	sync.Mutex
	oldest int
}

func (t *traffic) roll(c *load.Client, n int) error {
	s := pick(t.rolling, n)
	s.Lock()
	defer s.Unlock()
	path, oldest := "/subjects/"+s.Name+"/versions", strconv.Itoa(s.oldest)
	next := t.send("POST", path, corpus.Restamp(s.Body, corpus.FirstStamp+s.oldest+rollingVersions-1), `"id":`)
	s.oldest++
	t.retired.Add(1)
	return play(c, append([]call{next}, t.deleteForGood(path+"/"+oldest, oldest)...)...)
}

// passThroughConfluent is the whole life of a subject.
func (t *traffic) passThroughConfluent(c *load.Client, n int) error {
	s, stamp := pick(t.patterns, n), t.newStamp()
	name := fmt.Sprint("passing-", stamp)
	path := "/subjects/" + name
	t.retired.Add(2)
	return play(c, append([]call{
		t.send("POST", path+"/versions", corpus.Restamp(s.Body, stamp), `"id":`),
		t.send("PUT", "/config/"+name, []byte(`{"compatibility":"BACKWARD_TRANSITIVE"}`), "BACKWARD_TRANSITIVE"),
		t.send("POST", path+"/versions", corpus.Restamp(s.Body, t.newStamp()), `"id":`),
		t.get("/stempel/v1/search?q="+name, `"hits"`),
		t.get("/ui"+path, "event_id"),
		t.send("DELETE", path+"/versions/2", nil, "2"),
		t.send("POST", "/stempel/v1"+path+"/versions/2/undelete", nil, name),
	}, t.deleteForGood(path, "[1,2]")...)...)
}

// passThroughGlue is the life of a registry with one schema, and a version that fails.
func (t *traffic) passThroughGlue(c *load.Client, _ int) error {
	stamp := t.newStamp()
	glue := func(operation, holds, body string, arguments ...any) call {
		return call{request: workload.GlueRequest(t.server, operation, fmt.Sprintf(body, arguments...)), holds: holds}
	}
	name := fmt.Sprint("passing-", stamp)
	t.retired.Add(1)
	return play(c,
		glue("CreateRegistry", name, `{"RegistryName":%q}`, name),
		glue("CreateSchema", "AVAILABLE", `{"RegistryId":{"RegistryName":%q},"SchemaName":"events","DataFormat":"AVRO","Compatibility":"BACKWARD","SchemaDefinition":%q}`, name, t.avro(stamp)),
		glue("RegisterSchemaVersion", "FAILURE", `{"SchemaId":{"RegistryName":%q,"SchemaName":"events"},"SchemaDefinition":"\"int\""}`, name),
		glue("DeleteRegistry", name, `{"RegistryId":{"RegistryName":%q}}`, name),
	)
}

func (t *traffic) passThroughAzure(c *load.Client, _ int) error {
	stamp := t.newStamp()
	name := fmt.Sprint("passing-", stamp)
	put := workload.AzureRequest(t.server, "PUT", "/default-registry/schemas/"+name, "application/json; serialization=Avro", t.avro(stamp))
	t.retired.Add(1)
	return play(c, append([]call{{request: put}}, t.deleteForGood("/subjects/"+name, "[1]")...)...)
}

func (t *traffic) avro(stamp int) string { return t.patterns[0].Text(stamp - corpus.FirstStamp + 1) }
