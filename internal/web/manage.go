package web

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
)

// The pages and form targets that belong to the Manage tab.
const (
	belowDelete   tab = "delete"
	belowUndelete tab = "undelete"
)

// mostListed bounds the versions, or the ids, in one list.
const mostListed = 100

type management struct {
	// Subject is the one in the address, and Holder the one that it may be an alias for.
	Subject, Holder         registry.Name
	Settings                scopeSettings
	Versions                []*registry.Version
	Newest, Older           templ.SafeURL
	AnyDeleted, AllDeleted  bool
	MayDelete, MayReadAudit bool
}

func (c *call) showManage() error {
	versions, err := c.View().Versions(c.subject, registry.WithDeleted)
	if err != nil {
		return err
	}
	to, err := c.placeAsked(versions, "to", len(versions)-1)
	if err != nil {
		return err
	}
	holder, from := versions[0].Subject, max(0, to+1-mostListed)
	page := management{
		Subject: c.subject, Holder: holder, Versions: versions[from : to+1], Settings: c.settingsOf(c.View(), holder, subjectURL(holder, tabManage)),
		MayDelete:    c.Registry.Obstacle(c.Context(), registry.Deleting, c.subject) == nil,
		MayReadAudit: c.Registry.May(c.Context(), registry.Administering, holder),
	}
	page.AnyDeleted = slices.ContainsFunc(versions, func(v *registry.Version) bool { return v.Deleted })
	page.AllDeleted = versions[versionList(versions).latestPlace()].Deleted
	if to < len(versions)-1 {
		page.Newest = subjectURL(c.subject, tabManage)
	}
	if from > 0 {
		page.Older = subjectURL(c.subject, tabManage, "to", strconv.Itoa(versions[from-1].Number))
	}
	return c.render(c.subjectFrame(tabManage), managePage(page))
}

func firstListed[Item any](items []Item) []Item { return items[:min(len(items), mostListed)] }

func (c *call) saveSubjectSetting() error {
	return c.saveSetting(c.subject, subjectURL(c.subject, tabManage))
}
