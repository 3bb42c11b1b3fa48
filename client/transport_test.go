package client_test

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

var quick = client.Options{Backoff: time.Millisecond, MaxBackoff: time.Millisecond}

// peer is a server that counts its requests.
type peer struct {
	*httptest.Server
	requests atomic.Int32
}

func serving(t *testing.T, handle http.HandlerFunc) *peer {
	p := &peer{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func answering(t *testing.T, status int, body string) *peer {
	return serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func stopped(t *testing.T) string {
	p := answering(t, http.StatusOK, "")
	p.Close()
	return p.URL
}

func echoAuthorization(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprintf(w, `{"mode": %q}`, r.Header.Get("Authorization")+r.Header.Get("Extra"))
}

func modeOf(t *testing.T, c *client.Client) (client.Mode, error) {
	return c.Mode(t.Context(), client.ScopeRequest{})
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	ctx := t.Context()
	registering := func(r client.RegisterRequest) func(*client.Client) error {
		r.Subject, r.Content = "s", record("R")
		return func(c *client.Client) error { return errorOf(c.Register(ctx, r)) }
	}
	for name, c := range map[string]struct {
		call func(*client.Client) error
		want int32
	}{
		"read":        {func(c *client.Client) error { return errorOf(c.Latest(ctx, "s")) }, 4},
		"register":    {registering(client.RegisterRequest{}), 4},
		"import":      {registering(client.RegisterRequest{ID: new(1), Version: 1}), 4},
		"make latest": {registering(client.RegisterRequest{Version: client.Latest}), 1},
		"delete": {func(c *client.Client) error {
			return errorOf(c.DeleteVersion(ctx, client.DeleteVersionRequest{Subject: "s", Version: client.Latest}))
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			for _, failing := range []*peer{
				answering(t, http.StatusBadGateway, "<html>"),
				serving(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
				serving(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }),
			} {
				fails(t, c.call(connect(t, quick, failing.URL)), client.ErrUnavailable)
				equal(t, failing.requests.Load(), c.want)
			}
			busy, refusing := answering(t, http.StatusTooManyRequests, ""), answering(t, http.StatusForbidden, "")
			fails(t, c.call(connect(t, quick, busy.URL)), client.ErrUnavailable)
			fails(t, c.call(connect(t, quick, stopped(t), refusing.URL)), client.ErrForbidden)
			equal(t, []int32{busy.requests.Load(), refusing.requests.Load()}, []int32{4, 1})
		})
	}
}

func TestFailoverStaysWithTheNodeThatAnswers(t *testing.T) {
	hanging := serving(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	failing, healthy := answering(t, http.StatusServiceUnavailable, ""), servertest.Start(t)
	c := connect(t, client.Options{Timeout: 500 * time.Millisecond}, stopped(t), hanging.URL, failing.URL, healthy.URL)
	for range 3 {
		equal(t, must(modeOf(t, c)), client.ReadWrite)
	}
	equal(t, []int32{hanging.requests.Load(), failing.requests.Load()}, []int32{1, 1})
}

func TestRetryAfterHoldsUntilTheContextEnds(t *testing.T) {
	busy := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	fails(t, errorOf(connect(t, client.Options{Backoff: time.Millisecond}, busy.URL).Latest(ctx, "s")), context.DeadlineExceeded)
	equal(t, busy.requests.Load(), 1)
}

func TestCancellingBlamesNoNode(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	slow := serving(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	c := connect(t, quick, slow.URL, stopped(t))
	equal(t, errorOf(c.Latest(ctx, "s")), context.Canceled)
	equal(t, c.String(), slow.URL)
}

func TestCredentials(t *testing.T) {
	url := serving(t, echoAuthorization).URL
	withUser := strings.Replace(url, "//", "//ada:p%40ss@", 1)
	equal(t, must(modeOf(t, connect(t, client.Options{}, withUser))), "Basic YWRhOnBAc3M=")
	equal(t, must(modeOf(t, connect(t, client.Options{Username: "ada", Password: "p@ss"}, url))), "Basic YWRhOnBAc3M=")
	equal(t, must(modeOf(t, connect(t, client.Options{Token: "t\n", Header: http.Header{"extra": {"!"}}}, withUser))), "Bearer t!")
	equal(t, must(modeOf(t, connect(t, client.Options{}, strings.Replace(stopped(t), "//", "//ada:pass@", 1), url))), "")

	asked, expired := 0, errors.New("expired")
	c := connect(t, client.Options{TokenSource: func(context.Context) (string, error) {
		if asked++; asked > 2 {
			return "", expired
		}
		return fmt.Sprint(asked), nil
	}}, url)
	equal(t, []client.Mode{must(modeOf(t, c)), must(modeOf(t, c))}, []client.Mode{"Bearer 1", "Bearer 2"})
	fails(t, errorOf(modeOf(t, c)), expired)
}

func TestNoErrorHoldsASecret(t *testing.T) {
	host := strings.TrimPrefix(stopped(t), "http://")
	errs := []error{
		errorOf(modeOf(t, connect(t, quick, "http://sesame:sesame@"+host))),
		errorOf(modeOf(t, connect(t, client.Options{Token: "ses\name sesame", Retries: -1}, "http://"+host))),
	}
	for _, url := range []string{"a:sesame@", "http://a:sesame%@", "http://a:sesame/@", "http://a:1/sesame@", "http://a:1?sesame@", "http://a:1#sesame@", "ftp://a:sesame@"} {
		errs = append(errs, errorOf(client.New(client.Options{URLs: []string{url + host}})))
	}
	for i, err := range errs {
		if err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("error %d is %v", i, err)
		}
	}
}

func TestRedirectsStayOnTheNode(t *testing.T) {
	other := serving(t, echoAuthorization)
	redirecting := serving(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/mode/away":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case "/mode/moved":
			http.Redirect(w, r, "/mode", http.StatusFound)
		default:
			echoAuthorization(w, r)
		}
	})
	c := connect(t, client.Options{Token: "t"}, redirecting.URL)
	says(t, errorOf(c.Mode(t.Context(), client.ScopeRequest{Subject: "away"})), "redirect to "+other.URL)
	equal(t, other.requests.Load(), 0)
	equal(t, must(c.Mode(t.Context(), client.ScopeRequest{Subject: "moved"})), "Bearer t")
	says(t, c.DeleteMode(t.Context(), "moved"), "not followed")
}

func TestTLS(t *testing.T) {
	secure := httptest.NewUnstartedServer(http.HandlerFunc(echoAuthorization))
	secure.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	secure.StartTLS()
	defer secure.Close()
	says(t, errorOf(modeOf(t, connect(t, client.Options{Backoff: time.Hour}, secure.URL))), "certificate")
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: secure.TLS.Certificates}
	config.RootCAs.AddCert(secure.Certificate())
	equal(t, must(modeOf(t, connect(t, client.Options{TLS: config, Token: "t"}, secure.URL))), "Bearer t")
}

func TestAnswersOfOtherServers(t *testing.T) {
	ctx := t.Context()
	from := func(status int, body string) *client.Client { return connect(t, quick, answering(t, status, body).URL) }
	inflating := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write(make([]byte, 1<<20))
		_ = zipped.Close()
	})
	fails(t, errorOf(connect(t, client.Options{MaxResponseBytes: 1 << 16}, inflating.URL).Latest(ctx, "s")), client.ErrTooLarge)
	says(t, errorOf(from(200, "<html>").Latest(ctx, "s")), "not a schema registry's")
	says(t, errorOf(from(200, "{}").Latest(ctx, "s")), "no schema")
	says(t, errorOf(from(404, "no such page").Latest(ctx, "s")), `404 Not Found: "no such page"`)
	equal(t, must(from(404, "<html>").Associations(ctx, client.AssociationsRequest{Topic: "t"})), nil)
	equal(t, must(from(200, `[{"subject": "s", "resourceName": "t"}]`).Associations(ctx, client.AssociationsRequest{Topic: "t"})), []client.Association{{Subject: "s", Topic: "t"}})

	request := client.RegisterRequest{Subject: "s", Content: record("R")}
	says(t, errorOf(from(200, "{}").Register(ctx, request)), "no id")
	equal(t, must(from(200, `{"id": 7}`).Register(ctx, request)), client.Schema{Subject: "s", ID: 7, Content: request.Content})
	fails(t, errorOf(from(409, `{"error_code": 409, "message": "No."}`).Register(ctx, request)), client.ErrIncompatible)
}

