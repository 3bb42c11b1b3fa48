package native

import (
	"cmp"
	"math"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	usualAuditEntries = 100
	mostAuditEntries  = 1000
)

func (c *call) audit() error {
	limit, limitErr := c.number("limit", usualAuditEntries, 1, mostAuditEntries)
	before, beforeErr := c.number("before", 0, 1, math.MaxInt64)
	if err := cmp.Or(limitErr, beforeErr); err != nil {
		return err
	}
	query := registry.AuditQuery{Before: before, Limit: int(limit), Author: c.query.Get("actor")}
	if subject := c.query.Get("subject"); subject != "" {
		query.Subject = confluent.ParseSubject(c.context, subject).Label()
	}
	page, err := c.Registry.Audit(c.Context(), query)
	if err != nil {
		return err
	}
	c.Writer.Header().Set("Cache-Control", "no-store")
	return replyWithMany(c, page)
}
