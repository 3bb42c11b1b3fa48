package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func runSmall(args ...string) (string, error) {
	var results strings.Builder
	small := strings.Fields("-subjects 12 -connections 4 -rounds 2 -duration 10ms -new-versions 2")
	err := run(append(small, args...), &results, io.Discard)
	return results.String(), err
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
		table, err := runSmall("a="+a, "-ceiling", serve(t, ceiling), "b="+b)
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range workloads {
			row := `(?m)^\| ` + w.title + ` \|( [\d.,–]+ \|){3}( [\d.,]+ \|){5}$`
			if !regexp.MustCompile(row).MatchString(table) {
				t.Errorf("no row for %s in\n%s", w.name, table)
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
			_, err := runSmall("-workloads", test.workload, "liar="+url)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want %q", err, test.want)
			}
		})
	}
}

func TestOtherWaysToEndAnAnswer(t *testing.T) {
	for _, header := range []string{"Transfer-Encoding: chunked", "Transfer-Encoding: identity", "Connection: close"} {
		url := relay(t, func(w http.ResponseWriter, _, body string) {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
			_, _ = io.WriteString(w, body)
		})
		if _, err := runSmall("-workloads", "lookup", "-schema-bytes", "20000", "a="+url); err != nil {
			t.Errorf("%s: %v", header, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for args, want := range map[string]string{
		"":                                    "at least one registry",
		silent:                                "is not NAME=URL",
		"-rounds 0 a=" + silent:               "above 0",
		"-formats xml a=" + silent:            "not one of avro, protobuf, json",
		"-timeout 20ms a=" + silent:           "timeout",
		"a=" + serve(t, http.NotFound) + "/x": "GET /x/config: got \"HTTP/1.1 404",
	} {
		if _, err := runSmall(strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", args, err, want)
		}
	}
}
