package client_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// recorder notes the path of each request.
type recorder struct {
	next  http.RoundTripper
	paths []string
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.paths = append(r.paths, request.URL.RequestURI())
	return r.next.RoundTrip(request)
}

func TestAListFromStempelTakesOneRequest(t *testing.T) {
	s := servertest.Start(t)
	s.Send(http.MethodPost, "/subjects/:.dev:a/versions", `{"schema":"\"int\""}`)
	sent := &recorder{next: s.Client.Transport}
	registry, err := client.New(client.Options{URLs: []string{s.URL}, Transport: sent})
	if err != nil {
		t.Fatal(err)
	}
	versions, err := registry.InContext(".dev").Versions(t.Context(), client.VersionsRequest{Subject: "a"})
	if err != nil || !slices.Equal(versions, []int{1}) || !slices.Equal(sent.paths, []string{"/contexts/.dev/subjects/a/versions"}) {
		t.Errorf("got %v and %v through %q", versions, err, sent.paths)
	}
}
