package main

import "slices"

// api is another vendor's way to the subjects that were registered through
// Confluent's API. It is measured as a target of its own.
type api struct {
	name string
	// discover asks the server for a subject's latest version, and returns its id
	// in this API.
	discover func(c *client, h *history) (id string, err error)
	// questions has an entry for each workload that the API can run, by name.
	questions map[string]apiQuestion
}

// apiQuestion returns a request that can be repeated, and the check of its answer.
type apiQuestion func(server endpoint, h *history, id string) (request []byte, check check)

func (a *api) String() string { return a.name }

var apis = []*api{glueAPI, azureAPI}

// withAPIs puts a target for each API before the first registry.
func withAPIs(targets []*target, chosen []*api) []*target {
	first := slices.IndexFunc(targets, func(t *target) bool { return !t.isCeiling })
	var added []*target
	for _, a := range chosen {
		home := targets[first]
		added = append(added, &target{name: home.name + " by " + a.name, server: home.server, api: a, home: home})
	}
	return slices.Insert(targets, first, added...)
}

// discover learns the ids of the subjects that t.home has prepared.
func (t *target) discover(s *settings) error {
	t.histories = t.home.histories
	t.apiIDs = make([]string, len(t.histories))
	_, err := t.repeat(s, len(t.histories), func(c *client, n int) (err error) {
		t.apiIDs[n], err = t.api.discover(c, t.histories[n])
		return err
	})
	return err
}
