package web

import (
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
)

const auditEntriesPerPage = 50

type auditLog struct {
	registry.AuditQuery
	registry.AuditPage
}

// from is the page of the entries below a number, or for 0 of the newest.
func (l auditLog) from(before int64) templ.SafeURL {
	pairs := []string{"subject", l.Subject, "actor", l.Author}
	if before != 0 {
		pairs = append(pairs, "before", strconv.FormatInt(before, 10))
	}
	return pageURL("audit", pairs...)
}

func (l auditLog) newest() templ.SafeURL {
	if l.Before == 0 {
		return ""
	}
	return l.from(0)
}

func (l auditLog) older() templ.SafeURL {
	if l.Next == 0 {
		return ""
	}
	return l.from(l.Next)
}

func (c *call) showAudit() error {
	before, err := c.queryNumber("before", 0)
	if err != nil {
		return err
	}
	log := auditLog{AuditQuery: registry.AuditQuery{Before: int64(before), Limit: auditEntriesPerPage, Author: c.query("actor")}}
	if subject := c.query("subject"); subject != "" {
		log.Subject = registry.ParseName(subject).Label()
	}
	if log.AuditPage, err = c.Registry.Audit(c.Context(), log.AuditQuery); err != nil {
		return err
	}
	return c.render(frame{Title: "Audit", Section: sectionAudit}, auditPage(log))
}

func actionTone(action client.EventType) tone {
	switch action {
	case client.VersionRegistered, client.VersionUndeleted:
		return toneGood
	case client.VersionDeleted, client.VersionPurged, client.VersionRefused, client.KeyRevoked, client.ContextRemoved:
		return toneBad
	}
	return toneInfo
}

// auditedValue spaces JSON out, so that a line can break between its members.
func auditedValue(value jsontext.Value) string {
	spaced := value.Clone()
	// A value that does not read stays as it is.
	_ = spaced.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowInvalidUTF8(true))
	return strings.ToValidUTF8(string(spaced), "\uFFFD")
}

// isLongChange is true of a change that would push the other entries off the screen.
func isLongChange(entry registry.AuditEntry) bool { return len(entry.Old)+len(entry.New) > 300 }
