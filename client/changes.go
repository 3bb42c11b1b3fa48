package client

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/stempel-registry/stempel/schema"
)

// After either of these, drop what you hold and read again since "0".
const (
	// ErrFeedBehind means that the changes since a position are no longer kept.
	ErrFeedBehind Code = 41001
	// ErrFeedDiverged means that a position is not in the registry's history, as
	// when its store was put back to an older state.
	ErrFeedDiverged Code = 41002
)

// EventType says what became of a version, a config, a mode or a context.
type EventType string

// The types of event. Skip any that you do not know.
const (
	VersionRegistered EventType = "version.registered"
	VersionDeleted    EventType = "version.deleted"
	VersionUndeleted  EventType = "version.undeleted"
	VersionPurged     EventType = "version.purged"
	ConfigSet         EventType = "config.set"
	ConfigRemoved     EventType = "config.removed"
	ModeSet           EventType = "mode.set"
	ModeRemoved       EventType = "mode.removed"
	ContextCreated    EventType = "context.created"
	ContextRemoved    EventType = "context.removed"
)

// Event is the newest change to one thing; the registry forgets earlier ones.
type Event struct {
	// Revision is 0 in a listing of the present state.
	Revision int64     `json:"revision,omitzero"`
	Type     EventType `json:"type"`
	// Subject is a qualified name, or a context as ":.context:".
	Subject string `json:"subject"`
	Version int    `json:"version,omitzero"`
	// ID, UUID and Format come with a version, unless it is purged.
	ID     *int          `json:"id,omitzero"`
	UUID   string        `json:"uuid,omitzero"`
	Format schema.Format `json:"schemaType,omitzero"`
	Config *Config       `json:"config,omitzero"`
	Mode   Mode          `json:"mode,omitzero"`
}

// ChangesRequest asks for one page of the change feed.
type ChangesRequest struct {
	// Since is the Next of an earlier page, a revision, or "now". With "0", or if
	// empty, the present state is listed first.
	Since string
	// Limit bounds the events. With 0 the registry chooses.
	Limit int
	// Wait is how long to wait for an event if there is none. It is cut to a
	// minute, and to half of the client's timeout.
	Wait time.Duration
}

// Changes is a page of the change feed.
type Changes struct {
	Events []Event `json:"events"`
	// Next is the Since of the next request, to any node.
	Next string `json:"next"`
	// More is set if the reader has not caught up. Events may be empty even so.
	More bool `json:"more"`
}

// Changes needs Stempel. It covers all contexts, whatever the client's URL.
func (c *Client) Changes(ctx context.Context, r ChangesRequest) (Changes, error) {
	values := query(nil, texts{"since": r.Since})
	if r.Limit != 0 {
		values.Set("limit", strconv.Itoa(r.Limit))
	}
	if wait := min(r.Wait, time.Minute, c.options.Timeout/2); wait > 0 {
		values.Set("wait", strconv.FormatFloat(wait.Seconds(), 'f', -1, 64))
	}
	page, err := fetch[Changes](ctx, c, get(values, "stempel", "v1", "changes"))
	if err == nil && page.Next == "" {
		return Changes{}, errors.New("the registry's answer is not a page of changes")
	}
	return page, err
}
