package native

import (
	"cmp"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	usualAuditEntries = 100
	mostAuditEntries  = 1000
)

// orNil lets an empty value be left out: it is not JSON.
func orNil(value jsontext.Value) jsontext.Value {
	if len(value) == 0 {
		return nil
	}
	return value
}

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
	body := client.AuditPage{Entries: make([]client.AuditEntry, len(page.Entries)), Next: page.Next}
	for i, e := range page.Entries {
		body.Entries[i] = client.AuditEntry{
			Number: e.Number, Time: time.UnixMilli(e.Time).UTC(), Actor: e.Author, API: e.API, Action: client.EventType(e.Action), Forced: e.Forced,
			Subject: e.Subject, Version: e.Version, ID: e.ID, Old: orNil(e.Old), New: orNil(e.New),
		}
	}
	c.Writer.Header().Set("Cache-Control", "no-store")
	return replyWithMany(c, body)
}
