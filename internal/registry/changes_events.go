package registry

import (
	"fmt"

	"github.com/stempel-registry/stempel/internal/store"
)

// EventType says what became of a version, a config, a mode or a context.
type EventType string

// The types of event.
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

// Event is the newest change to one thing; the log forgets earlier ones.
type Event struct {
	Type EventType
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
		event := Event{Type: VersionRegistered, Subject: c.subject, Number: c.number, Version: c.version}
		switch v := c.version; {
		case v == nil:
			event.Type = VersionPurged
		case v.Deleted:
			event.Type = VersionDeleted
		case v.Updated != v.Created:
			event.Type = VersionUndeleted
		}
		return event, true
	case setConfig:
		if c.config == nil {
			return Event{Type: ConfigRemoved, Subject: c.scope}, true
		}
		return Event{Type: ConfigSet, Subject: c.scope, Config: c.config}, true
	case scopedMode:
		if c.mode == "" {
			return Event{Type: ModeRemoved, Subject: c.scope}, true
		}
		return Event{Type: ModeSet, Subject: c.scope, Mode: c.mode}, true
	case setContext:
		if !c.listed {
			return Event{Type: ContextRemoved, Subject: Name{Context: c.name}}, true
		}
		return Event{Type: ContextCreated, Subject: Name{Context: c.name}}, true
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
