package accesstest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/stempel-registry/stempel/internal/registry"
)

// caller is a key, and the roles that its grants give it at the two places.
type caller struct {
	name            string
	grants          []string
	inside, outside registry.Role
}

func narrow(role string) []string { return []string{role + "::.shop:orders*", role + "::.team*:*"} }

var callers = []caller{
	{"reader", narrow("reader"), registry.Reader, 0},
	{"writer", narrow("writer"), registry.Writer, 0},
	{"owner", narrow("owner"), registry.Owner, 0},
	{"owner-reading-all", append(narrow("owner"), "reader:*"), registry.Owner, registry.Reader},
	{"owner-of-all", []string{"owner:*"}, registry.Owner, registry.Owner},
	{"admin", []string{"admin:*"}, registry.Admin, registry.Admin},
}

type key struct {
	Name, Secret string
	// isBearer has it sent as a bearer token to every API, and not in each one's usual way.
	isBearer bool
	// session is the cookie of a sign-in with it, which the pages get in its place.
	session *http.Cookie
}

func (s *site) createKeys() {
	for _, c := range append([]caller{{name: "revoked", grants: []string{"admin:*"}}}, callers...) {
		k := key{Name: c.name, Secret: s.server.NewKey(c.name, c.grants...)}
		session, err := http.ParseSetCookie(s.send(key{}, `POST /ui/sign-in {"key":"`+k.Secret+`"}`).cookie)
		if err != nil {
			s.t.Fatalf("%s cannot sign in: %v", c.name, err)
		}
		k.session = session
		s.keys[c.name] = k
	}
	s.must("DELETE /stempel/v1/keys/revoked")
}

func (w *world) strangers() map[string]key {
	secret := w.keys["admin"].Secret
	return map[string]key{
		"no credentials": {},
		"a wrong secret": {Name: "admin", Secret: secret[:len(secret)-1]},
		"a wrong token":  {Secret: secret + "x", isBearer: true},
		"a revoked key":  w.keys["revoked"],
	}
}

// answer is a response, without the headers that differ from one to the next.
type answer struct {
	status       int
	header, body string
	// glueError is the exception's name, which Glue's clients go by.
	glueError string
	// location and cookie are the pages' headers.
	location, cookie string
}

func (a answer) String() string { return fmt.Sprintf("%d %.600q", a.status, a.body) }

func (a answer) succeeded() bool {
	return a.status/100 == 2 || a.status == http.StatusSeeOther && !a.isUnauthenticated()
}

func (a answer) isUnauthenticated() bool {
	return a.status == http.StatusUnauthorized || strings.HasPrefix(a.location, "/ui/sign-in?next=")
}

func (a answer) isForbidden() bool {
	return a.status == http.StatusForbidden && (a.glueError == "" || a.glueError == "AccessDeniedException")
}

func (s *site) send(k key, text string) answer {
	s.t.Helper()
	return s.do(s.newRequest(k, text))
}

func (s *site) do(request *http.Request) answer {
	s.t.Helper()
	client := *s.server.Client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	var header strings.Builder
	varying := map[string]bool{"Date": true, "Content-Length": true, "X-Request-Id": true, "X-Amzn-Requestid": true, "X-Ms-Request-Id": true}
	if err := response.Header.WriteSubset(&header, varying); err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, header.String(), string(body), response.Header.Get("X-Amzn-Errortype"), response.Header.Get("Location"), response.Header.Get("Set-Cookie")}
}

// newRequest shows a key as each API's clients do.
func (s *site) newRequest(k key, text string) *http.Request {
	target, body, _ := strings.Cut(text, " ")
	method, path, isGlue := http.MethodPost, "/", strings.HasPrefix(target, gluePrefix)
	if !isGlue {
		method = target
		path, body, _ = strings.Cut(body, " ")
	}
	isAzure, contentType := strings.HasPrefix(path, "/$schemagroups"), "application/json"
	isPage := strings.HasPrefix(path, "/ui/")
	switch {
	case isPage && body != "":
		body, contentType = s.asForm(body), "application/x-www-form-urlencoded"
	case body == "{backup}":
		body, contentType = s.backup, "application/octet-stream"
	case isAzure && json.Unmarshal([]byte(body), &body) == nil:
		// The table has the schema in quotes.
		contentType += "; serialization=Avro"
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.server.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", contentType)
	if isGlue {
		request.Header.Set("X-Amz-Target", target)
	}
	switch {
	case k.Secret == "":
	case isPage && k.session != nil:
		request.AddCookie(k.session)
	case k.isBearer || isAzure || strings.HasPrefix(path, "/stempel/"):
		request.Header.Set("Authorization", "Bearer "+k.Secret)
	case isGlue:
		digest, credentials := sha256.Sum256([]byte(body)), aws.Credentials{AccessKeyID: k.Name, SecretAccessKey: k.Secret}
		if err := v4.NewSigner().SignHTTP(s.t.Context(), credentials, request, hex.EncodeToString(digest[:]), "glue", "us-east-1", time.Now()); err != nil {
			s.t.Fatal(err)
		}
	default:
		request.SetBasicAuth(k.Name, k.Secret)
	}
	return request
}

// asForm encodes a page's body, which the table has as JSON.
func (s *site) asForm(object string) string {
	var fields map[string]string
	s.decode(answer{body: object}, &fields)
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return form.Encode()
}
