package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestTheFloodGivesARowForEachKind(t *testing.T) {
	url := servertest.Start(t).URL
	results, err := runSmall("-flood", url, "-idle", "20", "-flood-bytes", "5000", "-connections", "1", "stempel="+url)
	if rows := regexp.MustCompile(`(?m)( \d+\.\d \|){5}$`).FindAllString(results, -1); err != nil || len(rows) != len(floods) {
		t.Errorf("%v\n%s", err, results)
	}
}

func TestTheFloodFailsIfIdleConnectionsAreNotHeld(t *testing.T) {
	url := servertest.Start(t, func(config *server.Config) { config.Clients.Connections = 10 }).URL
	if _, err := runSmall("-flood", url, "-idle", "20", "stempel="+url); err == nil || !strings.Contains(err.Error(), "idle connection") {
		t.Errorf("got %v", err)
	}
}
