package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

func migrating(ctx context.Context, from, to string, more ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := Run(ctx, append([]string{"migrate", "--from", from, "--url", to}, more...), Environment{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }})
	return outcome{status, stdout.String(), stderr.String()}
}

func answers(t *testing.T, s *servertest.Server, status int, method, path, body string) string {
	t.Helper()
	got, answer := s.Send(method, path, body)
	if got != status {
		t.Fatalf("%s %s: %d %s, want %d", method, path, got, answer, status)
	}
	return answer
}

func fixedNamed(name string) string {
	return fmt.Sprintf(`{"schema": %q}`, fmt.Sprintf(`{"type":"fixed","name":%q,"size":1}`, name))
}

func adminOf(t testing.TB, s *servertest.Server) *client.Client {
	c, err := client.New(client.Options{URLs: []string{s.URL}, Token: s.Token})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// stock gives a registry subjects s0, s1… with ids from 1.
func stock(t testing.TB, s *servertest.Server, subjects, versions int) {
	var records []client.Record
	for n := range subjects * versions {
		text := fmt.Sprintf(`{"type":"record","name":"R%d","fields":[{"name":"id","type":"long"},{"name":"note","type":["null","string"],"default":null},{"name":"f%d","type":"int","default":0}]}`, n/versions, n)
		records = append(records, client.Record{
			RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: fmt.Sprint("s", n/versions), Version: n%versions + 1},
			Schema:    &client.VersionRecord{Content: client.Content{Format: "AVRO", Text: text}, ID: new(n + 1)},
		})
	}
	for batch := range slices.Chunk(records, 2000) {
		if done, err := adminOf(t, s).Import(t.Context(), client.ImportRequest{Records: batch}); err != nil || done.Changed != len(batch) {
			t.Fatal(done, err)
		}
	}
}

// furnish adds one of each thing that a registry can hold.
func furnish(t *testing.T, s *servertest.Server) {
	for _, step := range [][3]string{
		{"POST", "/subjects/:.dev:z%2Fbase/versions", fixedNamed("Base")},
		{"POST", "/subjects/:.dev:a/versions", `{"schema":"[\"null\",\"Base\"]","references":[{"name":"Base","subject":"z/base","version":1}]}`},
		{"POST", "/subjects/ruled/versions", `{"schema":"\"int\"","metadata":{"properties":{"owner":"é"}},"ruleSet":{"domainRules":[{"name":"r","kind":"CONDITION","type":"CEL","expr":"true"}]}}`},
		{"POST", "/subjects/broken/versions", fixedNamed("A")},
		{"POST", "/subjects/broken/versions?force=true", fixedNamed("B")},
		{"POST", "/subjects/soft/versions", fixedNamed("Soft")},
		{"DELETE", "/subjects/soft"},
		{"POST", "/subjects/purged/versions", fixedNamed("Purged")},
		{"DELETE", "/subjects/purged"},
		{"DELETE", "/subjects/purged?permanent=true"},
		{"PUT", "/config/:.dev:", `{"compatibility":"FULL"}`},
		{"PUT", "/config/nickname", `{"alias":"ruled","compatibility":"BACKWARD"}`},
		{"PUT", "/mode/ruled", `{"mode":"READONLY"}`},
	} {
		answers(t, s, 200, step[0], step[1], step[2])
	}
}

// inFrontOf serves a registry through a handler, which may pass a request on.
func inFrontOf(t testing.TB, s *servertest.Server, handle func(w http.ResponseWriter, r *http.Request, registry http.Handler)) string {
	address, _ := url.Parse(s.URL)
	registry := httputil.NewSingleHostReverseProxy(address)
	registry.Transport = s.Client.Transport
	registry.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, registry) }))
	t.Cleanup(front.Close)
	return front.URL
}

