package workload

import "github.com/stempel-registry/stempel/bench/internal/load"

// API is another vendor's way to the subjects that were registered through
// Confluent's API.
type API struct {
	name string
	// discover asks the server for a subject's latest version, and returns its id
	// in this API.
	discover func(c *load.Client, h *history) (id string, err error)
	// questions has an entry for each workload that the API can run, by name.
	questions map[string]apiQuestion
}

// apiQuestion returns a request that can be repeated, and the check of its answer.
type apiQuestion func(server load.Endpoint, h *history, id string) (request []byte, check load.Check)

// Through returns a target that reaches t's subjects through an API. It is prepared after t.
func (t *Target) Through(api *API) *Target {
	return &Target{Name: api.name, Server: t.Server, api: api, home: t}
}

// Discover learns the ids of the subjects that t.home has prepared.
func (t *Target) Discover(p Plan) error {
	t.histories = t.home.histories
	t.apiIDs = make([]string, len(t.histories))
	_, err := p.Driver(t).Repeat(len(t.histories), func(c *load.Client, n int) (err error) {
		t.apiIDs[n], err = t.api.discover(c, t.histories[n])
		return err
	})
	return err
}
