package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// call is a request, whichever node it goes to.
type call struct {
	method string
	// path holds segments that are not yet escaped.
	path  []string
	query url.Values
	body  []byte
	// repeatable is set if doing it twice leaves and answers the same as doing it once.
	repeatable bool
	// transfer is set for a backup or a restore.
	transfer *transfer
	// answered, if set, is shown the header of a successful answer.
	answered func(http.Header)
}

func get(query url.Values, path ...string) call {
	return call{method: http.MethodGet, path: path, query: query, repeatable: true}
}

func remove(query url.Values, path ...string) call {
	return call{method: http.MethodDelete, path: path, query: query}
}

// pathSpellings leaves a context's colons as they are, since some registries do not unescape them.
var pathSpellings = strings.NewReplacer("+", "%20", "%3A", ":")

// target is the escaped path and query.
func (c call) target() (string, error) {
	var target strings.Builder
	for _, segment := range c.path {
		switch segment {
		case "":
			// The path would name something else, such as all subjects.
			return "", errors.New("a subject or other name cannot be empty")
		case ".", "..":
			segment = strings.Repeat("%2E", len(segment))
		default:
			segment = pathSpellings.Replace(url.QueryEscape(segment))
		}
		target.WriteString("/" + segment)
	}
	if len(c.query) > 0 {
		target.WriteString("?" + c.query.Encode())
	}
	return target.String(), nil
}

// flags and texts are query parameters, of which zero values are left out.
type (
	flags map[string]bool
	texts map[string]string
)

func query(flags flags, texts texts) url.Values {
	values := url.Values{}
	for name, set := range flags {
		if set {
			values.Set(name, "true")
		}
	}
	for name, text := range texts {
		if text != "" {
			values.Set(name, text)
		}
	}
	return values
}

// asStored reads what a registry may hold, though strict JSON forbids it.
var asStored = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// fetch makes a call and decodes its answer.
func fetch[Answer any](ctx context.Context, c *Client, request call) (Answer, error) {
	var answer, none Answer
	err := c.do(ctx, request, func(response *http.Response) error {
		if answer = none; response.StatusCode == http.StatusNoContent {
			return nil
		}
		// A long list is decoded while the registry still writes it.
		body := c.bounded(response)
		if err := json.UnmarshalRead(body, &answer, asStored); err != nil {
			// An answer that is too large or cut short says so first.
			_, _ = io.Copy(io.Discard, body)
			return cmp.Or(body.fault, fmt.Errorf("the answer of %s is not a schema registry's: %w", response.Request.URL.Host, err))
		}
		return nil
	})
	if err != nil {
		return none, err
	}
	return answer, nil
}

// exchange is fetch with a body to send.
func exchange[Answer, Body any](ctx context.Context, c *Client, request call, body Body) (answer Answer, err error) {
	if request.body, err = json.Marshal(body, json.Deterministic(true)); err != nil {
		return answer, err
	}
	return fetch[Answer](ctx, c, request)
}

// boundedBody is an answer, up to the limit. It keeps its fault, to tell that from a decoder's.
type boundedBody struct {
	limited io.Reader
	host    string
	fault   error
}

func (c *Client) bounded(response *http.Response) *boundedBody {
	return &boundedBody{limited: http.MaxBytesReader(nil, response.Body, int64(c.options.MaxResponseBytes)), host: response.Request.URL.Host}
}

func (b *boundedBody) Read(into []byte) (int, error) {
	n, err := b.limited.Read(into)
	if err == nil || err == io.EOF {
		return n, err
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		b.fault = fmt.Errorf("%w: the answer has more than %d bytes", ErrTooLarge, tooLarge.Limit)
	} else {
		b.fault = &linkError{b.host, err}
	}
	return n, b.fault
}