// plainly shows only Confluent's API, without what lacks says, and fails the test at a write.
func plainly(t testing.TB, s *servertest.Server, lacks func(r *http.Request) bool) string {
	return inFrontOf(t, s, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if r.Method != http.MethodGet {
			t.Errorf("the source got %s %s", r.Method, r.URL)
		}
		if strings.HasPrefix(r.URL.Path, "/stempel/") || lacks != nil && lacks(r) {
			http.NotFound(w, r)
			return
		}
		registry.ServeHTTP(w, r)
	})
}

func TestMigrateCopiesAllFromEachKindOfRegistry(t *testing.T) {
	source := servertest.Start(t)
	stock(t, source, 3, 350)
	furnish(t, source)
	for name, from := range map[string]string{
		"Stempel":   source.URL,
		"Confluent": plainly(t, source, nil),
		"no paging": plainly(t, source, func(r *http.Request) bool {
			query := r.URL.Query()
			query.Del("offset")
			r.URL.RawQuery = query.Encode()
			return false
		}),
		"few endpoints": plainly(t, source, func(r *http.Request) bool {
			return r.URL.Path == "/schemas" || r.URL.Path == "/contexts"
		}),
	} {
		t.Run(name, func(t *testing.T) {
			target := servertest.Start(t)
			migrating(t.Context(), from, target.URL, "--verify").expect(t, exitIncompatible, "version 350 of s2: only in the source")
			migrating(t.Context(), from, target.URL).expect(t, exitFine, "Copied 1056 versions", "would be refused here (1):\n  version 2 of broken")
			migrating(t.Context(), from, target.URL).expect(t, exitFine, "Nothing was left")
			migrating(t.Context(), from, target.URL, "--verify").expect(t, exitFine, "1056 versions in 8 subjects")
			paths := []string{"/schemas?deleted=true&subjectPrefix=:*:", "/schemas?deleted=true&subjectPrefix=:*:&offset=1000", "/config/:.dev:", "/mode/ruled"}
			if name != "few endpoints" {
				paths = append(paths, "/config/nickname")
			}
			for _, path := range paths {
				if got, want := answers(t, target, 200, "GET", path, ""), answers(t, source, 200, "GET", path, ""); got != want {
					t.Errorf("%s is %.2000s, want %.2000s", path, got, want)
				}
			}
			if got := answers(t, target, 200, "POST", "/subjects/next/versions", fixedNamed("Next")); !strings.Contains(got, `"id":1058`) {
				t.Errorf("the next id is not above the one that was deleted for good: %s", got)
			}
		})
	}
}

// This make has short rows, stamps the number into a version's metadata, and
// cannot find a subject with a colon in a path.
func TestMigrateFromARegistryThatTellsLess(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	furnish(t, source)
	answers(t, source, 200, "POST", "/subjects/odd:name/versions", fixedNamed("Odd"))
	answers(t, source, 200, "POST", "/subjects/twin/versions", fixedNamed("B"))
	shorten := func(row *client.Schema) { row.GUID, row.Timestamp, row.Deleted = uuid.Nil, 0, false }
	from := inFrontOf(t, source, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		got := httptest.NewRecorder()
		registry.ServeHTTP(got, r)
		var rows []client.Schema
		var row client.Schema
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/stempel/"), strings.Contains(path, ":"):
			http.Error(w, `{"error_code":40401,"message":"Subject not found"}`, http.StatusNotFound)
		case strings.HasSuffix(path, "/schemas") && json.Unmarshal(got.Body.Bytes(), &rows) == nil:
			for i := range rows {
				shorten(&rows[i])
				rows[i].Subject, rows[i].Metadata, rows[i].RuleSet = strings.TrimPrefix(rows[i].Subject, ":.dev:"), nil, nil
			}
			_ = json.MarshalWrite(w, rows)
		case strings.Contains(path, "/versions/") && got.Code == 200 && json.Unmarshal(got.Body.Bytes(), &row) == nil:
			shorten(&row)
			row.Metadata = cmp.Or(row.Metadata, &schema.Metadata{Properties: map[string]string{}})
			row.Metadata.Properties["confluent:version"] = fmt.Sprint(row.Version)
			_ = json.MarshalWrite(w, row)
		default:
			w.WriteHeader(got.Code)
			_, _ = got.Body.WriteTo(w)
		}
	})
	migrating(t.Context(), from, target.URL).expect(t, exitFine, "Copied 8 versions", "Notes (1)", "version 1 of odd:name only in its list")
	migrating(t.Context(), plainly(t, source, nil), target.URL, "--verify").expect(t, exitIncompatible, "Differences (1)", "config of nickname")
}

