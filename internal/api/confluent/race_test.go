package confluent_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

const clients, rounds = 32, 10

type registered struct {
	status  int
	ID      int `json:"id"`
	Version int `json:"version"`
}

// race starts all clients at once and returns what each got.
func race[Result any](client func(i int) Result) []Result {
	results := make([]Result, clients)
	start := make(chan struct{})
	var running sync.WaitGroup
	for i := range clients {
		running.Go(func() {
			<-start
			results[i] = client(i)
		})
	}
	close(start)
	running.Wait()
	return results
}

func register(t *testing.T, server *servertest.Server, subject, text string, references ...schema.Reference) registered {
	status, answer := server.Send("POST", "/subjects/"+subject+"/versions", schemaBody(schema.Avro, text, references...))
	result := decode[registered](t, answer)
	result.status = status
	return result
}

func record(name, doc, fields string) string {
	return fmt.Sprintf(`{"type":"record","name":%q,"doc":%q,"fields":[%s]}`, name, doc, fields)
}

func TestRacingClientsGetOneIDForOneSchema(t *testing.T) {
	server := servertest.Start(t)
	for round := range rounds {
		results := race(func(i int) registered {
			return register(t, server, fmt.Sprint("s", round, "-", i%4), record("R", fmt.Sprint(round), ""))
		})
		for _, got := range results {
			if want := (registered{http.StatusOK, round + 1, 1}); got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}

func TestRacingClientsGetDistinctIDsAndGaplessVersions(t *testing.T) {
	server := servertest.Start(t)
	var ids, versions []int
	for round := range rounds {
		for _, got := range race(func(i int) registered {
			doc := fmt.Sprint("only the doc differs: ", round, "-", i)
			got := register(t, server, "s", record("R", doc, ""))
			for _, path := range []string{fmt.Sprint("/schemas/ids/", got.ID), fmt.Sprint("/subjects/s/versions/", got.Version)} {
				if _, answer := server.Send("GET", path, ""); !containsJSON(t, answer, `{"schema":`+quote(record("R", doc, ""))+`}`) {
					t.Errorf("GET %s right after the write: %s", path, answer)
				}
			}
			return got
		}) {
			ids, versions = append(ids, got.ID), append(versions, got.Version)
		}
	}
	slices.Sort(ids)
	slices.Sort(versions)
	for i := range ids {
		if ids[i] != i+1 || versions[i] != i+1 {
			t.Fatalf("ids %v and versions %v should both count from 1", ids, versions)
		}
	}
}

func TestOneOfRivalChangesWins(t *testing.T) {
	server := servertest.Start(t)
	for round := range rounds {
		subject := fmt.Sprint("s", round)
		register(t, server, subject, record("R", "", ""))
		won := 0
		for _, got := range race(func(i int) registered {
			return register(t, server, subject, record("R", "", fmt.Sprintf(`{"name":"x","type":{"type":"enum","name":"E","symbols":["S%d"]},"default":"S%[1]d"}`, i)))
		}) {
			if got.status == http.StatusOK {
				won++
			} else if got.status != http.StatusConflict {
				t.Errorf("status %d", got.status)
			}
		}
		if won != 1 {
			t.Fatalf("%d rivals won", won)
		}
	}
}

func TestNoReferenceDangles(t *testing.T) {
	server := servertest.Start(t)
	for round := range rounds * 3 {
		target := fmt.Sprint("target", round)
		register(t, server, target, record("Spot", "", ""))
		deleter := round % clients
		statuses := race(func(i int) int {
			if i == deleter {
				status, _ := server.Send("DELETE", "/subjects/"+target, "")
				server.Send("DELETE", "/subjects/"+target+"?permanent=true", "")
				return status
			}
			reference := schema.Reference{Name: "Spot", Subject: target, Version: 1}
			return register(t, server, fmt.Sprint(target, "-user", i), record("Shelf", fmt.Sprint(i), `{"name":"at","type":"Spot"}`), reference).status
		})
		deleted := statuses[deleter] == http.StatusOK
		for i, status := range statuses {
			if i != deleter && (status == http.StatusOK) == deleted {
				t.Fatalf("the delete got %d and a referrer %d", statuses[deleter], status)
			}
		}
	}
}
