package native

import (
	"cmp"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	usualAuditEntries = 100
	mostAuditEntries  = 1000
)

type auditBody struct {
	Entries []auditEntryBody `json:"entries"`
	Next    int64            `json:"next,omitzero"`
}

type auditEntryBody struct {
	Number  int64              `json:"number"`
	Time    time.Time          `json:"time"`
	Actor   string             `json:"actor,omitzero"`
	API     string             `json:"api,omitzero"`
	Action  registry.EventType `json:"action"`
	Forced  bool               `json:"forced,omitzero"`
	Subject string             `json:"subject,omitzero"`
	Version int                `json:"version,omitzero"`
	ID      *int               `json:"id,omitzero"`
	Old     jsontext.Value     `json:"old,omitzero"`
	New     jsontext.Value     `json:"new,omitzero"`
}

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
	page, err := c.Registry.Audit(c.Request.Context(), query)
	if err != nil {
		return err
	}
	body := auditBody{Entries: make([]auditEntryBody, len(page.Entries)), Next: page.Next}
	for i, e := range page.Entries {
		body.Entries[i] = auditEntryBody{e.Number, time.UnixMilli(e.Time).UTC(), e.Author, e.API, e.Action, e.Forced, e.Subject, e.Version, e.ID, orNil(e.Old), orNil(e.New)}
	}
	c.Writer.Header().Set("Cache-Control", "no-store")
	return reply(c, body)
}
