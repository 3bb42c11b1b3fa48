package native_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
)

func (d *described) page(since string, limit int) client.Changes {
	d.t.Helper()
	page := got(d.Changes(d.t.Context(), client.ChangesRequest{Since: since, Limit: limit}))(d.t)
	if limit > 0 && len(page.Events) > limit || page.More && page.Next == since {
		d.t.Fatalf("since %s, limit %d: %+v", since, limit, page)
	}
	return page
}

func (d *described) drain(since string, limit int) (events []client.Event, next string) {
	d.t.Helper()
	for {
		page := d.page(since, limit)
		if events, since = append(events, page.Events...), page.Next; !page.More {
			return events, since
		}
	}
}

func summary(events []client.Event) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%s %s %d", e.Type, e.Subject, e.Version))
	}
	return strings.Join(lines, "; ")
}

func TestEachWriteHasItsEvent(t *testing.T) {
	d := startDescribed(t)
	d.add("first", "int")
	since := d.page("now", 0).Next
	for _, step := range [][4]string{
		{"POST", "/subjects/:.dev:s/versions", `{"schema": " \"int\" "}`, "context.created :.dev: 0; version.registered :.dev:s 1"},
		{"DELETE", "/subjects/:.dev:s", "", "version.deleted :.dev:s 1"},
		{"POST", "/stempel/v1/subjects/:.dev:s/undelete", "", "version.undeleted :.dev:s 1"},
		{"PUT", "/config/:.dev:s", `{"compatibility": "FULL"}`, "config.set :.dev:s 0"},
		{"PUT", "/mode/:.dev:s", `{"mode": "READWRITE"}`, "mode.set :.dev:s 0"},
		{"DELETE", "/subjects/:.dev:s/versions/1", "", "version.deleted :.dev:s 1"},
		{"DELETE", "/subjects/:.dev:s?permanent=true", "", "version.purged :.dev:s 1; config.removed :.dev:s 0; mode.removed :.dev:s 0"},
		{"DELETE", "/contexts/.dev", "", "context.removed :.dev: 0"},
		{"PUT", "/config", `{"compatibility": "NONE"}`, "config.set :.: 0"},
	} {
		d.do(step[0], step[1], step[2])
		events, next := d.drain(since, 1)
		if since = next; summary(events) != step[3] {
			t.Fatalf("%s %s: %s", step[0], step[1], summary(events))
		}
		if rest, _ := d.drain(fmt.Sprint(events[0].Revision), 0); summary(rest) != summary(events[1:]) {
			t.Errorf("%s %s, since a bare revision: %s", step[0], step[1], summary(rest))
		}
	}
}

func TestAPageOfHiddenRecordsMovesOn(t *testing.T) {
	d := startDescribed(t)
	// Deleting moves the versions past their schemas and submitted texts.
	d.add("s", "int", "long", "float", "double")
	d.do("DELETE", "/subjects/s", "")
	page := d.page("1", 1)
	if rest, _ := d.drain(page.Next, 1); len(page.Events) != 0 || !page.More || len(rest) != 4 {
		t.Errorf("%+v, then %s", page, summary(rest))
	}
}

// mirror is a reader's copy of the registry.
type mirror map[string]string

func (m mirror) apply(events []client.Event) mirror {
	for _, e := range events {
		kind, fate, _ := strings.Cut(string(e.Type), ".")
		key := fmt.Sprintf("%s %s %d", kind, e.Subject, e.Version)
		if m[key] = fmt.Sprint(fate, e.UUID, e.Mode); e.Config != nil {
			m[key] += string(e.Config.Level)
		}
		if fate == "removed" || fate == "purged" {
			delete(m, key)
		}
	}
	return m
}

func TestAReaderThatPagesAmidWritesEndsWithThePresentState(t *testing.T) {
	d, random := startDescribed(t), rand.New(rand.NewPCG(5, 5))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	write := func() {
		subject, version := pick("a", "b", "c", ":.dev:a", ":.test:a"), pick("1", "2", "3")
		switch random.IntN(8) {
		case 0:
			d.Send(pick("PUT", "DELETE"), "/config/"+subject, `{"compatibility": "`+pick("NONE", "FULL")+`"}`)
		case 1:
			d.Send(pick("PUT", "DELETE"), "/mode/"+subject, `{"mode": "READWRITE"}`)
		case 2, 3:
			d.Send("DELETE", "/subjects/"+subject+pick("", "/versions/"+version)+pick("", "?permanent=true"), "")
		case 4:
			d.Send("POST", "/stempel/v1/subjects/"+subject+"/versions/"+version+"/undelete?force=true", "")
		default:
			d.add(subject, pick("int", "long", "string", "bytes"))
		}
	}
	for range 8 {
		held, since := mirror{}, "0"
		for range 30 {
			page := d.page(since, 1+random.IntN(2))
			held.apply(page.Events)
			since = page.Next
			write()
		}
		rest, _ := d.drain(since, 3)
		if want := (mirror{}).apply(d.page("0", 0).Events); len(want) == 0 || !maps.Equal(held.apply(rest), want) {
			t.Fatalf("the reader holds\n%v\nwant\n%v", held, want)
		}
	}
}

