package native_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// described is a real server, with a client whose every exchange under
// /stempel/v1 is held to the description that the server gives.
type described struct {
	*servertest.Server
	*client.Client
	t        *testing.T
	document *openapi3.T
	router   routers.Router
}

func startDescribed(t *testing.T, adjust ...func(*server.Config)) *described {
	t.Helper()
	d := &described{Server: servertest.Start(t, adjust...), t: t}
	_, text := d.Send("GET", "/stempel/v1/openapi.yaml", "")
	d.document = got(openapi3.NewLoader().LoadFromData([]byte(text)))(t)
	d.router = got(gorillamux.NewRouter(d.document))(t)
	d.Client = got(client.New(client.Options{URLs: []string{d.URL}, Transport: d, Retries: -1}))(t)
	return d
}

func got[Value any](value Value, err error) func(*testing.T) Value {
	return func(t *testing.T) Value {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (d *described) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || !strings.HasPrefix(request.URL.Path, "/stempel/v1/") {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if err := d.validate(request, response, body); err != nil {
		d.t.Errorf("%s %s: %v", request.Method, request.URL, err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// validate holds a request to the description only if the server took it.
func (d *described) validate(request *http.Request, response *http.Response, body []byte) error {
	route, params, err := d.router.FindRoute(request)
	if err != nil {
		return err
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	asked := &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route, Options: options}
	if response.StatusCode == http.StatusOK {
		if err := openapi3filter.ValidateRequest(request.Context(), asked); err != nil {
			return err
		}
	}
	answered := &openapi3filter.ResponseValidationInput{RequestValidationInput: asked, Status: response.StatusCode, Header: response.Header, Options: options}
	return openapi3filter.ValidateResponse(request.Context(), answered.SetBodyBytes(body))
}

// do makes a request that must succeed.
func (d *described) do(method, path, body string) {
	d.t.Helper()
	if status, answer := d.Send(method, path, body); status/100 != 2 {
		d.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
}

func TestTheDescriptionHasEveryRouteAndNoOther(t *testing.T) {
	d := startDescribed(t)
	if err := d.document.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	var listed []string
	for path, item := range d.document.Paths.Map() {
		for method := range item.Operations() {
			listed = append(listed, method+" "+path)
		}
	}
	served := native.Routes()
	slices.Sort(listed)
	if slices.Sort(served); !slices.Equal(listed, served) {
		t.Errorf("described: %q\nserved:    %q", listed, served)
	}
}

func TestAnAnswerOutsideTheDescriptionIsCaught(t *testing.T) {
	d := startDescribed(t)
	request := got(http.NewRequest("GET", d.URL+"/stempel/v1/changes", nil))(t)
	response := &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {"application/json"}}}
	if d.validate(request, response, []byte(`{"events":[{"type":"mode.set","subject":"s","key":"Ms"}],"next":"1","more":false}`)) == nil {
		t.Error("an undescribed field passed")
	}
}

func TestBadRequests(t *testing.T) {
	d := startDescribed(t)
	for request, want := range map[string]string{
		"GET /openapi.yaml":                         "openapi:",
		"GET /changes?since=-1":                     `400,"message":"since must`,
		"GET /changes?since=":                       `400,"message":"since must`,
		"GET /changes?since=1.2":                    `400,"message":"since must`,
		"GET /changes?since=1.1.1.!":                `400,"message":"since must`,
		"GET /changes?since=99999999999999999999":   `400,"message":"since must`,
		"GET /changes?limit=0":                      `400,"message":"limit must`,
		"GET /changes?limit=10001":                  `400,"message":"limit must`,
		"GET /changes?wait=NaN":                     `400,"message":"wait must`,
		"GET /changes?wait=61":                      `400,"message":"wait must`,
		"POST /subjects/s/undelete?force=maybe":     `400,"message":"force must`,
		"POST /subjects/s/versions/0/undelete":      "42202",
		"POST /subjects/s/versions/latest/undelete": "42202",
	} {
		method, path, _ := strings.Cut(request, " ")
		response := got(d.RoundTrip(got(http.NewRequest(method, d.URL+"/stempel/v1"+path, nil))(t)))(t)
		if body := got(io.ReadAll(response.Body))(t); !strings.Contains(string(body), want) {
			t.Errorf("%s: %s", request, body)
		}
	}
	for path, want := range map[string]int{"/stempel/v1": 404, "/stempel/v1/nothing": 404, "/stempel/v1/subjects/s/undelete": 405} {
		if status, body := d.Send("GET", path, ""); status != want || !strings.Contains(body, "error_code") {
			t.Errorf("%s: %d %s", path, status, body)
		}
	}
}
