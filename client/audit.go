package client

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// The actions that the audit log has beside the feed's types of event.
const (
	VersionRefused   EventType = "version.refused"
	VersionLabelled  EventType = "version.labelled"
	SubjectDescribed EventType = "subject.described"
	ContextDescribed EventType = "context.described"
	KeyCreated       EventType = "key.created"
	KeyRevoked       EventType = "key.revoked"
	BackupRestored   EventType = "backup.restored"
	MigrationSet     EventType = "migration.set"
)

// AuditEntry is one thing that a write changed.
type AuditEntry struct {
	// Number counts the entries from 1, without gaps.
	Number int64     `json:"number"`
	Time   time.Time `json:"time"`
	// Actor is empty for a write to an open registry.
	Actor string `json:"actor,omitzero"`
	// API is "confluent", "glue", "azure" or "stempel".
	API    string    `json:"api,omitzero"`
	Action EventType `json:"action"`
	// Forced is set if the request used force.
	Forced bool `json:"forced,omitzero"`
	// Subject is a qualified name, or a context as ":.context:".
	Subject string `json:"subject,omitzero"`
	Version int    `json:"version,omitzero"`
	ID      *int   `json:"id,omitzero"`
	// Old and New hold what the action is about, such as a [Config], a [Mode] or a [Key].
	Old jsontext.Value `json:"old,omitzero"`
	New jsontext.Value `json:"new,omitzero"`
}

// AuditRequest asks for one page of the audit log.
type AuditRequest struct {
	// Subject and Actor, if set, must match exactly.
	Subject, Actor string
	// Before is the Next of an earlier page, or 0 for the newest entries.
	Before int64
	// Limit bounds the entries, up to 1,000. With 0 the registry chooses.
	Limit int
}

// AuditPage holds entries, newest first.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	// Next is 0 on the last page. Any other page may be short, or empty.
	Next int64 `json:"next,omitzero"`
}

// Audit needs Stempel and the role admin.
func (c *Client) Audit(ctx context.Context, r AuditRequest) (AuditPage, error) {
	values := query(nil, texts{"subject": r.Subject, "actor": r.Actor})
	if r.Before != 0 {
		values.Set("before", strconv.FormatInt(r.Before, 10))
	}
	if r.Limit != 0 {
		values.Set("limit", strconv.Itoa(r.Limit))
	}
	return fetch[AuditPage](ctx, c, get(values, "stempel", "v1", "audit"))
}
