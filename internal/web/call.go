package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// call is one request for a page. Its View is narrowed to the caller.
type call struct {
	*Site
	exchange.Call
	// subject is the one in the route's path.
	subject registry.Name
	// form is the body of a POST.
	form url.Values
	// isAdmitted is unset on an open route for someone whom the door turned away.
	isAdmitted bool
	// inSession is unset for a caller that a header or a certificate names, who cannot sign out.
	inSession bool
}

// enter finds the caller. A post from another site is refused on an open route too.
func (c *call) enter(isOpen bool) error {
	ctx, inSession, err := c.Door.AdmitPage(c.Request)
	c.Adopt(ctx)
	// The door signs in and out by the request.
	c.Request = c.Request.WithContext(c.Context())
	c.isAdmitted, c.inSession = err == nil, inSession
	if denial, ok := errors.AsType[*auth.Denial](err); ok && isOpen && denial.Reason != auth.Foreign {
		return nil
	}
	return err
}

func (c *call) readForm() error {
	// Strangers must not take the room that callers' bodies share.
	const largestSignIn = 32 << 10
	if size := c.Request.ContentLength; !c.isAdmitted && (size < 0 || size > largestSignIn) {
		return badRequest("A sign-in must state its length, of at most %d bytes.", largestSignIn)
	}
	body := exchange.BorrowBuffer()
	defer exchange.ReturnBuffer(body)
	err := c.ReadBody(body)
	if err != nil {
		return err
	}
	if c.form, err = url.ParseQuery(body.String()); err != nil {
		return badRequest("The form could not be read: %v.", err)
	}
	return nil
}

func (c *call) query(name string) string { return c.Request.URL.Query().Get(name) }

// queryNumber reads a parameter such as a version, which counts from 1.
func (c *call) queryNumber(name string, absent int) (int, error) {
	text := c.query(name)
	if text == "" {
		return absent, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, badRequest("The %s in the address must be a number from 1 up, not %.40q.", name, text)
	}
	return number, nil
}

// field returns a posted value, without the CR that browsers put before each newline.
func (c *call) field(name string) string { return strings.ReplaceAll(c.form.Get(name), "\r\n", "\n") }

// origin is the registry's address as the browser has it, for snippets to copy.
func (c *call) origin() string {
	if c.isSecure() {
		return "https://" + c.Request.Host
	}
	return "http://" + c.Request.Host
}

func (c *call) isSecure() bool { return auth.UnderTLS(c.Request) }

// wantsFragment is true for a live form, whose script replaces one part of the page.
func (c *call) wantsFragment() bool { return c.Request.Header.Get("Stempel-Fragment") != "" }

// render sends a whole page.
func (c *call) render(f frame, body templ.Component) error {
	return c.renderStatus(http.StatusOK, f, body)
}

func (c *call) renderStatus(status int, f frame, body templ.Component) error {
	return c.send(status, layout(f, c.surroundings(), body))
}

// fragment sends a part of a page.
func (c *call) fragment(part templ.Component) error { return c.send(http.StatusOK, part) }

var htmlType = []string{"text/html; charset=utf-8"}

// send sends nothing if it fails.
func (c *call) send(status int, content templ.Component) error {
	buffer := exchange.BorrowBuffer()
	defer exchange.ReturnBuffer(buffer)
	if err := content.Render(c.Context(), buffer); err != nil {
		return err
	}
	c.Send(status, htmlType, buffer.Bytes())
	return nil
}

func badRequest(format string, args ...any) error {
	return &exchange.Error{Status: http.StatusBadRequest, Message: fmt.Sprintf(format, args...)}
}
