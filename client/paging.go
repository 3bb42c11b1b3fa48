package client

import (
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

// paged yields each row of a list once. A registry cuts a list at a length of
// its own choosing and does not say so, and some ignore the offset; so the list
// ends only at a page with nothing new, or at one that Stempel marks as the last.
// A pageSize of 0 leaves the size to the registry.
func paged[Row any, Key comparable](ctx context.Context, c *Client, request call, pageSize int, keyOf func(Row) Key) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		seen, offset, limit := map[Key]bool{}, 0, pageSize
		for {
			page, isLast := request, false
			page.answered = func(header http.Header) { isLast = header.Get("Stempel-Last-Page") == "true" }
			page.query = url.Values{}
			maps.Copy(page.query, request.query)
			if offset > 0 {
				page.query.Set("offset", strconv.Itoa(offset))
			}
			if limit > 0 {
				page.query.Set("limit", strconv.Itoa(limit))
			}
			rows, err := fetch[[]Row](ctx, c, page)
			if errors.Is(err, ErrTooLarge) && limit > 1 {
				limit = max(1, limit/10)
				continue
			}
			if err != nil {
				var none Row
				yield(none, err)
				return
			}
			before := len(seen)
			for _, row := range rows {
				key := keyOf(row)
				if seen[key] {
					continue
				}
				if !isLast {
					seen[key] = true
				}
				if !yield(row, nil) {
					return
				}
			}
			if isLast || len(seen) == before {
				return
			}
			offset += len(rows)
		}
	}
}

// list gathers a whole list of small rows.
func list[Row comparable](ctx context.Context, c *Client, request call) ([]Row, error) {
	rows := []Row{}
	for row, err := range paged(ctx, c, request, 0, func(row Row) Row { return row }) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
