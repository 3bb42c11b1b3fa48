package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type broker struct {
	*testing.T
	*kfake.Cluster
	Connection
}

func start(t *testing.T, partitions int32, config map[string]string) broker {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2))
	b := broker{T: t, Cluster: cluster}
	b.must(err)
	t.Cleanup(cluster.Close)
	b.must(cluster.CreateTopic("t", partitions, config))
	b.Connection = Connection{Brokers: cluster.ListenAddrs(), Timeout: 10 * time.Second}
	return b
}

func (b broker) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b broker) producer(options ...kgo.Opt) *kgo.Client {
	client, err := b.Open(b.Context(), append(options, kgo.DefaultProduceTopic("t"), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))...)
	b.must(err)
	b.Cleanup(client.Close)
	return client
}

// send writes a record for each letter, which is its key and its value, on that day of 2100.
func (b broker) send(client *kgo.Client, partition int32, letters string) {
	for _, letter := range []byte(letters) {
		record := &kgo.Record{Partition: partition, Key: []byte{letter}, Value: []byte{letter}, Timestamp: time.Date(2100, 1, int(letter-'a'+1), 0, 0, 0, 0, time.UTC)}
		b.must(client.ProduceSync(b.Context(), record).FirstErr())
	}
}

func (b broker) expect(part Range, want string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), 30*time.Second)
	defer cancel()
	var got []byte
	part.Topic = "t"
	err := b.Read(ctx, part, func(records []*kgo.Record) (int, error) {
		for _, record := range records {
			got = append(got, record.Key...)
		}
		return len(records), nil
	})
	if slices.Sort(got); err != nil || string(got) != want {
		b.Errorf("%+v gives %q and %v, want %q", part, got, err, want)
	}
}

func (b broker) at(text string) Position {
	position, err := ParsePosition(text)
	b.must(err)
	return position
}

func takeAll(records []*kgo.Record) (int, error) { return len(records), nil }

func TestRanges(t *testing.T) {
	b := start(t, 3, nil)
	b.expect(Range{}, "")
	client := b.producer()
	b.send(client, 0, "abcd")
	b.send(client, 1, "xy")
	b.expect(Range{}, "abcdxy")
	b.expect(Range{Partitions: []int32{1, 2}}, "xy")
	b.expect(Range{From: b.at("1"), Until: b.at("3")}, "bcy")
	b.expect(Range{From: b.at("-3")}, "bcdxy")
	b.expect(Range{From: b.at("END")}, "")
	b.expect(Range{From: b.at("99")}, "")
	b.expect(Range{From: b.at("2100-01-03T00:00:00Z"), Until: b.at("2100-01-25T00:00:00Z")}, "cdx")
	b.must(b.DeleteRecords("t", 0, 2))
	b.expect(Range{From: b.at("start")}, "cdxy")
	for want, part := range map[string]Range{`no topic "u"`: {Topic: "u"}, "no partition 3": {Topic: "t", Partitions: []int32{3}}} {
		if err := b.Read(t.Context(), part, takeAll); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	b := start(t, 1, nil)
	first, second := b.producer(kgo.TransactionalID("1")), b.producer(kgo.TransactionalID("2"))
	b.must(first.BeginTransaction())
	b.send(first, 0, "ab")
	b.must(first.EndTransaction(t.Context(), kgo.TryCommit))
	b.expect(Range{}, "ab")

	// The range now ends in an aborted record, whose marker lies behind an open transaction.
	b.must(first.BeginTransaction())
	b.send(first, 0, "x")
	b.must(second.BeginTransaction())
	b.send(second, 0, "c")
	b.must(first.EndTransaction(t.Context(), kgo.TryAbort))
	b.expect(Range{}, "ab")
	b.must(second.EndTransaction(t.Context(), kgo.TryCommit))
	b.expect(Range{}, "abc")
}

func TestARangeWhoseLastRecordsWereCompactedAway(t *testing.T) {
	b := start(t, 1, map[string]string{"cleanup.policy": "compact"})
	b.send(b.producer(), 0, "abcccd")
	b.Compact()
	b.expect(Range{}, "abcd")
	b.expect(Range{Until: b.at("4")}, "ab")
}

func TestASlowBrokerIsNotTakenForTheEnd(t *testing.T) {
	b := start(t, 1, nil)
	b.send(b.producer(), 0, "ab")
	b.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.DropControl()
		b.SleepControl(func() { time.Sleep(3 * lull) })
		return nil, nil, false
	})
	b.expect(Range{}, "ab")
}

func TestABrokerThatGoesAwayIsAnError(t *testing.T) {
	b := start(t, 1, nil)
	b.send(b.producer(), 0, "ab")
	b.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		return nil, errors.New("gone"), true
	})
	b.Timeout = time.Second
	if err := b.Read(t.Context(), Range{Topic: "t"}, takeAll); err == nil {
		t.Error("an unread topic passed for read")
	}
}

func TestAGroupCommitsWhatWasHandled(t *testing.T) {
	b := start(t, 2, nil)
	client := b.producer()
	b.send(client, 0, "abcd")
	b.expect(Range{}, "abcd")
	if groups, err := kadm.NewClient(client).ListGroups(t.Context()); err != nil || len(groups) > 0 {
		t.Errorf("a plain read left the groups %v, %v", groups, err)
	}
	bad := errors.New("bad")
	err := b.Read(t.Context(), Range{Topic: "t", Group: "g", From: b.at("1")}, func(records []*kgo.Record) (int, error) {
		if i := slices.IndexFunc(records, func(r *kgo.Record) bool { return r.Key[0] == 'c' }); i >= 0 {
			return i, bad
		}
		return len(records), nil
	})
	if !errors.Is(err, bad) {
		t.Fatal(err)
	}
	b.expect(Range{Group: "g"}, "cd")
	b.expect(Range{Group: "g"}, "")
	b.send(client, 1, "e")
	b.expect(Range{Group: "g"}, "e")
}

func TestAGroupKeepsWhereItStarted(t *testing.T) {
	b := start(t, 2, nil)
	client := b.producer()
	b.send(client, 0, "a")
	b.expect(Range{Group: "g", From: b.at("end")}, "")
	b.send(client, 0, "b")
	b.send(client, 1, "c")
	b.expect(Range{Group: "g", From: b.at("end")}, "bc")
	b.expect(Range{Group: "g"}, "")
}

func TestFollowingSeesNewRecordsAndPartitions(t *testing.T) {
	b := start(t, 1, nil)
	client := b.producer()
	b.send(client, 0, "a")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	got, follower := "", b.Connection
	follower.Timeout = time.Second
	err := follower.Read(ctx, Range{Topic: "t", Follow: true}, func(records []*kgo.Record) (int, error) {
		switch got += string(records[0].Key); got {
		case "a":
			b.send(client, 0, "b")
		case "ab":
			_, err := kadm.NewClient(client).CreatePartitions(ctx, 1, "t")
			b.must(err)
			b.send(b.producer(), 1, "c")
		default:
			cancel()
		}
		return len(records), nil
	})
	if got != "abc" || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q and %v", got, err)
	}
}
