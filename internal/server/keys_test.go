package server_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func (n node) newKey(name string) (secret string) {
	n.t.Helper()
	_, answer := n.ask(`POST /stempel/v1/keys {"name":"` + name + `","grants":["reader:*"]}`)
	var key struct {
		Secret string `json:"secret"`
	}
	if err := json.Unmarshal([]byte(answer), &key); err != nil || key.Secret == "" {
		n.t.Fatalf("got %s, %v", answer, err)
	}
	return key.Secret
}

func TestARevokedKeyStopsOnEveryNodeWithinASecond(t *testing.T) {
	t.Parallel()
	address := postgrestest.URL(t)
	a, b := node{servertest.Start(t, servertest.On(address), servertest.WithAdminKey), t}, startNode(t, address)
	a.want("POST /subjects/s/versions "+avro("int"), 200, "")
	a.newKey("first")
	b.await("GET /schemas/ids/1", 401, "")

	secret := a.newKey("app")
	onA, onB := node{a.As(secret), t}, node{b.As(secret), t}
	onB.want("GET /schemas/ids/1", 200, "int")
	a.want("DELETE /stempel/v1/keys/app", 200, "")
	onA.want("GET /schemas/ids/1", 401, "")
	// A known id needs no look at the store, so only the node's own checks can tell it.
	time.Sleep(time.Second)
	onB.want("GET /schemas/ids/1", 401, "")
}

func TestKeysAreTrustedBrieflyWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault proxyState
		trust time.Duration
	}{"refused": {refusing, 3 * time.Second}, "hanging": {stalling, 5 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address := postgrestest.URL(t)
			link := newProxy(t, address)
			other := node{servertest.Start(t, servertest.On(address), servertest.WithAdminKey), t}
			other.want("POST /subjects/s/versions "+avro("int"), 200, "")
			keptKey, revokedKey := other.newKey("kept"), other.newKey("revoked")
			cut := servertest.Start(t, servertest.On(link.URL), func(config *server.Config) { config.Registry.KeyTrust = c.trust })
			kept, revoked := node{cut.As(keptKey), t}, node{cut.As(revokedKey), t}

			link.set(c.fault)
			trustEnds := time.Now().Add(c.trust)
			kept.await("GET /health/ready?strict=true", 503, "degraded")
			kept.want("GET /schemas/ids/1", 200, "int")
			other.want("DELETE /stempel/v1/keys/revoked", 200, "")
			created := node{cut.As(other.newKey("created")), t}
			created.want("GET /schemas/ids/1", 503, "50301")
			time.Sleep(time.Until(trustEnds))
			kept.want("GET /schemas/ids/1", 503, "which keys are valid")
			revoked.want("GET /schemas/ids/1", 503, "which keys are valid")

			link.set(passing)
			kept.await("GET /schemas/ids/1", 200, "int")
			created.want("GET /schemas/ids/1", 200, "int")
			revoked.want("GET /schemas/ids/1", 401, "")
		})
	}
}
