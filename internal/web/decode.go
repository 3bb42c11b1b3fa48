package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	// mostShownJSON keeps a page quick. A schema's text is held to it too.
	mostShownJSON  = 256 << 10
	mostShownFault = 2000
)

// decoding is the Decode page.
type decoding struct {
	Pasted pastedMessage
	Found  decodedMessage
	// Fault is why Found has no value.
	Fault string
	// Link is empty if the message is too long for one.
	Link templ.SafeURL
}

func pastedIn(given url.Values) (pastedMessage, error) {
	value := func(name string) string { return strings.TrimSpace(given.Get(name)) }
	m := pastedMessage{
		Text: asTyped(value("message")), Notation: byteNotation(value("as")),
		ContentType: value("content-type"), Header: value("header"), Subject: value("subject"), MessageType: value("type"),
	}
	if m.Notation != "" && m.Notation != hexNotation && m.Notation != base64Notation {
		return m, badRequest("A message is written as hex or base64, not as %.40q.", m.Notation)
	}
	return m, nil
}

// isEmpty is false for no bytes with a header: a message may be just that.
func (m pastedMessage) isEmpty() bool { return m.Text+m.ContentType+m.Header == "" }

func (m pastedMessage) hasDetails() bool {
	return m.ContentType+m.Header+m.Subject+m.MessageType+string(m.Notation) != ""
}

func (m pastedMessage) link() templ.SafeURL {
	link := pageURL("decode", "message", m.Text, "as", string(m.Notation), "content-type", m.ContentType, "header", m.Header, "subject", m.Subject, "type", m.MessageType)
	if len(link) > mostLinkBytes {
		return ""
	}
	return link
}

// decode takes a post and does not redirect: a message gets into an address, and so
// into histories and proxies' logs, only when someone asks for its link.
func (c *call) decode() error {
	given := c.Request.URL.Query()
	if c.Request.Method == http.MethodPost {
		given = c.form
	}
	pasted, err := pastedIn(given)
	if err != nil {
		return err
	}
	page := decoding{Pasted: pasted}
	if !pasted.isEmpty() {
		page.Link = pasted.link()
		page.Found, err = decodeMessage(c.Context(), c.Registry, c.View(), pasted)
		if _, isRefusal := errors.AsType[*registry.Error](err); isRefusal {
			page.Fault = strings.TrimSuffix(err.Error(), ".") + "."
		} else if _, isUnreadable := errors.AsType[unreadableMessage](err); isUnreadable {
			page.Fault, _ = cutText("Not decoded: "+err.Error()+".", mostShownFault)
		} else if err != nil {
			return err
		}
	}
	if c.wantsFragment() {
		return c.fragment(decodedPanel(page, c.origin()))
	}
	return c.render(frame{Title: "Decode", Section: sectionDecode}, decodePage(page, c.origin()))
}
