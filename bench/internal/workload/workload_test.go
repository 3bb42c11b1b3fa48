package workload

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

var small = Plan{Connections: 4, Subjects: 12, SchemaBytes: 1000, Rounds: 2, Duration: 10 * time.Millisecond, NewVersions: 2, Timeout: time.Minute}

func at(t *testing.T, url string) *Target {
	server, err := load.ParseEndpoint(url)
	if err != nil {
		t.Fatal(err)
	}
	return &Target{Name: url, Server: server}
}

func run(p Plan, name string, targets ...*Target) (map[*Target]*Result, error) {
	if err := p.Prepare(targets...); err != nil {
		return nil, err
	}
	return p.Measure(All[slices.IndexFunc(All, func(w Workload) bool { return w.Name == name })], targets...)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// relay stands before a real registry, and leaves the answering to write.
func relay(t *testing.T, write func(w http.ResponseWriter, request, body string)) string {
	registry := servertest.Start(t).URL
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := http.NewRequest(r.Method, registry+r.URL.Path, r.Body)
		request.Header = r.Header
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		write(w, r.Method+" "+r.URL.Path, string(body))
	})
}

func get[T any](t *testing.T, url string) (value T) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.UnmarshalRead(response.Body, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSideBySide(t *testing.T) {
	a, b := servertest.Start(t).URL, servertest.Start(t).URL
	const runs = 2 // the second meets what the first has left
	for range runs {
		first := at(t, a)
		targets := []*Target{first, first.Through(Glue), first.Through(Azure), CeilingAt(at(t, serve(t, Ceiling)).Server), at(t, b)}
		if err := small.Prepare(targets...); err != nil {
			t.Fatal(err)
		}
		for i, want := range []int{5, 3, 5, 5, 2, 2} {
			results, err := small.Measure(All[i], targets...)
			measured := 0
			for _, result := range results {
				if len(result.Rounds) == small.Rounds && result.Rate() > 0 {
					measured++
				}
			}
			if err != nil || measured != want {
				t.Fatalf("%s ran on %d targets, want %d: %v", All[i].Name, measured, want, err)
			}
		}
	}
	for _, url := range []string{a, b} {
		subjects := get[[]string](t, url+"/subjects")
		if len(subjects) != runs*12 {
			t.Fatalf("%d subjects, want %d", len(subjects), runs*12)
		}
		for _, subject := range subjects {
			// The first, the warm-up's, and two in each of two rounds.
			if versions := get[[]int](t, url+"/subjects/"+subject+"/versions"); len(versions) != 6 {
				t.Errorf("%s has versions %v, want 6", subject, versions)
			}
		}
	}
}

func TestWrongAnswersAreCaught(t *testing.T) {
	for _, test := range []struct {
		workload, request string
		honest            int64 // answers before the first wrong one
		old, new, want    string
	}{
		{"by-id", `GET /config`, 0, `BACKWARD`, `NONE`, "the level is NONE"},
		{"by-id", `POST /compatibility`, 0, `false`, `true`, "is_compatible is true"},
		{"by-id", `GET /schemas`, 12, `event_id`, `event`, "lacks event_id"},
		{"latest", `GET /subjects`, 12, `"version":1`, `"version":2`, "the version is 2"},
		{"lookup", `POST /subjects/[^/]*$`, 12, `"id":`, `"id":9`, "the id is 9"},
		{"register-known", `POST .*/versions$`, 24, `"id":`, `"id":9`, "the id is 9"},
		{"test-new", `POST /compatibility`, 15, `true`, `false`, "is_compatible is false"},
		{"register-new", `POST .*/versions$`, 24, `"id":\d+`, `"id":1`, "not a new id"},
		{"register-new", `GET /subjects`, 0, `10000003`, `10000002`, "lacks 10000003"},
	} {
		t.Run(test.workload+" "+test.want, func(t *testing.T) {
			var seen atomic.Int64
			chosen, old := regexp.MustCompile(test.request), regexp.MustCompile(test.old)
			url := relay(t, func(w http.ResponseWriter, request, body string) {
				if chosen.MatchString(request) && seen.Add(1) > test.honest {
					body = old.ReplaceAllString(body, test.new)
				}
				_, _ = io.WriteString(w, body)
			})
			_, err := run(small, test.workload, at(t, url))
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want %q", err, test.want)
			}
		})
	}
}

func TestWrongAnswersOfOtherAPIsAreCaught(t *testing.T) {
	liar := at(t, relay(t, func(w http.ResponseWriter, _, body string) {
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "AVAILABLE", "PENDING"))
	}))
	if _, err := run(small, "lookup", liar, liar.Through(Glue)); err == nil || !strings.Contains(err.Error(), "the status is PENDING") {
		t.Errorf("Glue: got error %v", err)
	}
	_, check := Azure.questions["lookup"](liar.Server, &history{Subject: corpus.Subjects(1, 100)[0], versions: 1}, "right")
	if check([]byte("wrong")) == nil || check([]byte("right")) != nil {
		t.Error("Azure: the check does not tell ids apart")
	}
}

func TestAPeersErrorsAreCountedAndEarnNoRate(t *testing.T) {
	for _, isPeer := range []bool{true, false} {
		var seen atomic.Int64
		flaky := at(t, relay(t, func(w http.ResponseWriter, request, body string) {
			// Those of the preparation and the warm-up come first.
			if strings.HasSuffix(request, "/versions") && slices.Contains([]int64{30, 40}, seen.Add(1)) {
				w.WriteHeader(http.StatusInternalServerError)
			}
			_, _ = io.WriteString(w, body)
		}))
		flaky.IsPeer = isPeer
		plan := small
		plan.Connections, plan.Rounds, plan.NewVersions = 1, 1, 3
		results, err := run(plan, "register-new", flaky)
		if !isPeer {
			if !isRefusal(err) {
				t.Errorf("our own 500 gives %v", err)
			}
		} else if got := results[flaky]; err != nil || got.Failure != nil || got.Refused != 2 || len(got.Rounds[0].Latencies) != 34 {
			t.Errorf("got %v and %+v", err, got)
		}
	}
}

func TestOtherWaysToEndAnAnswer(t *testing.T) {
	large := small
	large.SchemaBytes = 20000
	for _, header := range []string{"Transfer-Encoding: chunked", "Transfer-Encoding: identity", "Connection: close"} {
		url := relay(t, func(w http.ResponseWriter, _, body string) {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
			_, _ = io.WriteString(w, body)
		})
		if _, err := run(large, "lookup", at(t, url)); err != nil {
			t.Errorf("%s: %v", header, err)
		}
	}
}

func TestServersThatAreNoRegistry(t *testing.T) {
	hasty := small
	hasty.Timeout = 20 * time.Millisecond
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if err := hasty.Prepare(at(t, silent)); err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("a silent server gives %v", err)
	}
	if err := small.Prepare(at(t, serve(t, http.NotFound)+"/x")); err == nil || !strings.Contains(err.Error(), `GET /x/config: got "404`) {
		t.Errorf("another server gives %v", err)
	}
}
