// Package topic reads a Confluent registry from the Kafka topic that is its store.
package topic

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

// DefaultName is the topic that Confluent's registry uses unless told otherwise.
const DefaultName = "_schemas"

// Source replays a topic. Each read goes on where the last one stopped.
type Source struct {
	connection kafka.Connection
	name       string
	replay     *replay
	topicID    [16]byte
	next       int64
}

// New makes no request. An empty name stands for [DefaultName].
func New(connection kafka.Connection, name string) *Source {
	return &Source{connection: connection, name: cmp.Or(name, DefaultName), replay: newReplay()}
}

func (s *Source) String() string {
	return "kafka://" + strings.Join(s.connection.Brokers, ",") + "/" + s.name
}

func (s *Source) Read(ctx context.Context, progress func(versions int)) (migrate.State, error) {
	extents, err := s.connection.Extents(ctx, s.name)
	if err != nil {
		return migrate.State{}, err
	}
	extent := extents[0]
	switch {
	case len(extents) != 1:
		return migrate.State{}, fmt.Errorf("topic %q has %d partitions, and a registry's topic has one", s.name, len(extents))
	case s.next > 0 && (extent.TopicID != s.topicID || extent.End < s.next):
		return migrate.State{}, fmt.Errorf("topic %q was made anew or cut back after it had been read up to offset %d", s.name, s.next)
	case extent.First > s.next:
		s.replay.miss(s.next, extent.First)
		s.next = extent.First
	}
	if s.topicID = extent.TopicID; s.next < extent.End {
		if err := s.readUntil(ctx, extent.End, progress); err != nil {
			return migrate.State{}, err
		}
	}
	// Taken for an empty registry, the wrong topic would pass for a finished migration.
	if !s.replay.recognized {
		return migrate.State{}, fmt.Errorf("topic %q holds no record of a schema registry", s.name)
	}
	return s.replay.state(), nil
}

func (s *Source) readUntil(ctx context.Context, end int64, progress func(versions int)) error {
	part := kafka.Range{Topic: s.name, From: kafka.AtOffset(s.next), Until: kafka.AtOffset(end)}
	err := s.connection.Read(ctx, part, func(records []*kgo.Record) (int, error) {
		before := s.replay.versionsTaken
		for _, record := range records {
			s.replay.take(record)
			s.next = record.Offset + 1
		}
		progress(s.replay.versionsTaken - before)
		return len(records), nil
	})
	if err == nil {
		s.next = end
	}
	return err
}

// Gone needs no request, since a log cannot shift as a list can.
func (s *Source) Gone(_ context.Context, key client.RecordKey) (bool, error) {
	return s.replay.gone(key), nil
}
