// Package topic reads a Confluent registry from the Kafka topics that are its store.
package topic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

// The topics that Confluent's registry uses unless told otherwise.
const (
	DefaultName     = "_schemas"
	DefaultKeysName = "_dek_registry_keys"
)

// Source replays the topics. Each read goes on where the last one stopped.
type Source struct {
	connection    kafka.Connection
	schemas, keys cursor
	replay        *replay
	keyring       *keyring
	last          migrate.State
}

// New makes no request. Empty names stand for the defaults.
func New(connection kafka.Connection, name, keysName string) *Source {
	return &Source{
		connection: connection, schemas: cursor{name: cmp.Or(name, DefaultName)}, keys: cursor{name: cmp.Or(keysName, DefaultKeysName)},
		replay: newReplay(), keyring: newKeyring(),
	}
}

func (s *Source) String() string {
	return "kafka://" + strings.Join(s.connection.Brokers, ",") + "/" + s.schemas.name
}

func (s *Source) Read(ctx context.Context, progress func(versions int)) (migrate.State, error) {
	err := s.schemas.advance(ctx, s.connection, s.replay.miss, func(records []*kgo.Record) {
		before := s.replay.versionsTaken
		for _, record := range records {
			s.replay.take(record)
		}
		progress(s.replay.versionsTaken - before)
	})
	if err != nil {
		return migrate.State{}, err
	}
	// Taken for an empty registry, the wrong topic would pass for a finished migration.
	if !s.replay.recognized {
		return migrate.State{}, fmt.Errorf("topic %q holds no record of a schema registry", s.schemas.name)
	}
	err = s.keys.advance(ctx, s.connection, s.keyring.miss, s.keyring.take)
	// Many registries have no such topic, and a broker hides that from a user without rights to it.
	optional := s.keys.name == DefaultKeysName && s.keys.next == 0
	if err != nil && (!optional || !errors.Is(err, kafka.ErrNoTopic) && !errors.Is(err, kerr.TopicAuthorizationFailed)) {
		return migrate.State{}, err
	}
	if revision := fmt.Sprint(s.schemas.next, s.keys.next, err); revision != s.last.Revision {
		s.last = s.replay.state()
		if s.last.Revision = revision; err == nil {
			s.keyring.addTo(&s.last)
		} else {
			s.last.MissKeys(fmt.Errorf("%w (--from-keys-topic names another)", err))
		}
	}
	return s.last, nil
}

// Gone needs no request, since a log cannot shift as a list can.
func (s *Source) Gone(_ context.Context, key client.RecordKey) (bool, error) {
	if key.KEK != "" {
		return s.keyring.complete(), nil
	}
	return s.replay.gone(key), nil
}
