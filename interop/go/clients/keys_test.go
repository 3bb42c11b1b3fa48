package clients

import (
	"errors"
	"testing"

	confluent "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rest"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

func TestConfluentWithAKey(t *testing.T) {
	server := servertest.Start(t, servertest.WithAdminKey)
	secret := server.NewKey("shop", "writer:orders-*")
	for way, configure := range map[string]func(secret string) *confluent.Config{
		"basic": func(secret string) *confluent.Config {
			return confluent.NewConfigWithBasicAuthentication(server.URL, "shop", secret)
		},
		"bearer": func(secret string) *confluent.Config {
			// Only Confluent Cloud reads the cluster and the pool.
			return confluent.NewConfigWithBearerAuthentication(server.URL, secret, "unused", "unused")
		},
	} {
		t.Run(way, func(t *testing.T) {
			with := func(secret string) confluent.Client {
				c := peertest.Must(confluent.NewClient(configure(secret)))
				t.Cleanup(func() { c.Close() })
				return c
			}
			refused := func(err error, code int) {
				t.Helper()
				if typed, ok := errors.AsType[*rest.Error](err); !ok || typed.Code != code {
					t.Errorf("got %v, want code %d", err, code)
				}
			}
			subject, schema := "orders-"+way, confluent.SchemaInfo{Schema: first}
			id := peertest.Must(with(secret).Register(subject, schema, false))
			equal(t, peertest.Must(with(secret).GetLatestSchemaMetadata(subject)).ID, id)
			refused(errorOf(with(secret).Register("wages", schema, false)), 40301)
			refused(errorOf(with(secret).DeleteSubject(subject, false)), 40301)
			refused(errorOf(with("wrong").GetAllSubjects()), 401)
		})
	}
}

func TestFranzWithAKey(t *testing.T) {
	server := servertest.Start(t, servertest.WithAdminKey)
	secret := server.NewKey("shop", "writer:orders-*")
	register := func(credentials sr.ClientOpt, subject string) (status int) {
		_, err := peertest.Must(sr.NewClient(sr.URLs(server.URL), credentials)).CreateSchema(t.Context(), subject, sr.Schema{Schema: first})
		if typed, ok := errors.AsType[*sr.ResponseError](err); ok {
			return typed.StatusCode
		}
		return peertest.Must(200, err)
	}
	equal(t, register(sr.BasicAuth("shop", secret), "orders-basic"), 200)
	equal(t, register(sr.BearerToken(secret), "orders-bearer"), 200)
	equal(t, register(sr.BearerToken(secret), "wages"), 403)
	equal(t, register(sr.BasicAuth("shop", "wrong"), "orders-basic"), 401)
}
