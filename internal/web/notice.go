package web

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
)

// A notice travels in a cookie, since one in the address could be written by whoever sends a link.
const noticeCookie = "stempel-notice"

// redirect ends a POST. The page that it leads to shows the notice, unless that is empty.
func (c *call) redirect(to templ.SafeURL, notice string) error {
	if notice != "" {
		const lifeInSeconds = 60
		// Escaped, 320 characters of any kind fit a cookie.
		c.setNotice(url.QueryEscape(fmt.Sprintf("%.320s", notice)), lifeInSeconds)
	}
	// http.Redirect would clean the path, which a subject's name may not survive.
	c.Writer.Header().Set("Location", string(to))
	c.Writer.WriteHeader(http.StatusSeeOther)
	return nil
}

func (c *call) takeNotice() string {
	cookie, err := c.Request.Cookie(noticeCookie)
	if err != nil {
		return ""
	}
	c.setNotice("", -1)
	// One that does not read is empty.
	notice, _ := url.QueryUnescape(cookie.Value)
	return notice
}

func (c *call) setNotice(value string, maxAge int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: noticeCookie, Value: value, Path: root, MaxAge: maxAge, HttpOnly: true, Secure: c.isSecure(), SameSite: http.SameSiteLaxMode,
	})
}
