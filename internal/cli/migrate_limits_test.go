package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestMigrateFailsOnASchemaThatItCannotCopy(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 1, 1)
	answers(t, source, 200, "POST", "/subjects/odd/versions", `{"schemaType":"JSON","schema":"{}"}`)
	from := inFrontOf(t, source, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/stempel/") {
			http.NotFound(w, r)
			return
		}
		got := httptest.NewRecorder()
		registry.ServeHTTP(got, r)
		w.WriteHeader(got.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(got.Body.String(), `"JSON"`, `"XML"`))
	})
	must(t, adminOf(t, target).CloseForMigration(t.Context(), from))
	for _, flags := range [][]string{nil, {"--verify"}, {"--cut-over"}} {
		migrating(t.Context(), from, target.URL, flags...).expect(t, exitIncompatible, "Not copied", `"XML" of version 1 of odd`)
	}
	answers(t, target, 200, "GET", "/subjects/s0/versions/1", "")
	answers(t, target, 422, "POST", "/subjects/next/versions", fixedNamed("Next"))
	migrating(t.Context(), from, target.URL, "--cut-over", "--allow-skipped").expect(t, exitFine, "XML", "is open")
	if got := answers(t, target, 200, "POST", "/subjects/next/versions", fixedNamed("Next")); !strings.Contains(got, `"id":3`) {
		t.Errorf("the skipped id was given out again: %s", got)
	}
}

func TestAnUnreadableVersionLeavesACheckUndecided(t *testing.T) {
	s := servertest.Start(t)
	answers(t, s, 200, "POST", "/stempel/v1/import", `{"records":[{"kind":"version","subject":"a","version":1,"schema":{"id":1,"schemaType":"AVRO","schema":"{"}}]}`)
	register := func(status int, text string) string {
		t.Helper()
		return answers(t, s, status, "POST", "/subjects/a/versions", `{"schema":"\"`+text+`\""}`)
	}
	if got := register(409, "int"); !strings.Contains(got, "Version 1 was imported") {
		t.Error(got)
	}
	answers(t, s, 200, "PUT", "/config/a", `{"compatibilityPolicy":"LENIENT"}`)
	register(200, "int")
	answers(t, s, 200, "DELETE", "/config/a", "")
	register(200, "long")
	answers(t, s, 200, "PUT", "/config/a", `{"compatibility":"BACKWARD_TRANSITIVE"}`)
	register(409, "double")
	answers(t, s, 200, "DELETE", "/subjects/a/versions/1", "")
	register(200, "double")
}

func TestGlueIsFollowedSlowly(t *testing.T) {
	if glue, other := usualPause("glue://eu-west-1"), usualPause("kafka://glue:9092/_schemas"); glue != time.Minute || other != time.Second {
		t.Error(glue, other)
	}
}
