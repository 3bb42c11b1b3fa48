package topic

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

type broker struct {
	*testing.T
	kafka.Connection
	client *kgo.Client
}

func start(t *testing.T) broker {
	t.Parallel()
	b := broker{T: t}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.SeedTopics(1, DefaultName), kfake.SeedTopics(3, "wide"),
		kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "secret"))
	b.must(err)
	t.Cleanup(cluster.Close)
	b.Connection = kafka.Connection{Brokers: cluster.ListenAddrs(), Timeout: 10 * time.Second, Mechanism: kafka.Plain, User: "ann", Password: "secret"}
	b.client, err = b.Open(t.Context(), kgo.DefaultProduceTopic(DefaultName), kgo.ProducerLinger(0))
	b.must(err)
	t.Cleanup(b.client.Close)
	return b
}

func (b broker) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b broker) write(lines ...string) {
	b.must(b.client.ProduceSync(b.Context(), recordsOf(lines...)...).FirstErr())
}

func (b broker) expect(source *Source, newVersions int, want string) migrate.State {
	b.Helper()
	read := 0
	state, err := source.Read(b.Context(), func(versions int) { read += versions })
	b.must(err)
	if got := summary(state); got != want || read != newVersions {
		b.Errorf("got %q after %d versions, want %q after %d", got, read, want, newVersions)
	}
	return state
}

func (b broker) expectFailure(source *Source, want string) {
	b.Helper()
	if _, err := source.Read(b.Context(), func(int) {}); err == nil || !strings.Contains(err.Error(), want) {
		b.Errorf("got %v, want %q", err, want)
	}
}

func TestEachReadGoesOn(t *testing.T) {
	b := start(t)
	source := New(b.Connection, "", "")
	b.write(put("a", 1, 1, "x"), put("b", 1, 2, "y"))
	first := b.expect(source, 2, "#2 a/1=1x b/1=2y")
	b.expect(source, 0, "#2 a/1=1x b/1=2y")
	b.write(about("DELETE_SUBJECT", "a")+"\t"+`{"version":1}`, purge("b", 1), put("c", 1, 3, "z"))
	b.expect(source, 1, "#3 a/1=1x† c/1=3z")
	if got := summary(first); got != "#2 a/1=1x b/1=2y" {
		t.Errorf("an earlier state became %q", got)
	}

	admin := kadm.NewClient(b.client)
	var cut kadm.Offsets
	cut.AddOffset(DefaultName, 0, 2, -1)
	_, err := admin.DeleteRecords(t.Context(), cut)
	b.must(err)
	if notes := b.expect(New(b.Connection, "", ""), 1, "#3 c/1=3z").Notes; len(notes) != 1 || !strings.Contains(notes[0], "Offsets 0 to 1") {
		t.Errorf("notes: %q", notes)
	}

	_, err = admin.DeleteTopic(t.Context(), DefaultName)
	b.must(err)
	_, err = admin.CreateTopic(t.Context(), 1, 1, nil, DefaultName)
	b.must(err)
	b.expectFailure(source, "made anew")
}

func TestTheWrongTopicIsRefused(t *testing.T) {
	b := start(t)
	b.expectFailure(New(b.Connection, "wide", ""), "3 partitions")
	for range 2 {
		b.expectFailure(New(b.Connection, "missing", ""), "there is no topic")
	}
	b.expectFailure(New(b.Connection, "", ""), "no record of a schema registry")
	b.write(`{"customer":1}` + "\t{}")
	b.expectFailure(New(b.Connection, "", ""), "no record of a schema registry")
}
