package cli

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// The files of format 1 stand for what users have on disk. Never write them anew.
const (
	format1Store   = "../backup/testdata/format1/store.db"
	format1Backup  = "../backup/testdata/format1/registry.backup"
	format1Answers = "../backup/testdata/format1/answers.txt"
)

// everyRead lists the answer to each kind of read, for all that the registry holds.
func everyRead(t *testing.T, s *servertest.Server) string {
	var answers strings.Builder
	ask := func(method, path, body string) string {
		status, answer := s.Send(method, path, body)
		fmt.Fprintf(&answers, "%s %s\n%d %s\n", method, path, status, answer)
		return answer
	}
	get := func(start string, ends ...string) {
		for _, end := range ends {
			ask(http.MethodGet, start+end, "")
		}
	}
	get("/", "contexts", "config", "mode", "config/:.dev:", "mode/:.old:", "config/bestelling", "subjects/bestelling/versions/latest",
		"subjects", "subjects?deleted=true&subjectPrefix=:*:", "subjects?deletedOnly=true", "schemas?aliases=true&latestOnly=true",
		"schemas?ruleType=CEL", "schemas/ids/501", "subjects/orders/metadata?key=owner&value=sales")
	var versions []struct {
		Subject string `json:"subject"`
		Version int    `json:"version"`
		ID      int    `json:"id"`
		GUID    string `json:"guid"`
	}
	must(t, json.Unmarshal([]byte(ask(http.MethodGet, "/schemas?deleted=true&subjectPrefix=:*:", "")), &versions))
	for _, v := range versions {
		subject := url.PathEscape(v.Subject)
		version := fmt.Sprintf("/subjects/%s/versions/%d", subject, v.Version)
		get("/config/"+subject, "", "?defaultToGlobal=true")
		get("/mode/"+subject, "", "?defaultToGlobal=true")
		get("/subjects/"+subject+"/versions", "", "?deleted=true", "/latest")
		get(version, "", "/schema?deleted=true", "/referencedby", "?deleted=true&format=resolved")
		for _, end := range []string{"", "/schema", "/subjects", "/versions"} {
			get(fmt.Sprintf("/schemas/ids/%d%s?deleted=true&fetchMaxId=true&subject=", v.ID, end), url.QueryEscape(v.Subject))
		}
		get("/schemas/guids/"+v.GUID, "", "/ids")
		content := ask(http.MethodGet, version+"?deleted=true", "")
		ask(http.MethodPost, "/subjects/"+subject+"?deleted=true", content)
		ask(http.MethodPost, "/compatibility/subjects/"+subject+"/versions/latest", content)
	}
	return answers.String()
}

// recordsIn also shows what no read does, such as submitted texts and unknown kinds.
// It leaves out the audit entries of restores, and their count.
func recordsIn(t *testing.T, file string) string {
	var records strings.Builder
	_, err := backup.Read(strings.NewReader(file), func(record store.Change) error {
		if bytes.Contains(record.Value, []byte("backup.restored")) {
			return nil
		}
		if record.Key == "A" {
			_, first := binary.Uvarint(record.Value)
			_, second := binary.Uvarint(record.Value[first:])
			record.Value = record.Value[:first+second]
		}
		fmt.Fprintf(&records, "%q %q\n", record.Key, record.Value)
		return nil
	})
	must(t, err)
	return records.String()
}

func backupOf(t *testing.T, s *servertest.Server) string {
	t.Helper()
	got := against(t, s.URL)("backup", "-")
	got.expect(t, exitFine)
	return got.stdout
}

func restoreInto(t *testing.T, url, file string, flags ...string) outcome {
	var stdout, stderr bytes.Buffer
	env := Environment{Stdin: strings.NewReader(file), Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
	status := Run(t.Context(), append([]string{"restore", "-", "--url", url}, flags...), env)
	return outcome{status, stdout.String(), stderr.String()}
}

func expectSameLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("after %s\ngot  %s\nwant %s", wantLines[max(i-1, 0)], gotLines[i], wantLines[i])
		}
	}
	if got != want {
		t.Fatalf("got %d lines, want %d", len(gotLines), len(wantLines))
	}
}

func expectFormat1Data(t *testing.T, s *servertest.Server) {
	t.Helper()
	// Version 3 of orders is soft-deleted and has a rule on a field that it lacks.
	// It is served as stored, but could not be registered again, as its test says.
	const third = "GET /subjects/orders/versions/3?deleted=true\n"
	before, after, _ := strings.Cut(contentOf(t, format1Answers), third)
	after = strings.Replace(after, `200 {"is_compatible":true}`,
		`422 {"error_code":42210,"message":"Invalid rule \"positive\": line 1, column 8 of the expression: Order has no field \"total\"."}`, 1)
	expectSameLines(t, everyRead(t, s), before+third+after)
	expectSameLines(t, recordsIn(t, backupOf(t, s)), recordsIn(t, contentOf(t, format1Backup)))
}

// Id 501, the highest, was deleted for good.
func expectFormat1IDs(t *testing.T, s *servertest.Server) {
	t.Helper()
	if _, answer := s.Send(http.MethodPost, "/subjects/new/versions", `{"schema": "\"bytes\""}`); !strings.Contains(answer, `"id":502`) {
		t.Errorf("the next schema gets %s", answer)
	}
	s.Send(http.MethodPut, "/mode/imported", `{"mode": "IMPORT"}`)
	if _, answer := s.Send(http.MethodPost, "/subjects/imported/versions", `{"id": 501, "schema": "\"float\""}`); !strings.Contains(answer, "belonged to another schema") {
		t.Errorf("importing under a retired id gives %s", answer)
	}
}

func startOnFormat1Store(t *testing.T) *servertest.Server {
	path := filepath.Join(t.TempDir(), "stempel.db")
	must(t, os.WriteFile(path, []byte(contentOf(t, format1Store)), 0o600))
	return servertest.Start(t, servertest.On(path))
}

func TestAStoreOfFormat1Opens(t *testing.T) {
	s := startOnFormat1Store(t)
	expectFormat1Data(t, s)
	expectFormat1IDs(t, s)
}

func TestABackupOfFormat1IsRestored(t *testing.T) {
	s := servertest.Start(t)
	against(t, s.URL)("restore", format1Backup).expect(t, exitFine, "Subjects: 8, versions: 10, schemas: 10.")
	expectFormat1Data(t, s)
	s.Restart()
	expectFormat1Data(t, s)
	expectFormat1IDs(t, s)
}

func TestFromSQLiteToPostgreSQLAndBack(t *testing.T) {
	database := servertest.On(postgrestest.URL(t))
	one, other := servertest.Start(t, database), servertest.Start(t, database)
	restoreInto(t, one.URL, backupOf(t, startOnFormat1Store(t))).expect(t, exitFine)
	expectFormat1Data(t, other)
	expectFormat1Data(t, one)

	back := servertest.Start(t, servertest.On(filepath.Join(t.TempDir(), "back.db")))
	restoreInto(t, back.URL, backupOf(t, other)).expect(t, exitFine)
	expectFormat1Data(t, back)
	expectFormat1IDs(t, back)
	expectFormat1IDs(t, other)
}
