package azure

import (
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
)

// describe sets the headers that name a version.
func (c *call) describe(v *registry.Version) {
	id, number, group := hex.EncodeToString(v.UUID[:]), strconv.Itoa(v.Number), registry.NameOfContext(v.Subject.Context)
	base := c.baseURL()
	versions := versionsURL(base, group, v.Subject.Subject)
	values := []string{
		id, headerText(group), headerText(v.Subject.Subject), number,
		versions + "/" + number + "?api-version=" + c.apiVersion,
		base + "/$schemas/" + id + "?api-version=" + c.apiVersion,
		versions + "?api-version=" + c.apiVersion,
	}
	header := c.Writer.Header()
	for i, name := range [...]string{
		"Schema-Id", "Schema-Group-Name", "Schema-Name", "Schema-Version", "Location", "Schema-Id-Location", "Schema-Versions-Location",
	} {
		header[name] = values[i : i+1 : i+1]
	}
}

// baseURL is the API's root, as the client reached it.
func (c *call) baseURL() string {
	scheme, host := "http://", c.Request.Host
	if c.Request.TLS != nil || c.Header("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	if host == "" || strings.ContainsFunc(host, isForeignToHosts) {
		host = c.Context().Value(http.LocalAddrContextKey).(net.Addr).String()
	}
	return scheme + host + "/" + root
}

func versionsURL(base, group, name string) string {
	return base + "/" + pathSegment(group) + "/schemas/" + pathSegment(name) + "/versions"
}

func isForeignToHosts(r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z'
	return !isAlphanumeric && !strings.ContainsRune(".:-_[]", r)
}

func pathSegment(name string) string {
	if name == "." || name == ".." {
		// Unescaped, they would be steps in the path.
		return strings.Repeat("%2E", len(name))
	}
	return url.PathEscape(name)
}

// headerText percent-encodes what a header cannot carry: all but printable ASCII,
// and a space at either end. SDKs do not decode it, so the rest stays as it is.
func headerText(name string) string {
	var text []byte
	copied := 0
	for i := range len(name) {
		if b := name[i]; b < ' ' || b > '~' || b == ' ' && (i == 0 || i == len(name)-1) {
			text = fmt.Appendf(append(text, name[copied:i]...), "%%%02X", b)
			copied = i + 1
		}
	}
	return string(text) + name[copied:]
}
