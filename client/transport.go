package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const mediaType = "application/vnd.schemaregistry.v1+json"

// do tries each node in turn, and all again after a pause, until read has taken
// a successful answer or another try is useless or unsafe. It knows nothing of
// the answer's form, so read may stream it.
func (c *Client) do(ctx context.Context, request call, read func(*http.Response) error) error {
	if c.within != nil {
		request.path = slices.Concat(c.within, request.path)
	}
	target, err := request.target()
	if err != nil {
		return err
	}
	backoff := min(c.options.Backoff, c.options.MaxBackoff)
	for round := 0; ; round++ {
		var failures []error
		pause, hopeful := backoff/2+rand.N(backoff/2+1), false
		first := int(c.preferred.Load())
		for i := range c.nodes {
			at := (first + i) % len(c.nodes)
			err := c.attempt(ctx, c.nodes[at], request, target, read)
			if !errors.Is(err, ErrUnavailable) {
				return err
			}
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			// Even a call that runs out of time spares the next one this node.
			c.preferred.CompareAndSwap(int32(at), int32((at+1)%len(c.nodes)))
			if ctx.Err() != nil {
				return errors.Join(append(failures, err)...)
			}
			if !request.repeatable && !hadNoEffect(err) {
				return fmt.Errorf("%w (not sent again, since it may have taken effect)", err)
			}
			failures, hopeful = append(failures, err), hopeful || !isTLSFault(err)
			if refusal, ok := errors.AsType[*Error](err); ok {
				pause = max(pause, min(refusal.retryAfter, c.options.MaxBackoff))
			}
		}
		if round == c.options.Retries || !hopeful {
			return errors.Join(failures...)
		}
		select {
		case <-time.After(pause):
			backoff = min(2*backoff, c.options.MaxBackoff)
		case <-ctx.Done():
			return errors.Join(append(failures, ctx.Err())...)
		}
	}
}

func (c *Client) attempt(ctx context.Context, to node, call call, target string, read func(*http.Response) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if call.transfer != nil {
		return c.attemptTransfer(ctx, to, call, target, read)
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	return c.send(ctx, to, call, target, bytes.NewReader(call.body), read)
}

func (c *Client) send(ctx context.Context, to node, call call, target string, content io.Reader, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, call.method, to.base+target, content)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", mediaType+", application/json")
	request.Header.Set("User-Agent", "stempel-client")
	request.Header.Set("Confluent-Accept-Unknown-Properties", "true")
	if call.body != nil {
		request.Header.Set("Content-Type", mediaType)
	} else if call.transfer != nil && content != nil {
		request.Header.Set("Content-Type", "application/octet-stream")
		request.ContentLength = call.transfer.size
	}
	for name, values := range c.options.Header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if err := c.authorize(ctx, request, to); err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		return &linkError{request.URL.Host, err}
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		if call.answered != nil {
			call.answered(response.Header)
		}
		return read(response)
	}
	body, err := io.ReadAll(c.bounded(response))
	if err != nil {
		return err
	}
	return refusalOf(response, body)
}

// linkError is a request that got no answer, or only part of one.
type linkError struct {
	host  string
	cause error
}

func (e *linkError) Error() string {
	return fmt.Sprintf("no answer from the registry at %s: %v", e.host, e.cause)
}

func (e *linkError) Unwrap() []error { return []error{ErrUnavailable, e.cause} }

// hadNoEffect reports whether a failed request is sure not to have been carried out.
func hadNoEffect(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status == http.StatusTooManyRequests
	}
	if network, ok := errors.AsType[*net.OpError](err); ok && (network.Op == "dial" || network.Op == "proxyconnect") {
		return true
	}
	return isTLSFault(err)
}

// isTLSFault reports a failed handshake that waiting will not mend.
func isTLSFault(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}

// retryAfter reads the header in either of its forms; without one it is not positive.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	date, _ := http.ParseTime(text)
	return time.Until(date)
}
