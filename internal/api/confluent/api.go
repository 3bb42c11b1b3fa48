// Package confluent serves Confluent Schema Registry's REST API. It holds wire
// shapes and error codes only; every rule is in package registry.
package confluent

import (
	"net/http"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Options identify this build.
type Options struct{ Version, Commit string }

// API is an http.Handler.
type API struct {
	host     *exchange.Host
	options  Options
	requests exchange.Requests[schemaRequest]
	calls    exchange.Pool[call]
	answers  exchange.Answers[answerKey]
}

// New returns the API over a host's registry.
func New(host *exchange.Host, options Options) *API {
	return &API{host: host, options: options, requests: exchange.NewRequests[schemaRequest](), answers: exchange.NewAnswers[answerKey]()}
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := a.calls.Get()
	defer a.calls.Put(c)
	c.API, c.Call = a, a.host.Begin(w, r, registry.ConfluentAPI, exchange.RequestIDHeader)
	defer c.End(c.fail)
	if err := c.Admit(); err != nil {
		c.fail(err)
	} else if err := c.dispatch(); err != nil {
		c.fail(err)
	}
}
