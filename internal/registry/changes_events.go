package registry

import (
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

// Event is the newest change to one thing; the log forgets earlier ones.
type Event struct {
	Type client.EventType
	// Revision is 0 in a listing of the present state.
	Revision int64
	// Subject is what the event is about, which may be a context.
	Subject Name
	// Number is set for all events of a version, and Version unless it is purged.
	Number  int
	Version *Version
	Config  *Config
	Mode    Mode
}

// eventOf reports false for the registry's internal records.
func eventOf(c change) (Event, bool) {
	switch c := c.(type) {
	case setVersion:
		event := Event{Type: client.VersionRegistered, Subject: c.subject, Number: c.number, Version: c.version}
		switch v := c.version; {
		case v == nil:
			event.Type = client.VersionPurged
		case v.Deleted:
			event.Type = client.VersionDeleted
		case v.Updated != v.Created:
			event.Type = client.VersionUndeleted
		}
		return event, true
	case setConfig:
		if c.config == nil {
			return Event{Type: client.ConfigRemoved, Subject: c.scope}, true
		}
		return Event{Type: client.ConfigSet, Subject: c.scope, Config: c.config}, true
	case scopedMode:
		if c.mode == "" {
			return Event{Type: client.ModeRemoved, Subject: c.scope}, true
		}
		return Event{Type: client.ModeSet, Subject: c.scope, Mode: c.mode}, true
	case setContext:
		if !c.listed {
			return Event{Type: client.ContextRemoved, Subject: Name{Context: c.name}}, true
		}
		return Event{Type: client.ContextCreated, Subject: Name{Context: c.name}}, true
	}
	return Event{}, false
}

// eventAt decodes an entry that the snapshot holds, if it is of a kind that the feed shows.
func (s *Snapshot) eventAt(entry store.Entry) (Event, bool, error) {
	switch entry.Key[:min(1, len(entry.Key))] {
	case versionRecord, configRecord, modeRecord, contextRecord:
	default:
		return Event{}, false, nil
	}
	decoded, err := decodeChange(s.whole(), entry.Change)
	if err != nil {
		return Event{}, false, fmt.Errorf("record %q: %w", entry.Key, err)
	}
	event, shown := eventOf(decoded)
	event.Revision = entry.Revision
	if event.Config != nil {
		event.Config = new(s.caller.shownConfig(event.Subject, *event.Config))
	}
	if event.Number != 0 {
		return event, shown && s.caller.sees(event.Subject), nil
	}
	return event, shown && s.caller.seesScope(event.Subject), nil
}