func exported(t *testing.T, s *servertest.Server) (records []client.Record) {
	for record, err := range adminOf(t, s).Export(t.Context()) {
		must(t, err)
		records = append(records, record)
	}
	return records
}

func TestMigrateWritesNothingOnAClash(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 21, 100)
	answers(t, source, 200, "PUT", "/config", `{"compatibility":"NONE"}`)
	answers(t, target, 200, "PUT", "/config", `{"compatibility":"FULL"}`)
	answers(t, target, 200, "POST", "/subjects/s9/versions", fixedNamed("Own"))
	before := exported(t, target)
	for _, flags := range [][]string{nil, {"--follow"}} {
		migrating(t.Context(), source.URL, target.URL, flags...).expect(t, exitIncompatible, "Clashes (3)", "version 1 of s0: Id 1", "version 1 of s9", "the config of the default context")
	}
	if !reflect.DeepEqual(before, exported(t, target)) {
		t.Error("the target changed")
	}
	answers(t, target, 200, "POST", "/subjects/open/versions", fixedNamed("Open"))
}

func TestMigrateMakesLogicalStrict(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 1, 1)
	from := inFrontOf(t, source, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		switch r.URL.Path {
		case "/stempel/v1/export":
			http.NotFound(w, r)
		case "/config/s0":
			_, _ = io.WriteString(w, `{"compatibilityLevel":"FULL","compatibilityPolicy":"LOGICAL"}`)
		default:
			registry.ServeHTTP(w, r)
		}
	})
	migrating(t.Context(), from, target.URL).expect(t, exitFine, "config of s0, the policy LOGICAL became STRICT")
	migrating(t.Context(), from, target.URL, "--verify").expect(t, exitFine)
	if got := answers(t, target, 200, "GET", "/config/s0", ""); !strings.Contains(got, "STRICT") {
		t.Error(got)
	}
}

func TestMigrateKeepsCredentialsApart(t *testing.T) {
	source, target := servertest.Start(t, servertest.WithAdminKey, servertest.WithTLS(t)), servertest.Start(t, servertest.WithAdminKey)
	answers(t, source, 200, "POST", "/subjects/a/versions", fixedNamed("A"))
	flags := []string{"--token", servertest.AdminKey, "--from-ca-cert", source.CertFile}
	// The target's token would open the source too, if it were sent there.
	migrating(t.Context(), source.URL, target.URL, flags...).expect(t, exitCouldNotRun, "reading the source", "--from-token")
	migrating(t.Context(), source.URL, target.URL, "--from-token", servertest.AdminKey).expect(t, exitCouldNotRun, "the target")
	reader := source.NewKey("mover", "reader:*")
	got := migrating(t.Context(), strings.Replace(source.URL, "://", "://mover:"+reader+"@", 1), target.URL, flags...)
	got.expect(t, exitFine, "Copied 1 version", "not an admin's")
	if strings.Contains(got.stdout+got.stderr+answers(t, target, 200, "GET", "/stempel/v1/export", ""), reader) {
		t.Error("the source's password shows")
	}
}

func soon(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("never: " + what)
		}
	}
}

func following(ctx context.Context, t *testing.T, from string, target *servertest.Server) <-chan outcome {
	ended := make(chan outcome, 1)
	go func() { ended <- migrating(ctx, from, target.URL, "--follow", "--interval", "10ms") }()
	soon(t, "the target closes", func() bool { gate, _ := adminOf(t, target).Migration(ctx); return gate.Closed })
	return ended
}

