package client

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/schema"
)

// Code is an error code of Confluent's API. As the target of errors.Is, one of
// three digits matches every [Error] with that HTTP status.
type Code int

func (c Code) Error() string { return fmt.Sprintf("registry error %d", int(c)) }

// The kinds of refusal, for errors.Is.
const (
	ErrUnauthorized Code = 401
	ErrForbidden    Code = 403
	// ErrNotFound matches all the codes that start with 404.
	ErrNotFound          Code = 404
	ErrSubjectNotFound   Code = 40401
	ErrVersionNotFound   Code = 40402
	ErrSchemaNotFound    Code = 40403
	ErrSubjectDeleted    Code = 40404
	ErrSubjectNotDeleted Code = 40405
	ErrVersionDeleted    Code = 40406
	ErrVersionNotDeleted Code = 40407
	ErrConfigNotSet      Code = 40408
	ErrModeNotSet        Code = 40409
	ErrIncompatible      Code = 40901
	ErrInvalidSchema     Code = 42201
	ErrInvalidVersion    Code = 42202
	ErrInvalidLevel      Code = 42203
	ErrInvalidMode       Code = 42204
	ErrNotPermitted      Code = 42205
	ErrReferenced        Code = 42206
	ErrInvalidSubject    Code = 42208
	ErrSchemaTooLarge    Code = 42209
	ErrInvalidRules      Code = 42210
	ErrContextNotEmpty   Code = 42211
)

var (
	// ErrUnavailable matches a failure that may pass: no answer, or the status
	// 408, 429, 500, 502, 503 or 504.
	ErrUnavailable = errors.New("the registry is unavailable")
	// ErrTooLarge matches an answer, or a schema's references, past a limit in [Options].
	ErrTooLarge = errors.New("past the client's limit")
)

var passingStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// Error is a registry's refusal.
type Error struct {
	// Status is the HTTP status.
	Status int `json:"-"`
	// Code is 0 if the answer had none, as when it came from a proxy.
	Code    Code   `json:"error_code"`
	Message string `json:"message"`
	// Findings and SuggestedSchema come with Stempel's [ErrIncompatible].
	Findings        []schema.Finding `json:"findings,omitempty"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`

	retryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Code == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s (error %d)", e.Message, int(e.Code))
}

// Is matches a [Code], and [ErrUnavailable].
func (e *Error) Is(target error) bool {
	if code, ok := target.(Code); ok {
		// Older registries refuse an incompatible schema with the bare status as its code.
		return code == e.Code || int(code) == e.Status || code == ErrIncompatible && e.Code == http.StatusConflict
	}
	return target == ErrUnavailable && slices.Contains(passingStatuses, e.Status)
}

func refusalOf(response *http.Response, body []byte) *Error {
	refusal := &Error{}
	if json.Unmarshal(body, refusal, asStored) != nil || refusal.Message == "" {
		refusal.Message = fmt.Sprintf("%s answers %d %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
		if location, err := response.Location(); err == nil {
			refusal.Message += fmt.Sprintf(", a redirect to %s://%s that is not followed: give the registry's own URL", location.Scheme, location.Host)
		} else if text := strings.TrimSpace(string(body)); text != "" {
			refusal.Message += fmt.Sprintf(": %.200q", text)
		}
	}
	refusal.Status, refusal.retryAfter = response.StatusCode, retryAfter(response.Header)
	return refusal
}
