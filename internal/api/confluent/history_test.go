package confluent_test

import (
	"fmt"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

// The core searches the first versions of a subject in one way and later ones in another.
func TestEveryVersionOfALongHistoryIsFound(t *testing.T) {
	const versions = 40
	running := servertest.Start(t)
	expect := func(method, path, body, want string) {
		t.Helper()
		if _, got := running.Send(method, path, body); !containsJSON(t, got, want) {
			t.Fatalf("%s %s %s: got %s, want %s", method, path, body, got, want)
		}
	}
	spelled := func(layout string, n int) string { return schemaBody(schema.Avro, fmt.Sprintf(layout, n)) }
	const written, canonical, reordered = `{"type": "int", "a": %d, "b": 0}`, `{"type":"int","a":%d,"b":0}`, `{"type":"int","b":0,"a":%d}`
	version := func(n int) string { return fmt.Sprintf(`{"version":%d}`, n) }

	for n := 1; n <= versions; n++ {
		expect("POST", "/subjects/s/versions", spelled(written, n), version(n))
	}
	running.Restart()
	for n := 1; n <= versions; n++ {
		for _, layout := range []string{written, canonical, reordered} {
			expect("POST", "/subjects/s", spelled(layout, n), version(n))
			expect("POST", "/subjects/s/versions", spelled(layout, n), version(n))
		}
	}
	for i, n := range []int{2, versions - 1} {
		mustSend(t, running, "DELETE", fmt.Sprint("/subjects/s/versions/", n), "")
		expect("POST", "/subjects/s", spelled(written, n), `{"error_code":40403}`)
		expect("POST", "/subjects/s?deleted=true", spelled(written, n), version(n))
		expect("POST", "/subjects/s/versions", spelled(written, n), version(versions+1+i))
		expect("GET", fmt.Sprintf("/subjects/s/versions/%d?deleted=true", n), "", `{"error_code":40402}`)
		expect("POST", "/subjects/s?deleted=true", spelled(reordered, n), version(versions+1+i))
	}
	last := fmt.Sprint("/subjects/s/versions/", versions)
	mustSend(t, running, "DELETE", last, "")
	mustSend(t, running, "DELETE", last+"?permanent=true", "")
	expect("POST", "/subjects/s?deleted=true", spelled(written, versions), `{"error_code":40403}`)
}
