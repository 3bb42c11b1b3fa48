package main

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestThroughGlue(t *testing.T) {
	table, err := runSmall("-apis", "glue", "a="+servertest.Start(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	for _, title := range []string{"by id", "lookup", "register a known schema"} {
		if !regexp.MustCompile(`(?m)^\| ` + title + ` \|( [\d.,]+ \|){5}$`).MatchString(table) {
			t.Errorf("no row for %s in\n%s", title, table)
		}
	}
	liar := relay(t, func(w http.ResponseWriter, _, body string) {
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "AVAILABLE", "PENDING"))
	})
	if _, err := runSmall("-apis", "glue", "-workloads", "lookup", "liar="+liar); err == nil || !strings.Contains(err.Error(), "the status is PENDING") {
		t.Errorf("got error %v", err)
	}
}
