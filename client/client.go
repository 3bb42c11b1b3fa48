// Package client talks to Stempel, or to any other schema registry that speaks
// Confluent's API.
//
// A [Client] caches nothing: each call asks the registry. A refusal is an
// [*Error], and errors.Is tells its kind, such as [ErrSubjectNotFound].
//
// A subject outside the default context is written ":.context:name". A URL
// that ends in /contexts/NAME puts every plain name into that context.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// Options configures a [Client]. Only URLs is required.
type Options struct {
	// URLs are nodes of one registry. The one that last answered is tried first.
	// A user and password in a URL serve for that URL, unless others are given here.
	URLs []string

	// Username and Password are for basic authentication.
	Username, Password string
	// Token is a bearer token.
	Token string
	// TokenSource gives a bearer token before each request, so it should cache it.
	TokenSource func(context.Context) (string, error)
	// Header is added to each request.
	Header http.Header

	// TLS holds the authorities to trust and the client's certificate.
	TLS *tls.Config
	// Transport replaces the client's own, and so excludes TLS.
	Transport http.RoundTripper

	// Timeout bounds one attempt. The default is 30 seconds.
	Timeout time.Duration
	// Retries is how often all URLs are tried again after the first round. The
	// default is 3, and a negative number means none.
	Retries int
	// Backoff is the longest pause before the first retry. It doubles with each
	// one, up to MaxBackoff. The defaults are 200 milliseconds and 5 seconds.
	Backoff, MaxBackoff time.Duration

	// MaxResponseBytes bounds one answer. The default is 64 MiB.
	MaxResponseBytes int
	// MaxReferences and MaxReferenceBytes bound the number and the total text
	// of the schemas that [Client.Resolve] gathers. The defaults are 2,000 and 64 MiB.
	MaxReferences, MaxReferenceBytes int
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	http    *http.Client
	nodes   []node
	// preferred is the index of the node to try first.
	preferred *atomic.Int32
	// within is the start of each path.
	within []string
}

// New checks the options. It makes no request.
func New(options Options) (*Client, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	c := &Client{options: options.withDefaults(), preferred: new(atomic.Int32)}
	for i, address := range options.URLs {
		parsed, err := parseNode(address)
		if err != nil {
			// The URL is not shown, since it may hold a password.
			return nil, fmt.Errorf("registry URL %d of %d %w", i+1, len(options.URLs), err)
		}
		c.nodes = append(c.nodes, parsed)
	}
	c.http = &http.Client{Transport: c.options.Transport, CheckRedirect: checkRedirect}
	return c, nil
}

// InContext returns a client that asks under /contexts/NAME, and shares this one's
// connections. Every make of registry that has contexts understands that path; some
// then name the context's subjects without it. The name is one such as ".dev".
func (c *Client) InContext(name string) *Client {
	inside := *c
	inside.within = []string{"contexts", name}
	return &inside
}

// Close closes idle connections. The client can still be used.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// String names the registry, without credentials.
func (c *Client) String() string { return c.nodes[c.preferred.Load()].base }

func (o Options) check() error {
	basic, bearer := o.Username != "" || o.Password != "", o.Token != "" || o.TokenSource != nil
	switch {
	case len(o.URLs) == 0:
		return errors.New("no registry URL is given")
	case basic && bearer || o.Token != "" && o.TokenSource != nil:
		return errors.New("give only one of a user and password, a token, and a token source")
	case o.TLS != nil && o.Transport != nil:
		return errors.New("a transport brings its own TLS settings: give only one of the two")
	case min(o.Timeout, o.Backoff, o.MaxBackoff) < 0 || min(o.MaxResponseBytes, o.MaxReferences, o.MaxReferenceBytes) < 0:
		return errors.New("a timeout, backoff or limit cannot be negative")
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Header = o.Header.Clone()
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.Retries = max(cmp.Or(o.Retries, 3), 0)
	o.Backoff = cmp.Or(o.Backoff, 200*time.Millisecond)
	o.MaxBackoff = cmp.Or(o.MaxBackoff, max(o.Backoff, 5*time.Second))
	o.MaxResponseBytes = cmp.Or(o.MaxResponseBytes, 64<<20)
	o.MaxReferences = cmp.Or(o.MaxReferences, 2000)
	o.MaxReferenceBytes = cmp.Or(o.MaxReferenceBytes, 64<<20)
	if o.Transport == nil {
		// Connecting gives up before the attempt does, so that it is known that nothing was sent.
		dialer := net.Dialer{Timeout: min(5*time.Second, o.Timeout/2)}
		o.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext,
			TLSClientConfig: o.TLS.Clone(), ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 32, IdleConnTimeout: 25 * time.Second,
		}
	}
	return o
}
