//go:build linux

package faulttest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// web sends each write once: a client that retried would hide what happened.
var web = &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

// The statuses of requests that got no answer.
const (
	notSent = -1
	noReply = 0
)

type answer struct {
	status int
	body   string

	Code    int    `json:"error_code"`
	ID      int    `json:"id"`
	Version int    `json:"version"`
	Schema  string `json:"schema"`
	Level   string `json:"compatibilityLevel"`
}

func (a answer) ok() bool { return a.status == http.StatusOK }

// failed reports whether the registry gave no verdict on the request.
func (a answer) failed() bool {
	return a.status == notSent || a.status == noReply || a.status == http.StatusServiceUnavailable
}

// unknown reports whether a write with this answer may have happened. Any other
// that failed must have changed nothing.
func (a answer) unknown() bool {
	return a.status == noReply || a.failed() && strings.Contains(a.body, "may or may not")
}

func (a answer) String() string { return fmt.Sprintf("%d %.300s", a.status, a.body) }

func (n *node) call(method, path, body string) answer {
	url := n.url.Load()
	if url == nil {
		return answer{status: notSent}
	}
	request, err := http.NewRequest(method, *url+path, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := web.Do(request)
	if err != nil {
		return answer{status: noReply, body: err.Error()}
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{status: noReply, body: err.Error()}
	}
	got := answer{status: response.StatusCode, body: string(bytes.TrimSpace(read))}
	if bytes.HasPrefix(read, []byte("{")) {
		if err := json.Unmarshal(read, &got); err != nil {
			n.t.Errorf("%s %s: %v in %s", method, path, err, read)
		}
	}
	return got
}

func (n *node) get(path string) answer { return n.call(http.MethodGet, path, "") }

func (n *node) delete(path string) answer { return n.call(http.MethodDelete, path, "") }

func (n *node) register(subject, schema string) answer {
	return n.call(http.MethodPost, "/subjects/"+subject+"/versions", `{"schema":`+strconv.Quote(schema)+`}`)
}

func (n *node) setLevel(subject, level string) answer {
	return n.call(http.MethodPut, "/config/"+subject, `{"compatibility":"`+level+`"}`)
}

// expect ends the test unless the answer has the status.
func (n *node) expect(status int, got answer) answer {
	n.t.Helper()
	if got.status != status {
		n.t.Fatalf("got %v, want status %d", got, status)
	}
	return got
}

// record is an Avro schema in the form that the registry serves. The label makes
// it unique, and has no bearing on compatibility.
func record(valueType, label string) string {
	return `{"type":"record","name":"Probe","fields":[{"name":"value","type":"` + valueType + `"},{"name":"` + label + `","type":"int","default":0}]}`
}
