package exchange

import (
	"context"
	"fmt"
	"net/http"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Admit puts the caller in [Call.Context]. An API calls it before all else.
func (c *Call) Admit() error { return c.admit(nil) }

// AdmitSigned is [Call.Admit] for an API that also takes SigV4.
func (c *Call) AdmitSigned() error { return c.admit(c) }

func (c *Call) admit(body auth.Body) error {
	ctx, err := c.Context(), error(nil)
	// Without a door there is no caller, to whom a guarded registry gives nothing.
	if c.Door != nil {
		ctx, err = c.Door.Admit(c.Request, body)
	}
	c.Adopt(ctx)
	return err
}

// Adopt takes the context that the door returned, and names the API in it for the
// audit log. A GET writes nothing, and so needs no name.
func (c *Call) Adopt(ctx context.Context) {
	if c.ctx = ctx; c.Request.Method != http.MethodGet {
		c.ctx = registry.WithAPI(ctx, c.api)
	}
}

// Context is the request's, with its caller once that is admitted. The request's own
// has no caller, which spares a copy of the request.
func (c *Call) Context() context.Context { return c.ctx }

// WholeBody reads the body early, for its signature. [Call.ReadBody] then gives the same bytes.
func (c *Call) WholeBody() ([]byte, error) {
	if c.signedBody == nil {
		body := BorrowBuffer()
		c.share.of = c.signedBodies
		if err := c.ReadBody(body); err != nil {
			return nil, err
		}
		c.signedBody = body
	}
	return c.signedBody.Bytes(), nil
}

var challenges = []string{`Basic realm="stempel"`, `Bearer realm="stempel"`}

// explainDenial also logs it.
func (c *Call) explainDenial(denial *auth.Denial) *Error {
	c.noteDenial(string(denial.Reason), denial.Message)
	switch denial.Reason {
	case auth.Foreign:
		return &Error{http.StatusForbidden, denial.Message}
	case auth.ProviderAway:
		return &Error{http.StatusServiceUnavailable, denial.Message}
	}
	c.Writer.Header()["Www-Authenticate"] = challenges
	return &Error{http.StatusUnauthorized, denial.Message}
}

// forbidden is the reason for a known caller who went beyond its grants.
const forbidden = "forbidden"

func (c *Call) noteDenial(reason, message string) {
	if outcome, ok := c.Writer.(*Outcome); ok {
		outcome.Denial = reason
	}
	caller, _ := registry.CallerOf(c.Context())
	c.Log.Warn("denied", "request", c.ID, "reason", reason, "caller", caller.Name, "remote", c.Request.RemoteAddr,
		"method", fmt.Sprintf("%.20s", c.Request.Method), "path", fmt.Sprintf("%.300s", c.Request.URL.Path), "message", message)
}
