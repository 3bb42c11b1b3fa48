package glue

import (
	"encoding/base64"
	"iter"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	defaultPage         = 25
	largestPage         = 100
	largestMetadataPage = 50
)

type paging struct {
	MaxResults *int
	NextToken  string
}

// page is a checked request for part of a list. A token holds the key of the last
// item, not a count, so that changes between pages skip and repeat nothing.
type page struct {
	// list tells one list's tokens from another's.
	list  string
	after string
	size  int
}

var errToken = invalid("NextToken is not one that this list gave out.")

func (p paging) open(list string, largest int) (page, error) {
	opened := page{list: list + "\n", size: defaultPage}
	if p.MaxResults != nil {
		if opened.size = *p.MaxResults; opened.size < 1 || opened.size > largest {
			return opened, invalid("MaxResults is %d: it must be from 1 to %d.", opened.size, largest)
		}
	}
	if p.NextToken == "" {
		return opened, nil
	}
	token, err := base64.RawURLEncoding.DecodeString(p.NextToken)
	var belongs bool
	if opened.after, belongs = strings.CutPrefix(string(token), opened.list); err != nil || !belongs {
		return opened, errToken
	}
	return opened, nil
}

// fill takes a page from the items that follow p.after, and returns the token of
// the next page if there is one. shape returns an item's key and its body.
func fill[Item, Body any](c *call, p page, items iter.Seq[Item], shape func(Item) (string, Body)) (bodies []Body, next string, err error) {
	if items, err = registry.Listed(c.View(), items); err != nil {
		return nil, "", err
	}
	var last string
	for item := range items {
		if len(bodies) == p.size {
			return bodies, base64.RawURLEncoding.EncodeToString([]byte(p.list + last)), nil
		}
		var body Body
		last, body = shape(item)
		bodies = append(bodies, body)
	}
	return bodies, "", nil
}

// nameable keeps the items that Glue's clients could ask for.
func nameable[Item any](items iter.Seq[Item], name func(Item) registry.Name) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range items {
			if isNameable(name(item)) && !yield(item) {
				return
			}
		}
	}
}
