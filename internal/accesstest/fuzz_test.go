package accesstest

import (
	"cmp"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stempel-registry/stempel/internal/fuzztest"
)

func FuzzConfluent(f *testing.F) { fuzzRequests(f, "", confluentScripts) }
func FuzzGlue(f *testing.F)      { fuzzRequests(f, gluePrefix, glueScripts) }
func FuzzAzure(f *testing.F)     { fuzzRequests(f, " /$schemagroups", azureScripts) }
func FuzzNative(f *testing.F)    { fuzzRequests(f, " /stempel/", nativeScripts) }
func FuzzPages(f *testing.F)     { fuzzRequests(f, " /ui/", pageScripts) }

// markOf returns what tells a request's API, which for Confluent's is nothing.
func markOf(request string) string {
	for _, mark := range []string{gluePrefix, " /$schemagroups", " /stempel/", " /ui/"} {
		if strings.Contains(request, mark) {
			return mark
		}
	}
	return ""
}

// lasting keeps one server across a fuzzer's inputs, each of which is a test of its own.
type lasting struct {
	testing.TB
	directory string
}

func (l *lasting) Cleanup(func())    {}
func (l *lasting) Output() io.Writer { return io.Discard }
func (l *lasting) TempDir() string   { return l.directory }

// fuzzRequests plays varied scripts, each against the world as it was built.
func fuzzRequests(f *testing.F, mark string, scripts []string) {
	current := &lasting{f, f.TempDir()}
	s := newWorld(f).open(current)
	f.Cleanup(func() { s.server.Stop() })
	// The matrix makes the table's requests in every test run.
	if flag.Lookup("test.fuzz").Value.String() != "" {
		scripts = append(scripts, s.requestsMarked(mark)...)
	}
	// What differs from run to run is filled in last.
	steady := s.inside
	steady.guid, steady.uuid, steady.failed, steady.previewed = "{guid}", "{uuid}", "{failed}", "{previewed}"
	stock := []string{s.outside.name, s.outside.group}
	for _, script := range scripts {
		f.Add(steady.fill(script), fuzztest.Unchanged(), false)
		stock = append(stock, steady.fill(script))
	}
	mixer, built := fuzztest.NewMixer(stock...), s.position()
	f.Fuzz(func(t *testing.T, script string, choices []byte, isOutsider bool) {
		current.TB = t
		script = s.inside.fill(mixer.Vary(script, choices))
		t.Log(script)
		mayWrite := s.play(script, isOutsider)
		if s.position() == built {
			return
		}
		defer s.reset()
		if !mayWrite {
			t.Error("reads and refusals changed the store")
		}
		s.checkLasts()
	})
}

func (s *site) requestsMarked(mark string) (requests []string) {
	for _, e := range table {
		if markOf(e.request) == mark {
			requests = append(requests, e.request)
		}
	}
	if mark == markOf("GET /stempel/") {
		var exported struct{ Items []json.RawMessage }
		s.decode(s.must("GET /stempel/v1/export"), &exported)
		for _, record := range exported.Items {
			if text := string(record); strings.Contains(text, s.inside.name+`"`) || strings.Contains(text, s.inside.group) {
				requests = append(requests, `POST /stempel/v1/import {"records":[`+strings.ReplaceAll(text, s.inside.name, "moved")+`]}`)
			}
		}
	}
	return requests
}

func (s *site) position() string { return s.must("GET /stempel/v1/changes?since=now").body }

var heededHeaders = []string{"Accept", "Content-Type", "Cookie", "Origin", "Sec-Fetch-Site", "Stempel-Fragment", "X-Forwarded-Proto", "X-Request-Id"}

