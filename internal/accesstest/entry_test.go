package accesstest

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/api/azure"
	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/api/glue"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/web"
)

type kind int

const (
	// isPublic needs no credentials.
	isPublic kind = iota
	// isGeneral is about no subject, and any valid key will do.
	isGeneral
	// isList shows each caller what it may read.
	isList
	// isRead is answered outside the grant as if the thing did not exist.
	isRead
	// isWrite gets 403 beyond the role or the grant.
	isWrite
)

// entry is a request, and who may make it.
type entry struct {
	request string
	kind    kind
	needs   registry.Role
	// status is set if a permitted request fails, or is a write that changes nothing.
	status int
	// isUnnamed is for a write that reaches a subject by an id or a reference. Outside
	// the grant it may be answered like a read, since a 403 would show that it exists.
	isUnnamed bool
	// isPlaceless is for a write that takes the role over any subject at all.
	isPlaceless bool
}

func public(request string) entry { return entry{request: request, kind: isPublic} }
func anyKey(request string) entry { return entry{request: request, kind: isGeneral} }
func list(request string) entry   { return entry{request: request, kind: isList} }
func read(request string) entry   { return entry{request: request, kind: isRead, needs: registry.Reader} }
func write(request string) entry {
	return entry{request: request, kind: isWrite, needs: registry.Writer}
}
func own(request string) entry { return entry{request: request, kind: isWrite, needs: registry.Owner} }
func admin(request string) entry {
	return entry{request: request, kind: isWrite, needs: registry.Admin}
}

// ask is for a read that is refused like a write, since no miss would be a true answer.
func ask(request string) entry {
	return entry{request: request, kind: isWrite, needs: registry.Reader, status: http.StatusOK}
}

func (e entry) gives(status int) entry {
	e.status = status
	return e
}

func (e entry) unnamed() entry {
	e.isUnnamed = true
	return e
}

func (e entry) placeless() entry {
	e.isPlaceless = true
	return e
}

func (e entry) isServed(got answer) bool {
	return got.status == e.status || e.status == 0 && got.succeeded()
}

const gluePrefix = "AWSGlue."

func servedRoutes() []string {
	routes := slices.Concat(server.Routes(), azure.Routes(), confluent.Routes(), web.Routes())
	for _, route := range native.Routes() {
		routes = append(routes, strings.Replace(route, " /", " /stempel/v1/", 1))
	}
	for _, operation := range glue.Operations() {
		routes = append(routes, gluePrefix+operation)
	}
	return routes
}

func (e entry) reaches(route string) bool {
	method, rest, _ := strings.Cut(e.request, " ")
	wantedMethod, pattern, hasPath := strings.Cut(route, " ")
	address, _, _ := strings.Cut(rest, " ")
	path, _, _ := strings.Cut(address, "?")
	return method == wantedMethod && (!hasPath || slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"), func(wanted, given string) bool {
		return wanted == given || wanted == "*" || strings.HasPrefix(wanted, "{")
	}))
}

func TestEveryRouteHasAnEntry(t *testing.T) {
	routes := servedRoutes()
	reached := map[int]bool{}
	for _, e := range table {
		// Of two routes that fit, the first is served.
		reached[slices.IndexFunc(routes, e.reaches)] = true
	}
	for i, route := range routes {
		if !reached[i] {
			t.Errorf("%s has no entry in table_test.go: say who may call it", route)
		}
	}
}
