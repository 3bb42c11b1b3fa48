package native

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	usualEvents = 1000
	mostEvents  = 10_000
	longestWait = time.Minute
)

type changesBody struct {
	Events []eventBody `json:"events"`
	Next   string      `json:"next"`
	More   bool        `json:"more"`
}

type eventBody struct {
	Revision   int64            `json:"revision,omitzero"`
	Type       client.EventType `json:"type"`
	Subject    string           `json:"subject"`
	Version    int              `json:"version,omitzero"`
	ID         *int             `json:"id,omitzero"`
	UUID       uuid.UUID        `json:"uuid,omitzero"`
	SchemaType schema.Format    `json:"schemaType,omitzero"`
	Config     *registry.Config `json:"config,omitzero"`
	Mode       registry.Mode    `json:"mode,omitzero"`
}

func (c *call) changes() error {
	limit, limitErr := c.number("limit", usualEvents, 1, mostEvents)
	wait, waitErr := c.wait()
	if err := cmp.Or(limitErr, waitErr); err != nil {
		return err
	}
	since, err := c.since()
	if err != nil {
		return err
	}
	patience, giveUp := context.WithTimeout(c.serving, wait)
	defer giveUp()
	defer context.AfterFunc(c.Context(), giveUp)()
	feed, err := c.Registry.Changes(c.Context(), patience, since, int(limit))
	if err != nil {
		return err
	}
	body := changesBody{Events: make([]eventBody, len(feed.Events)), Next: formatPosition(feed.Next), More: feed.More}
	for i, event := range feed.Events {
		body.Events[i] = bodyOf(event)
	}
	c.Writer.Header().Set("Cache-Control", "no-store")
	return replyWithMany(c, body)
}

func bodyOf(event registry.Event) eventBody {
	body := eventBody{
		Revision: event.Revision, Type: event.Type, Version: event.Number, Config: event.Config, Mode: event.Mode,
		Subject: event.Subject.Label(),
	}
	if v := event.Version; v != nil {
		body.ID, body.UUID, body.SchemaType = &v.Schema.ID, v.UUID, v.Schema.Format
	}
	return body
}

func (c *call) wait() (time.Duration, error) {
	seconds, err := strconv.ParseFloat(cmp.Or(c.query.Get("wait"), "0"), 64)
	if err == nil && seconds >= 0 && seconds <= longestWait.Seconds() {
		return time.Duration(seconds * float64(time.Second)), nil
	}
	return 0, httpError(http.StatusBadRequest, fmt.Sprintf("wait must be a number of seconds from 0 to %.0f.", longestWait.Seconds()))
}

func (c *call) since() (registry.Position, error) {
	switch text := c.query.Get("since"); {
	case !c.query.Has("since"):
		return registry.Position{}, nil
	case strings.EqualFold(text, "now"):
		s, err := c.Registry.Fresh(c.Context())
		if err != nil {
			return registry.Position{}, err
		}
		return s.Position(), nil
	default:
		return parsePosition(text)
	}
}

// formatPosition gives REVISION.SEEN.TOKEN.MARK, with no mark after a listing.
func formatPosition(p registry.Position) string {
	text := fmt.Sprintf("%d.%d.%x.%s", p.Revision, p.SeenRevision, uint64(p.SeenToken), base64.RawURLEncoding.EncodeToString([]byte(p.Mark)))
	return strings.TrimSuffix(text, ".")
}

var errPosition = httpError(http.StatusBadRequest, `since must be a revision, "now", or the "next" of an earlier page.`)

// parsePosition also takes a bare revision.
func parsePosition(text string) (registry.Position, error) {
	parts := [4]string{1: "0", 2: "0"}
	if given := copy(parts[:], strings.SplitN(text, ".", len(parts))); given == 2 {
		return registry.Position{}, errPosition
	}
	revision, revisionErr := strconv.ParseUint(parts[0], 10, 63)
	seen, seenErr := strconv.ParseUint(parts[1], 10, 63)
	token, tokenErr := strconv.ParseUint(parts[2], 16, 64)
	mark, markErr := base64.RawURLEncoding.DecodeString(parts[3])
	if cmp.Or(revisionErr, seenErr, tokenErr, markErr) != nil {
		return registry.Position{}, errPosition
	}
	return registry.Position{Revision: int64(revision), SeenRevision: int64(seen), SeenToken: int64(token), Mark: string(mark)}, nil
}
