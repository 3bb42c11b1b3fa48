package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

type node struct {
	*servertest.Server
	t *testing.T
}

func startNode(t *testing.T, address string) node {
	return node{servertest.Start(t, servertest.On(address)), t}
}

func avro(name string) string { return fmt.Sprintf(`{"schema":"\"%s\""}`, name) }

func fixed(name string) string {
	return fmt.Sprintf(`{"schema":"{\"type\":\"fixed\",\"name\":\"%s\",\"size\":1}"}`, name)
}

// ask sends a request that is written as "METHOD PATH BODY".
func (n node) ask(request string) (status int, answer string) {
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	return n.Send(method, path, body)
}

func (n node) want(request string, status int, part string) {
	n.t.Helper()
	if got, answer := n.ask(request); got != status || !strings.Contains(answer, part) {
		n.t.Errorf("%s: got %d %s, want %d with %s", request, got, answer, status, part)
	}
}

func (n node) await(request string, status int, part string) {
	n.t.Helper()
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got, answer := n.ask(request)
		if got == status && strings.Contains(answer, part) {
			return
		}
		if time.Now().After(deadline) {
			n.t.Fatalf("%s: still %d %s, want %d with %s", request, got, answer, status, part)
		}
	}
}

func TestAWriteThroughOneNodeShowsAtOnceOnAnother(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	a, b := startNode(t, address), startNode(t, address)
	for _, step := range []struct {
		write, then string
		status      int
		part        string
	}{
		{"POST /subjects/s/versions " + avro("int"), "GET /schemas/ids/1", 200, "int"},
		{"POST /subjects/s/versions " + avro("long"), "GET /subjects/s/versions/latest", 200, "long"},
		{"POST /subjects/s/versions " + avro("float"), "POST /subjects/s " + avro("float"), 200, `"id":3`},
		{"POST /subjects/s/versions " + avro("double"), "POST /compatibility/subjects/s/versions/latest " + avro("float"), 200, "false"},
		{"POST /subjects/t/versions " + avro("int"), "GET /schemas/ids/1/subjects", 200, `["s","t"]`},
		{"POST /subjects/u/versions " + avro("bytes"), "GET /schemas/ids/1?fetchMaxId=true", 200, `"maxId":5`},
		{"POST /subjects/v/versions " + avro("int"), "GET /subjects", 200, `"v"`},
		{"POST /subjects/w/versions " + avro("int"), "POST /subjects/w/versions " + avro("string"), 409, ""},
		{"DELETE /subjects/t", "POST /subjects/t/versions " + avro("int"), 200, `"version":2`},
		{"POST /subjects/x/versions " + avro("int"), "DELETE /subjects/x", 200, "[1]"},
		{`PUT /config/s {"compatibility":"NONE"}`, "POST /subjects/s/versions " + avro("string"), 200, `"id":6`},
		{`PUT /config {"compatibility":"FULL"}`, "GET /config", 200, "FULL"},
		{`PUT /mode/u {"mode":"READONLY"}`, "POST /subjects/u/versions " + avro("string"), 422, "read-only"},
		{"POST /subjects/:.c:s/versions " + avro("int"), "DELETE /contexts/.c", 422, "not empty"},
		{`PUT /mode/:.d: {"mode":"IMPORT"}`, "GET /mode/:.d:", 200, "IMPORT"},
		{`POST /subjects/:.d:moved/versions {"id":1,"schema":"\"null\""}`, "GET /schemas/ids/1?subject=moved", 200, "null"},
	} {
		a.want(step.write, http.StatusOK, "")
		b.want(step.then, step.status, step.part)
	}
}

func TestANodeFollowsWithoutBeingAsked(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	a, b := startNode(t, address), startNode(t, address)
	a.want("POST /subjects/s/versions "+avro("int"), 200, "")
	b.want("GET /schemas/ids/1", 200, "int")
	a.want("DELETE /subjects/s", 200, "")
	// A known id makes no check, so only following can change this answer.
	b.await("GET /schemas/ids/1", 200, `"deleted":true`)
}

func TestWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]proxyState{"refused": refusing, "hanging": stalling} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := postgrestest.URL(t)
			link := newProxy(t, address)
			n, other := startNode(t, link.URL), startNode(t, address)
			n.want("POST /subjects/s/versions "+avro("int"), 200, "")
			n.want(`PUT /config/s {"compatibility":"FULL"}`, 200, "")
			link.set(fault)
			other.want("POST /subjects/new/versions "+avro("long"), 200, `"id":2`)

			n.want("GET /subjects/new/versions/latest", 503, "50301")
			n.want("GET /health/ready", 200, "degraded")
			n.want("GET /health/ready?strict=true", 503, "degraded")
			n.want("GET /health/live", 200, "up")
			for _, found := range []string{
				"GET /schemas/ids/1", "GET /schemas/ids/1?subject=other", "GET /schemas/ids/1/versions", "GET /subjects/s/versions/latest",
				"GET /subjects", "GET /subjects/s/versions", "GET /schemas", "GET /config/s", "GET /schemas/types", "GET /",
				"POST /subjects/s " + avro("int"), "POST /subjects/s/versions " + avro("int"),
			} {
				n.want(found, 200, "")
			}
			for _, doubtful := range []string{
				"GET /schemas/ids/2", "GET /schemas/ids/2/schema", "GET /schemas/guids/00000000-0000-0000-0000-000000000000",
				"GET /subjects/s/versions/2", "GET /subjects?subjectPrefix=new", "GET /subjects?offset=1", "GET /schemas?subjectPrefix=new",
				"GET /subjects/s/versions/1/referencedby", "GET /config", "GET /config/new", "GET /config/new?defaultToGlobal=true",
				"GET /mode", "GET /mode/s?defaultToGlobal=true", "POST /subjects/s " + avro("long"),
				"POST /compatibility/subjects/new/versions " + avro("string"), "POST /subjects/s/versions " + avro("string"),
				"POST /subjects/t/versions " + avro("int"), "DELETE /subjects/new", "DELETE /subjects/s", "DELETE /contexts/.c",
			} {
				n.want(doubtful, 503, "50301")
			}

			link.set(passing)
			n.await("GET /health/ready?strict=true", 200, "up")
			n.want("GET /subjects/new/versions/latest", 200, "long")
			n.want("POST /subjects/t/versions "+avro("string"), 200, `"id":3`)
		})
	}
}

func TestAWriteThatMeetsASilentDatabaseEnds(t *testing.T) {
	t.Parallel()
	link := newProxy(t, postgrestest.URL(t))
	n := startNode(t, link.URL)
	// With connections at hand, it is the commit itself that hangs.
	n.want(`PUT /config {"compatibility":"FULL"}`, 200, "")
	link.set(stalling)
	n.want("POST /subjects/s/versions "+avro("int"), 503, "50301")
	link.set(passing)
	n.await("POST /subjects/s/versions "+avro("int"), 200, `"id":1`)
}

func TestACommitWhoseAnswerIsLostKeepsItsID(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	link := newProxy(t, address)
	n, other := startNode(t, link.URL), startNode(t, address)
	n.want("POST /subjects/first/versions "+avro("bytes"), 200, `"id":1`)
	link.loseCommit.Store(true)
	n.want("POST /subjects/"+doomedSubject+"/versions "+avro("int"), 503, "may or may not")
	link.set(passing)
	n.await("POST /subjects/next/versions "+avro("long"), 200, `"id":3`)
	for _, each := range []node{n, other} {
		each.want("GET /schemas/ids/2", 200, "int")
		each.want("POST /subjects/"+doomedSubject+"/versions "+avro("int"), 200, `"id":2`)
	}
}

func TestADatabaseThatIsPutBack(t *testing.T) {
	t.Parallel()
	cluster := postgrestest.New(t)
	address := cluster.URL(t)
	link := newProxy(t, address)
	witness, unaware := startNode(t, address), startNode(t, link.URL)
	witness.want("POST /subjects/kept/versions "+fixed("kept"), 200, `"id":1`)
	putBack := cluster.Save(t)
	witness.want("POST /subjects/s/versions "+fixed("lost"), 200, `"id":2`)
	unaware.want("GET /subjects/s/versions/1", 200, "lost")
	link.set(refusing)
	witness.want("POST /subjects/t/versions "+fixed("unseen"), 200, `"id":3`)
	putBack()

	witness.await("GET /schemas/ids/2", 404, "40403")
	// Only the witness knows of id 3, and it must tell the others unasked.
	late := startNode(t, address)
	late.await("GET /stempel/v1/changes?since=0", 200, `"next":"6.`)
	late.want("POST /subjects/s/versions "+fixed("again"), 200, `"id":4`)

	link.set(passing)
	unaware.await("GET /health/ready", 200, "up")
	for _, each := range []node{witness, unaware, late} {
		each.want("GET /subjects/s/versions/1", 200, "again")
		each.want("GET /subjects", 200, `["kept","s"]`)
		each.want("GET /schemas/ids/2", 404, "")
	}
}