// Each start is a whole answer, or decodes in part.
func TestAnAnswerThatIsCutOffLeavesNothingBehind(t *testing.T) {
	cutOnce := func(start, whole string) *client.Client {
		var isCut atomic.Bool
		return connect(t, quick, serving(t, func(w http.ResponseWriter, _ *http.Request) {
			if isCut.Swap(true) {
				_, _ = io.WriteString(w, whole)
				return
			}
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, start)
		}).URL)
	}
	for _, start := range []string{``, `{"id":1,"version":9,"sche`, `{"id":1,"version":9,"schema":"x"}`} {
		got := must(cutOnce(start, `{"id":2,"schema":"y"}`).Latest(t.Context(), "s"))
		equal(t, []any{got.ID, got.Version, got.Text}, []any{2, 0, "y"})
	}
	equal(t, must(cutOnce(`[".a",".b",`, `[".c"]`).Contexts(t.Context())), []string{".c"})
}

func TestAnAnswerMayBeAsLongAsTheLimit(t *testing.T) {
	const answer = `{"mode":"IMPORT"}`
	options := client.Options{MaxResponseBytes: len(answer)}
	equal(t, must(modeOf(t, connect(t, options, answering(t, http.StatusOK, answer).URL))), "IMPORT")
	longer := answering(t, http.StatusOK, answer+"\n")
	fails(t, errorOf(modeOf(t, connect(t, options, longer.URL))), client.ErrTooLarge)
	equal(t, longer.requests.Load(), 1)
}
