package vendors

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// site is one server and everybody's clients.
type site struct {
	server      *servertest.Server
	glue, azure map[string]peer
	// beforeCreate runs once, just before the next CreateSchema of a Glue peer reaches the server.
	beforeCreate atomic.Pointer[func()]
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{server: servertest.Start(t, servertest.WithTLS(t))}
	proxy := httputil.NewSingleHostReverseProxy(peertest.Must(url.Parse(s.server.URL)))
	proxy.Transport = s.server.Client.Transport
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Amz-Target") == "AWSGlue.CreateSchema" {
			if rival := s.beforeCreate.Swap(nil); rival != nil {
				(*rival)()
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	s.glue, s.azure = gluePeers(t, front.URL), azurePeers(t, s.server.URL, s.server.CertFile)
	return s
}

func (s *site) ours() *client.Client {
	return peertest.Must(client.New(client.Options{URLs: []string{s.server.URL}, Transport: s.server.Client.Transport}))
}

func (s *site) confluent(t *testing.T) schemaregistry.Client {
	config := schemaregistry.NewConfig(s.server.URL)
	config.SslCaLocation = s.server.CertFile
	c := peertest.Must(schemaregistry.NewClient(config))
	t.Cleanup(func() { c.Close() })
	return c
}

func (s *site) send(t *testing.T, method, path, body string) {
	t.Helper()
	if status, answer := s.server.Send(method, path, body); status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
}

// callGlue is for what no serializer does.
func (s *site) callGlue(t *testing.T, operation, body string) []byte {
	t.Helper()
	request := peertest.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.server.URL, strings.NewReader(body)))
	request.Header = http.Header{"X-Amz-Target": {"AWSGlue." + operation}, "Content-Type": {"application/x-amz-json-1.1"}}
	response := peertest.Must(s.server.Client.Do(request))
	defer response.Body.Close()
	answer := peertest.Must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", operation, answer)
	}
	return answer
}

// newGroup makes a Glue registry, which is an Azure group and a Confluent context as well.
func (s *site) newGroup(t *testing.T) string {
	t.Helper()
	name := strings.NewReplacer("/", "-", ",", "", "'", "").Replace(t.Name())
	s.callGlue(t, "CreateRegistry", `{"RegistryName":"`+name+`"}`)
	return name
}

// expect returns a check of a call's results against the message that was sent.
func expect(t *testing.T, want message) func(message, error) {
	return func(got message, err error) {
		t.Helper()
		peertest.Check(t, err)
		if !reflect.DeepEqual(parsed(got.Value), parsed(want.Value)) || got.Type != want.Type || !bytes.Equal(got.Protobuf, want.Protobuf) {
			t.Errorf("got %s%s %x, want %s%s %x", got.Value, got.Type, got.Protobuf, want.Value, want.Type, want.Protobuf)
		}
	}
}

func parsed(text json.RawMessage) (value any) {
	if text != nil {
		peertest.Must(0, json.Unmarshal(text, &value))
	}
	return value
}

func refused(t *testing.T, who string, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want a refusal with %q", who, err, words)
	}
}
