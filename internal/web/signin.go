package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
)

type signInForm struct {
	Next, Fault          string
	IsNeeded, OffersOIDC bool
}

func (c *call) showSignIn() error { return c.renderSignIn(c.query("next"), nil) }

func (c *call) renderSignIn(next string, failure error) error {
	form := signInForm{Next: string(ownPage(next)), IsNeeded: c.Door.TakesSignIn(), OffersOIDC: c.Door.OffersOIDC()}
	p := c.outcomeOf(failure)
	form.Fault = p.Message
	return c.renderStatus(p.Status, frame{Title: "Sign in"}, signInPage(form))
}

// outcomeOf is for a page that shows its form again with what went wrong, if anything did.
func (c *call) outcomeOf(failure error) problem {
	if failure == nil {
		return problem{Status: http.StatusOK}
	}
	return c.explain(failure)
}

func (c *call) signIn() error {
	if err := c.Door.SignIn(c.Writer, c.Request, c.field("key")); err != nil {
		return c.renderSignIn(c.field("next"), err)
	}
	return c.redirect(ownPage(c.field("next")), "")
}

// startOIDC is a link's target: the content policy keeps a form from leading to another site.
func (c *call) startOIDC() error {
	const cookieRoom = 3000
	next := string(ownPage(c.query("next")))
	if len(url.QueryEscape(next)) > cookieRoom {
		next = root
	}
	provider, err := c.Door.StartOIDC(c.Writer, c.Request, next)
	if err != nil {
		return c.renderSignIn(next, err)
	}
	return c.redirect(templ.URL(provider), "")
}

func (c *call) finishOIDC() error {
	next, err := c.Door.FinishOIDC(c.Writer, c.Request)
	if err != nil {
		return c.renderSignIn(next, err)
	}
	return c.redirect(ownPage(next), "")
}

func (c *call) signOut() error {
	if err := c.Door.SignOut(c.Writer, c.Request); err != nil {
		return err
	}
	return c.redirect(pageURL("sign-in"), "You are signed out.")
}

// here is empty for the answer to a form, which no link can lead back to.
func (c *call) here() string {
	if c.Request.Method != http.MethodGet {
		return ""
	}
	return string(ownPage(c.Request.URL.RequestURI()))
}

// ownPage returns an address if it is one of the pages, and else the list of subjects.
func ownPage(address string) templ.SafeURL {
	parsed, err := url.ParseRequestURI(address)
	if err != nil || !strings.HasPrefix(address, root) || strings.HasPrefix(parsed.Path, root+"sign-") {
		return root
	}
	for segment := range strings.SplitSeq(parsed.EscapedPath(), "/") {
		if plain, _ := url.PathUnescape(segment); plain == "." || plain == ".." {
			return root
		}
	}
	return templ.SafeURL(parsed.RequestURI())
}
