package web

import (
	"github.com/stempel-registry/stempel/internal/registry"
)

// frame is what a page tells the layout.
type frame struct {
	// Title names the page in the browser. A page writes its own h1, unless it has a Subject.
	Title   string
	Section section
	// Subject, if set, puts its name and tabs above the page.
	Subject registry.Name
	Tab     tab
	// Scripts are files in static/.
	Scripts []string
}

// section is an entry of the main navigation.
type section string

const (
	sectionSubjects section = "Subjects"
	sectionDecode   section = "Decode"
	sectionSettings section = "Settings"
	sectionAudit    section = "Audit"
	sectionKeys     section = "Keys"
)

// tab is the path of a page below its subject.
type tab string

const (
	tabSchema     tab = ""
	tabHistory    tab = "history"
	tabReferences tab = "references"
	tabTry        tab = "try"
	tabManage     tab = "manage"
)

var tabs = []tab{tabSchema, tabHistory, tabReferences, tabTry, tabManage}

var tabTitles = map[tab]string{tabSchema: "Schema", tabHistory: "History", tabReferences: "References", tabTry: "Try a change", tabManage: "Manage"}

// subjectFrame is the frame for a tab of the route's subject.
func (c *call) subjectFrame(current tab, scripts ...string) frame {
	return frame{Title: c.subject.String() + " · " + tabTitles[current], Section: sectionSubjects, Subject: c.subject, Tab: current, Scripts: scripts}
}

// surroundings is what the layout knows of the request.
type surroundings struct {
	Notice, Version string
	// Caller is empty on an open registry, and for a stranger.
	Caller              string
	IsAdmitted, IsAdmin bool
	InSession           bool
	// Here is the page to return to after signing in.
	Here        string
	IsStoreAway bool
}

func (c *call) surroundings() surroundings {
	caller, _ := registry.CallerOf(c.Context())
	return surroundings{
		Notice: c.takeNotice(), Version: c.options.Version, Caller: caller.Name, IsAdmitted: c.isAdmitted, InSession: c.inSession, Here: c.here(),
		IsAdmin: c.isAdmitted && c.Registry.RequireAdmin(c.Context(), "manage keys") == nil, IsStoreAway: c.Registry.StoreIsAway(),
	}
}
