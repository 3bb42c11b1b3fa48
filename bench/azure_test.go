package main

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestThroughAzure(t *testing.T) {
	table, err := runSmall("-apis", "azure", "-workloads", "by-id,lookup,register-known", "a="+servertest.Start(t).URL)
	if err != nil || !strings.Contains(table, "a by azure") {
		t.Errorf("got %v, and the table\n%s", err, table)
	}
}

func TestAnotherIDFromAzuresAPIIsAFault(t *testing.T) {
	server, err := parseEndpoint("http://127.0.0.1")
	if err != nil {
		t.Fatal(err)
	}
	s, err := parseSettings([]string{"-subjects", "1", "a=http://127.0.0.1"}, new(strings.Builder))
	if err != nil {
		t.Fatal(err)
	}
	_, check := azureAPI.questions["lookup"](server, &history{subject: newSubjects(s)[0]}, "right")
	if check([]byte("wrong")) == nil || check([]byte("right")) != nil {
		t.Error("the check does not tell ids apart")
	}
}
