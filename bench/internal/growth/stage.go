package growth

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
)

// stage is one server in a scene. After a failure its requests do nothing, so a job
// reads as a script and [stage.try] reports the first fault.
type stage struct {
	lab      *lab.Lab
	size     int
	isPeer   bool
	deadline time.Time

	process *lab.Process
	client  *load.Client
	// token is the key that requests carry, and admin the one that makes others.
	token, admin string

	// added counts what jobs have added to the fill, and lastID is the highest id that it gave.
	added, lastID int
	spent         time.Duration
	err, unfilled error
}

// start serves Stempel, pinned as the peer is.
func (s *stage) start() {
	server, err := s.lab.Serve(lab.Options{Pinned: true})
	if s.check(err); err == nil {
		s.connect(server.Process)
	}
}

func (s *stage) connect(p *lab.Process) {
	client, err := load.Dial(p.Endpoint, s.deadline)
	s.process, s.client = p, client
	s.check(err)
}

func (s *stage) close() {
	if s.process != nil {
		s.client.Close()
		s.process.Kill()
	}
}

// awaitIdle waits for the end of the server's work in the background.
func (s *stage) awaitIdle() {
	for last := time.Duration(-1); s.err == nil; time.Sleep(s.lab.Duration(300 * time.Millisecond)) {
		usage, err := s.process.Usage()
		if s.check(err); usage.CPU == last {
			return
		}
		last = usage.CPU
	}
}

func (s *stage) try(script func(*stage)) (err error) {
	if s.err == nil {
		script(s)
	}
	err, s.err = s.err, nil
	return err
}

func (s *stage) check(err error) { s.err = cmp.Or(s.err, err, s.lab.Context.Err()) }

func (s *stage) want(what string, got, want int) { s.check(load.Same(what, got, want)) }

// untimed is for what a job must do to be set up, or to leave things as they were.
func (s *stage) untimed(script func()) {
	before := s.spent
	script()
	s.spent = before
}

// exchange takes a request as "METHOD /path", and headers as names and values. The
// answer is valid until the next request.
func (s *stage) exchange(line, body string, headers ...string) ([]byte, error) {
	if s.err != nil {
		return nil, s.err
	}
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.lab.Context, method, s.process.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	var written bytes.Buffer
	if err := request.Write(&written); err != nil {
		return nil, err
	}
	sent := time.Now()
	answer, err := s.client.Exchange(written.Bytes())
	if s.spent += time.Since(sent); err != nil {
		return nil, fmt.Errorf("%.200s: %w", line, err)
	}
	return answer, nil
}

func (s *stage) send(line, body string, headers ...string) []byte {
	answer, err := s.exchange(line, body, headers...)
	s.check(err)
	return answer
}

func (s *stage) get(path string) []byte { return s.send("GET "+path, "") }

func (s *stage) glue(operation, body string) []byte {
	return s.send("POST /", body, "X-Amz-Target", "AWSGlue."+operation)
}

// refused wants a status other than a success.
func (s *stage) refused(status int, line, body string) {
	_, err := s.exchange(line, body)
	if refusal, ok := errors.AsType[*load.Refusal](err); !ok || !strings.HasPrefix(refusal.Status, fmt.Sprint(status)) {
		s.check(cmp.Or(err, fmt.Errorf("%s is not refused", line)))
	}
}

func (s *stage) holds(answer []byte, texts ...string) {
	for _, text := range texts {
		s.check(load.Holds(text)(answer))
	}
}

// as gives the requests that follow a new key. The first closes the registry to strangers.
func (s *stage) as(grant string) {
	create := func(grant string) string {
		s.token, s.added = s.admin, s.added+1
		return read[struct{ Secret string }](s, s.send("POST /stempel/v1/keys", fmt.Sprintf(`{"name":"key%d","grants":[%q]}`, s.added, grant))).Secret
	}
	s.untimed(func() {
		if s.admin == "" {
			s.admin = create("admin")
		}
		s.token = create(grant)
	})
}

func read[Answer any](s *stage, body []byte) (answer Answer) {
	if s.err == nil {
		s.check(json.Unmarshal(body, &answer, json.MatchCaseInsensitiveNames(true)))
	}
	return answer
}

func (s *stage) encode(value any) string {
	encoded, err := json.Marshal(value)
	s.check(err)
	return string(encoded)
}
