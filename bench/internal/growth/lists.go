package growth

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	smallPage = 100
	largePage = 1000
)

type items = []jsontext.Value

// lists wants an array of some length.
func (s *stage) lists(path string, want int) {
	s.want("the length of "+path, len(read[items](s, s.get(path))), want)
}

// listsByOffset wants as much of all the pages of one of Confluent's lists.
func (s *stage) listsByOffset(path string, want int) {
	for offset := 0; offset < want; offset += largePage {
		s.lists(fmt.Sprintf("%s?limit=%d&offset=%d", path, largePage, offset), min(largePage, want-offset))
	}
}

// page is one of any list that has tokens.
type page struct {
	Schemas, Registries, Value, Items, Events, Entries, Hits items

	NextToken, NextLink string
	Next                jsontext.Value
	More                *bool
}

func (p page) length() int {
	return len(p.Schemas) + len(p.Registries) + len(p.Value) + len(p.Items) + len(p.Events) + len(p.Entries) + len(p.Hits)
}

func (p page) next() string {
	if p.More != nil && !*p.More {
		return ""
	}
	return cmp.Or(p.NextToken, p.NextLink, strings.Trim(string(p.Next), `"`))
}

// walk counts the items of all pages. The first is asked for with no token.
func (s *stage) walk(ask func(token string) []byte) (count int) {
	for token, more := "", true; more; more = token != "" {
		p := read[page](s, ask(token))
		count, token = count+p.length(), p.next()
	}
	return count
}

// walkNative takes a path with a query, and the parameter for the token.
func (s *stage) walkNative(path, parameter string) int {
	return s.walk(func(token string) []byte {
		if token != "" {
			token = "&" + parameter + "=" + url.QueryEscape(token)
		}
		return s.get("/stempel/v1" + path + token)
	})
}

// walkGlue takes the request's other members, each with a comma behind it.
func (s *stage) walkGlue(operation, members string) int {
	return s.walk(func(token string) []byte {
		return s.glue(operation, fmt.Sprintf(`{%s"MaxResults":%d,"NextToken":%q}`, members, smallPage, token))
	})
}

func (s *stage) walkAzure(path string) int {
	return s.walk(func(link string) []byte {
		return s.get(cmp.Or(strings.TrimPrefix(link, s.process.URL), "/$schemaGroups"+path))
	})
}

func (s *stage) pageOf(answer []byte, want int) {
	s.want("the page's length", read[page](s, answer).length(), want)
}
