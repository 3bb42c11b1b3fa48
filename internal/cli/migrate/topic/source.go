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
}

// New makes no request. Empty names stand for the defaults.
func New(connection kafka.Connection, name, keysName string) *Source {
	return &Source{connection, cursor{name: cmp.Or(name, DefaultName)}, cursor{name: cmp.Or(keysName, DefaultKeysName)}, newReplay(), newKeyring()}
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
	state := s.replay.state()
	err = s.keys.advance(ctx, s.connection, s.keyring.miss, s.keyring.take)
	// Many registries have no such topic, and a broker hides that from a user without rights to it.
	optional := s.keys.name == DefaultKeysName && s.keys.next == 0
	switch {
	case err == nil:
		s.keyring.addTo(&state)
	case optional && (errors.Is(err, kafka.ErrNoTopic) || errors.Is(err, kerr.TopicAuthorizationFailed)):
		state.MissKeys(fmt.Errorf("%w (--from-keys-topic names another)", err))
	default:
		return migrate.State{}, err
	}
	return state, nil
}

// Gone needs no request, since a log cannot shift as a list can.
func (s *Source) Gone(_ context.Context, key client.RecordKey) (bool, error) {
	if key.KEK != "" {
		return s.keyring.complete(), nil
	}
	return s.replay.gone(key), nil
}
