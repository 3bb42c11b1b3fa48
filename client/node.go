package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// node is one URL of the registry. Its credentials are kept apart, so that no
// request's URL, and so no error, holds them.
type node struct {
	base string
	user *url.Userinfo
}

func parseNode(address string) (node, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err == nil && parsed.Scheme != "http" && parsed.Scheme != "https":
		return node{}, errors.New("must start with http:// or https://")
	case err != nil || parsed.Hostname() == "" || strings.ContainsAny(address, "?#") || strings.Contains(parsed.Path, "@"):
		return node{}, errors.New("is not of the form http[s]://[USER:PASSWORD@]HOST[:PORT][/PATH], with any of / ? # % , in a password percent-encoded")
	}
	user := parsed.User
	parsed.User = nil
	return node{strings.TrimRight(parsed.String(), "/"), user}, nil
}

func (c *Client) authorize(ctx context.Context, request *http.Request, to node) error {
	switch options := &c.options; {
	case options.TokenSource != nil:
		token, err := options.TokenSource(ctx)
		if err != nil {
			return fmt.Errorf("getting a token: %w", err)
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	case options.Token != "":
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(options.Token))
	case options.Username != "" || options.Password != "":
		request.SetBasicAuth(options.Username, options.Password)
	case to.user != nil:
		password, _ := to.user.Password()
		request.SetBasicAuth(to.user.Username(), password)
	}
	return nil
}

// checkRedirect stops at another host, port or scheme, which must see neither
// credentials nor schemas, and at a change of method, after which the answer
// to a GET would pass for that to a write.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 5
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.URL.User != nil ||
		next.Method != first.Method || len(earlier) > mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}