// play reports whether any request was a write that succeeded.
func (s *site) play(script string, isOutsider bool) (mayWrite bool) {
	const mostLines = 6
	k := s.keys["admin"]
	if isOutsider {
		k = s.keys["owner"]
	}
	header, lines := http.Header{}, strings.Split(script, "\n")
	for _, line := range lines[:min(len(lines), mostLines)] {
		if name, value, _ := strings.Cut(line, ": "); slices.Contains(heededHeaders, name) && fitsHeader(value) {
			header.Set(name, value)
		}
		if !canSend(line) {
			continue
		}
		request := s.newRequest(k, line)
		for name, values := range header {
			request.Header[name] = values
		}
		got := s.do(request)
		s.t.Logf("%.100s: %v", line, got)
		if fault := faultOf(request, got); fault != "" {
			s.t.Errorf("%s: %s: %v\n%s", line, fault, got, s.server.Log())
		}
		if isOutsider {
			s.checkSilence("the owner", strings.ToLower(script), got, []string{marker, s.outside.guid, s.outside.uuid})
		}
		mayWrite = mayWrite || request.Method != http.MethodGet && got.status < http.StatusBadRequest
	}
	return mayWrite
}

func fitsHeader(text string) bool { return !strings.ContainsFunc(text, unicode.IsControl) }

// canSend passes a request that stays on the server's address, that net/http takes, and that does not wait.
func canSend(line string) bool {
	method, rest, _ := strings.Cut(line, " ")
	if strings.HasPrefix(method, gluePrefix) {
		return fitsHeader(method)
	}
	path, body, _ := strings.Cut(rest, " ")
	address, err := url.Parse("http://localhost" + path)
	return slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "DELETE", "PATCH"}, method) &&
		strings.HasPrefix(path, "/") && err == nil && !address.Query().Has("wait") &&
		(!strings.HasPrefix(path, "/ui/") || body == "" || json.Unmarshal([]byte(body), new(map[string]string)) == nil)
}

// faultOf says what is wrong with an answer, whatever the request was.
func faultOf(request *http.Request, got answer) string {
	var body struct {
		Code    int    `json:"error_code"`
		Type    string `json:"__type"`
		Message string
		Error   struct{ Code, Message string }
	}
	isAzure := strings.HasPrefix(strings.ToLower(strings.TrimLeft(request.URL.Path, "/"))+"/", "$schemagroups/")
	switch {
	case got.status >= http.StatusInternalServerError:
		return "the server failed"
	case request.Method == http.MethodHead, request.URL.Path == "/metrics":
		return ""
	case strings.Contains(got.header, "Content-Type: text/html"):
		return unless(!strings.Contains(got.body, fuzztest.Markup), "text became markup")
	case got.status < http.StatusBadRequest:
		isJSON := strings.Contains(got.header, "json") && got.body != "" && !isAzure && !strings.Contains(request.URL.Path+"/", "/schema/")
		return unless(!isJSON || json.Valid([]byte(got.body)), "no JSON")
	case json.Unmarshal([]byte(got.body), &body) != nil || cmp.Or(body.Message, body.Error.Message) == "":
		return "no message"
	case request.Header.Get("X-Amz-Target") != "":
		return unless(body.Type != "" && body.Type == got.glueError, "not Glue's shape")
	case isAzure:
		return unless(body.Error.Code != "", "not Azure's shape")
	}
	return unless(body.Code == got.status || body.Code/100 == got.status, "not Confluent's shape")
}

// checkLasts asserts that a restart keeps what was written, and so does a backup.
func (s *site) checkLasts() {
	describe := func(s *site) []string {
		return strings.Split(s.must("GET /stempel/v1/export").body+s.must("GET /schemas?subjectPrefix=:*:&deleted=true").body+s.must("GET /stempel/v1/keys").body, "},{")
	}
	written := describe(s)
	compare := func(after string, got []string) {
		for i := range written {
			if i >= len(got) || got[i] != written[i] {
				s.t.Fatalf("after a %s, %s is %s", after, written[i], got[min(i, len(got)-1)])
			}
		}
	}
	s.server.Restart()
	compare("restart", describe(s))

	path := filepath.Join(s.t.TempDir(), "restored.db")
	defer os.Remove(path)
	restored := &site{world: &world{backup: s.must("GET /stempel/v1/backup").body}, t: s.t, server: start(s.t, path)}
	defer restored.server.Stop()
	restored.must("POST /stempel/v1/restore {backup}")
	compare("restore", describe(restored))
}