func TestALongPollEndsWithAChangeItsTimeOrAShutdown(t *testing.T) {
	d := startDescribed(t)
	since := "0"
	poll := func(wait time.Duration, meanwhile func()) []client.Event {
		t.Helper()
		var page client.Changes
		ended := make(chan error, 1)
		go func() {
			var err error
			page, err = d.Changes(t.Context(), client.ChangesRequest{Since: since, Wait: wait})
			ended <- err
		}()
		select {
		case err := <-ended:
			t.Fatalf("the poll did not wait: %v", err)
		case <-time.After(200 * time.Millisecond):
		}
		started := time.Now()
		meanwhile()
		if err := <-ended; err != nil || time.Since(started) > 8*time.Second {
			t.Fatalf("after %v: %v", time.Since(started), err)
		}
		since = page.Next
		return page.Events
	}
	if events := poll(time.Minute, func() { d.add("s", "int") }); summary(events) != "version.registered s 1" || events[0].Revision == 0 {
		t.Errorf("after a change: %+v", events)
	}
	if events := slices.Concat(poll(700*time.Millisecond, func() {}), poll(time.Minute, d.Stop)); len(events) > 0 {
		t.Errorf("with no change: %+v", events)
	}
}

func TestAReaderBehindTheFloorIsToldAndCanStartOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stempel.db")
	d := startDescribed(t, servertest.On(path))
	d.add("s", "int")
	behind := d.page("now", 0).Next
	d.add("s", "long", "double")
	current := d.page("now", 0).Next
	d.Stop()
	data := got(sqlite.Open(t.Context(), path))(t)
	if err := errors.Join(data.Purge(t.Context(), got(data.Head(t.Context()))(t).Revision), data.Close()); err != nil {
		t.Fatal(err)
	}
	d = startDescribed(t, servertest.On(path))
	if _, err := d.Changes(t.Context(), client.ChangesRequest{Since: behind}); !errors.Is(err, client.ErrFeedBehind) || !strings.Contains(err.Error(), "since 0") {
		t.Errorf("behind the floor: %v", err)
	}
	if events, next := d.drain("0", 1); len(events) != 3 || next != current {
		t.Errorf("starting over gives %s, and ends at %s", summary(events), next)
	}
	d.add("t", "int")
	if events, _ := d.drain(current, 0); summary(events) != "version.registered t 1" {
		t.Errorf("at the floor: %s", summary(events))
	}
}

func TestAReaderOfAStoreThatWasPutBackIsTold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stempel.db")
	d := startDescribed(t, servertest.On(path))
	d.add("s", "int")
	shared := d.page("now", 0).Next
	d.Stop()
	older := got(os.ReadFile(path))(t)
	d = startDescribed(t, servertest.On(path))
	d.add("lost", "long")
	lost := d.page(shared, 0)
	d.Stop()
	if err := os.WriteFile(path, older, 0o600); err != nil {
		t.Fatal(err)
	}
	d = startDescribed(t, servertest.On(path))
	refused := func(since string) {
		t.Helper()
		if _, err := d.Changes(t.Context(), client.ChangesRequest{Since: since}); !errors.Is(err, client.ErrFeedDiverged) {
			t.Errorf("since %s: %v", since, err)
		}
	}
	refused(fmt.Sprint(lost.Events[0].Revision))
	refused(lost.Next)
	// The store reaches the reader's revision again, and then passes it.
	for _, fieldType := range []string{"float", "double"} {
		d.add("other", fieldType)
		refused(lost.Next)
	}
	if events, _ := d.drain(shared, 0); len(events) != 2 {
		t.Errorf("from before the fork: %s", summary(events))
	}
}

func TestAReaderMayChangeNodes(t *testing.T) {
	database := servertest.On(postgrestest.URL(t))
	one, other := startDescribed(t, database), startDescribed(t, database)
	one.add("s", "int")
	since := one.page("now", 0).Next
	var polled client.Changes
	ended := make(chan error, 1)
	go func() {
		var err error
		polled, err = other.Changes(t.Context(), client.ChangesRequest{Since: since, Wait: time.Minute})
		ended <- err
	}()
	one.do("DELETE", "/subjects/s", "")
	if err := <-ended; err != nil || summary(polled.Events) != "version.deleted s 1" {
		t.Fatalf("the other node tells of %q: %v", summary(polled.Events), err)
	}
	got(other.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: "s"}))(t)
	if events := one.page(polled.Next, 0).Events; summary(events) != "version.undeleted s 1" {
		t.Errorf("the first node tells of %q", summary(events))
	}
}
