package client

import (
	"context"
	"strconv"
)

// HighestID returns the highest id that was given out in the context that has
// the request's id, or 0 if the registry does not tell.
func (c *Client) HighestID(ctx context.Context, r IDRequest) (int, error) {
	type answer struct {
		MaxID int `json:"maxId"`
	}
	found, err := fetch[answer](ctx, c, get(query(flags{"fetchMaxId": true}, texts{"subject": r.Subject}), "schemas", "ids", strconv.Itoa(r.ID)))
	return found.MaxID, err
}

// Aliases lists the names that stand for the subjects with a prefix, which is as
// in [SchemasRequest]. A registry that does not tell gives none.
func (c *Client) Aliases(ctx context.Context, prefix string) ([]string, error) {
	type row struct {
		Subject string   `json:"subject"`
		Aliases []string `json:"aliases"`
	}
	const pageSize = 1000
	request := get(query(flags{"aliases": true, "latestOnly": true}, texts{"subjectPrefix": prefix}), "schemas")
	var aliases []string
	for found, err := range paged(ctx, c, request, pageSize, func(r row) string { return r.Subject }) {
		if err != nil {
			return nil, err
		}
		aliases = append(aliases, found.Aliases...)
	}
	return aliases, nil
}
