package contracts

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// These follow the documented JSON, not the command's own types.
type (
	place struct{ Partition, Offset int64 }
	tally struct {
		Count   int
		Samples []place
	}
	report struct {
		Breached, Complete                               bool
		Messages, Tombstones                             int
		Versions                                         []struct{ Version, Messages int }
		Unframed, Undecodable, UnknownIDs, OtherSubjects tally
		Rules                                            []struct {
			Name   string
			Passed int
			Failed tally
		}
		Freshness struct{ Stale bool }
		Candidate struct {
			Tried      int
			Unreadable tally
		}
	}
)

func (p *planted) report(t *testing.T, more ...string) (r report) {
	t.Helper()
	command := p.verify(t, more...)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || bytes.Contains(output, []byte(secret)) {
		t.Fatalf("%v: %s", command.ProcessState, output)
	}
	peertest.Check(t, json.Unmarshal(output, &r, json.MatchCaseInsensitiveNames(true)))
	return r
}

func expectTally(t *testing.T, name string, got tally, offsets []int64) {
	t.Helper()
	if want := []place{{0, offsets[0]}, {0, offsets[1]}, {0, offsets[2]}}; got.Count != len(offsets) || !slices.Equal(got.Samples, want) {
		t.Errorf("%s: got %v, want %d at %v", name, got, len(offsets), want)
	}
}

func TestEachKindOfBreachAmongAMillionMessages(t *testing.T) {
	const messages = 1_000_000
	p := plant(t, messages, append(conditions, encryption)...)
	r := p.report(t)
	for k, got := range map[kind]tally{unframed: r.Unframed, undecodable: r.Undecodable, unknownID: r.UnknownIDs, otherSubject: r.OtherSubjects} {
		expectTally(t, "frames", got, p.offsets[k])
	}
	count := func(all ...kind) (sum int) {
		for _, k := range all {
			sum += len(p.offsets[k])
		}
		return sum
	}
	first, second := count(sound, negative, wrongCurrency, inTheClear, withNote), count(secondVersion)
	if r.Messages != messages || r.Tombstones != count(tombstone) || !r.Breached || !r.Complete || !r.Freshness.Stale || len(r.Rules) != 3 ||
		!slices.Equal(r.Versions, []struct{ Version, Messages int }{{1, first}, {2, second}}) {
		t.Fatalf("got %+v, want %d and %d messages in the versions", r, first, second)
	}
	for i, k := range []kind{negative, wrongCurrency, inTheClear} {
		expectTally(t, r.Rules[i].Name, r.Rules[i].Failed, p.offsets[k])
		if want := first + second - count(k); r.Rules[i].Passed != want {
			t.Errorf("%s: %d passed, want %d", r.Rules[i].Name, r.Rules[i].Passed, want)
		}
	}

	const until = 50_000
	candidate := filepath.Join(t.TempDir(), "invoice.avsc")
	peertest.Check(t, os.WriteFile(candidate, []byte(invoiceWith(strings.Replace(invoiceFields, `["null","string"]`, `"null"`, 1))), 0o600))
	end, _ := slices.BinarySearch(p.offsets[withNote], until)
	expectTally(t, "candidate", p.report(t, "--candidate", candidate, "--until", "50000").Candidate.Unreadable, p.offsets[withNote][:end])

	p.expectNoCommits(t)
}

// expectNoCommits asks every group, since other tests share the broker.
func (p *planted) expectNoCommits(t *testing.T) {
	broker, err := kgo.NewClient(kgo.SeedBrokers(p.broker))
	peertest.Check(t, err)
	defer broker.Close()
	groups, err := kmsg.NewPtrListGroupsRequest().RequestWith(t.Context(), broker)
	peertest.Check(t, err)
	for _, group := range groups.Groups {
		request := kmsg.NewPtrOffsetFetchRequest()
		request.Group = group.Group
		committed, err := request.RequestWith(t.Context(), broker)
		peertest.Check(t, err)
		if slices.ContainsFunc(committed.Topics, func(topic kmsg.OffsetFetchResponseTopic) bool { return topic.Topic == p.topic }) {
			t.Errorf("group %q has offsets of the topic", group.Group)
		}
	}
}