func TestMigrateFollowsARegistryThatIsWrittenTo(t *testing.T) {
	for _, kind := range []string{"Stempel", "Confluent"} {
		t.Run(kind, func(t *testing.T) {
			source, target := servertest.Start(t), servertest.Start(t)
			stock(t, source, 11, 100)
			furnish(t, source)
			from := source.URL
			if kind == "Confluent" {
				from = plainly(t, source, nil)
			}
			ended := following(t.Context(), t, from, target)
			answers(t, target, 422, "POST", "/subjects/early/versions", fixedNamed("Early"))
			for round := range 3 {
				for i := range 10 {
					n := round*10 + i + 1
					answers(t, source, 200, "POST", fmt.Sprintf("/subjects/:.new:z%d/versions", n), fixedNamed(fmt.Sprint("Z", n)))
					answers(t, source, 200, "POST", fmt.Sprintf("/subjects/a%d/versions", n), fmt.Sprintf(`{"schema":"[\"Z%[1]d\"]","references":[{"name":"Z%[1]d","subject":":.new:z%[1]d","version":1}]}`, n))
					answers(t, source, 200, "DELETE", fmt.Sprint("/subjects/s0/versions/", n), "")
					if n%2 == 0 {
						answers(t, source, 200, "DELETE", fmt.Sprint("/subjects/s0/versions/", n, "?permanent=true"), "")
					}
				}
				// Version 1 of a subject stands for another schema in each round.
				source.Send("DELETE", "/subjects/again", "")
				source.Send("DELETE", "/subjects/again?permanent=true", "")
				answers(t, source, 200, "POST", "/subjects/again/versions", fixedNamed(fmt.Sprint("Again", round)))
				source.Send("DELETE", "/mode/ruled", "")
				soon(t, "the target catches up", func() bool {
					select {
					case got := <-ended:
						t.Fatalf("it ended: %+v", got)
					default:
					}
					return migrating(t.Context(), from, target.URL, "--verify").status == exitFine
				})
			}
			migrating(t.Context(), from, target.URL, "--cut-over").expect(t, exitFine, "is open")
			got := <-ended
			if got.expect(t, exitFine, "Deleted for good", "Cut over."); strings.Contains(got.stdout, "not readable") {
				t.Errorf("a version came before the one that it refers to:\n%s", got.stdout)
			}
			migrating(t.Context(), from, target.URL, "--verify").expect(t, exitFine)
			answers(t, target, 404, "GET", "/subjects/s0/versions/2?deleted=true", "")
			answers(t, target, 200, "POST", "/subjects/late/versions", fixedNamed("Late"))
		})
	}
}

func TestMigrateFollowsAQuietStempelWithoutReadingItAgain(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 2, 2)
	var exports, heads atomic.Int64
	from := inFrontOf(t, source, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		switch r.URL.Path {
		case "/stempel/v1/export":
			exports.Add(1)
		case "/stempel/v1/changes":
			heads.Add(1)
		}
		registry.ServeHTTP(w, r)
	})
	ended := following(t.Context(), t, from, target)
	soon(t, "five passes are made", func() bool { return heads.Load() >= 5 })
	if got := exports.Load(); got != 1 {
		t.Errorf("the source was exported %d times", got)
	}
	// A KEK is no event of the feed, but moves its head.
	_, err := adminOf(t, source).CreateKEK(t.Context(), client.KEK{Name: "late", KMSType: "local-kms", KMSKeyID: "key"})
	must(t, err)
	soon(t, "the KEK arrives", func() bool {
		_, err := adminOf(t, target).KEK(t.Context(), client.KEKRequest{Name: "late"})
		return err == nil
	})
	must(t, adminOf(t, target).Reopen(t.Context()))
	(<-ended).expect(t, exitFine, "Cut over.")
}

func TestMigrateDeletesOnlyWhatTheSourceSaysIsGone(t *testing.T) {
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 30, 1)
	var hiding atomic.Bool
	from := inFrontOf(t, source, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/stempel/"):
			http.NotFound(w, r)
			return
		case hiding.Load() && (path == "/subjects" || path == "/schemas"):
			r.URL.RawQuery += "&subjectPrefix=s1"
		}
		registry.ServeHTTP(w, r)
	})
	purge := func(n int) {
		answers(t, source, 200, "DELETE", fmt.Sprint("/subjects/s", n), "")
		answers(t, source, 200, "DELETE", fmt.Sprint("/subjects/s", n, "?permanent=true"), "")
	}
	migrating(t.Context(), from, target.URL).expect(t, exitFine)
	answers(t, target, 200, "POST", "/subjects/own/versions", fixedNamed("Own"))
	answers(t, target, 200, "POST", "/subjects/s10/versions?force=true", fixedNamed("OwnToo"))
	purge(11)
	migrating(t.Context(), from, target.URL).expect(t, exitFine, "Nothing was left", "version 1 of s11: only in the target")

	hiding.Store(true)
	must(t, adminOf(t, target).CloseForMigration(t.Context(), from))
	migrating(t.Context(), from, target.URL).expect(t, exitFine, "Deleted for good 1 version.")
	hiding.Store(false)
	migrating(t.Context(), from, target.URL, "--verify").expect(t, exitIncompatible, "Differences (2)", "version 1 of own: only", "version 2 of s10: only")

	for n := range 30 {
		if n != 11 {
			purge(n)
		}
	}
	migrating(t.Context(), from, target.URL).expect(t, exitFine, "no longer lists 29 of the 29", "Nothing was left")

	ctx, stop := context.WithCancel(t.Context())
	ended := following(ctx, t, from, target)
	stop()
	<-ended
	answers(t, target, 422, "POST", "/subjects/early/versions", fixedNamed("Early"))
	against(t, target.URL)("migrate", "--cut-over").prints(t, targetOpen)
	answers(t, target, 200, "POST", "/subjects/late/versions", fixedNamed("Late"))
}

func TestMigrateEndsTheSameAfterAKill(t *testing.T) {
	if from, to, isChild := strings.Cut(os.Getenv("TEST_MIGRATION"), " "); isChild {
		os.Exit(migrating(t.Context(), from, to).status)
	}
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 45, 100)
	furnish(t, source)
	running := make(chan *os.Process, 1)
	to := inFrontOf(t, target, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if status, _ := target.Send("GET", "/subjects/s0/versions/1", ""); status == 200 {
			_ = (<-running).Kill()
			return
		}
		registry.ServeHTTP(w, r)
	})
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "TEST_MIGRATION="+source.URL+" "+to)
	must(t, child.Start())
	running <- child.Process
	if err := child.Wait(); err == nil {
		t.Fatal("the run was not killed")
	}
	if held, all := len(exported(t, target)), len(exported(t, source)); held < all/3 || held > all*2/3 {
		t.Fatalf("killed at %d of %d records", held, all)
	}
	migrating(t.Context(), source.URL, target.URL).expect(t, exitFine)
	got, want := exported(t, target), exported(t, source)
	for _, record := range got {
		if record.Schema != nil {
			record.Schema.Author = strings.TrimPrefix(record.Schema.Author, "migrated from "+source.URL)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the target's %d records are not the source's %d", len(got), len(want))
	}
}

func TestMigrateNamesBadArguments(t *testing.T) {
	target := servertest.Start(t)
	for from, want := range map[string]string{
		"": "--from needs", "schemas.example": "--from needs", "glue://": "--from needs",
		target.URL + "/": "the source is the target", target.URL + "/contexts/dev": "without /contexts/NAME",
	} {
		migrating(t.Context(), from, target.URL).expect(t, exitCouldNotRun, want)
	}
	migrating(t.Context(), target.URL, plainly(t, target, nil)).expect(t, exitCouldNotRun, "is not a Stempel registry")
}
