package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	subjectsPerPage = 50
	// searchTime is how long a request goes on past pages without a hit. A search that
	// is not done by then says so, and the page's script or a link carries it on.
	searchTime = 20 * time.Millisecond
	// mostContextsOffered keeps the filter small; any other is reached by its address, or by typing its name.
	mostContextsOffered = 200
)

// subjectFilter is the search form, as the address has it.
type subjectFilter struct {
	Text, Context, Format, Deleted string
}

// url takes where a page starts, and how far a search has come in it without a hit.
func (f subjectFilter) url(after, resume string) templ.SafeURL {
	return pageURL("", "q", f.Text, "context", f.Context, "format", f.Format, "deleted", f.Deleted, "after", after, "resume", resume)
}

var visibilities = map[string]registry.Visibility{"": registry.LiveOnly, "include": registry.WithDeleted, "only": registry.DeletedOnly}

func (f subjectFilter) query(after string) (registry.Query, error) {
	query := registry.Query{Text: f.Text, Context: f.Context, Format: schema.Format(f.Format), Limit: subjectsPerPage, After: after}
	if _, ok := formatTitles[query.Format]; !ok && f.Format != "" {
		return query, badRequest("The format in the address must be AVRO, PROTOBUF or JSON, not %.40q.", f.Format)
	}
	var ok bool
	if query.Visibility, ok = visibilities[f.Deleted]; !ok {
		return query, badRequest("In the address, deleted must be include or only, not %.40q.", f.Deleted)
	}
	return query, nil
}

type subjectList struct {
	subjectFilter
	Contexts []string
	Hits     []registry.Hit
	// First and Next are empty on the first and on the last page.
	First, Next templ.SafeURL
	// IsEmpty means that the caller sees no subject at all, whatever the filter.
	IsEmpty bool
	Origin  string
}

// isUnfinished is true if time, not room, ended the page.
func (l subjectList) isUnfinished() bool { return l.Next != "" && len(l.Hits) < subjectsPerPage }

func (l subjectList) summary() string {
	switch count := counted(len(l.Hits), "subject"); {
	case l.isUnfinished() && len(l.Hits) == 0:
		return "No match so far; the search is not finished."
	case l.isUnfinished():
		return count + " so far; the search is not finished."
	case l.Next != "":
		return count + " on this page; more may follow."
	case l.First != "" && len(l.Hits) == 0:
		return "No more subjects."
	case l.First != "":
		return count + " on this last page."
	case len(l.Hits) == 0:
		return "No subject matches."
	default:
		return count + "."
	}
}

func (c *call) listSubjects() error {
	list := subjectList{Origin: c.origin(), subjectFilter: subjectFilter{
		Text: strings.TrimSpace(c.query("q")), Context: c.query("context"), Format: strings.ToUpper(c.query("format")), Deleted: c.query("deleted"),
	}}
	after := c.query("after")
	query, err := list.query(cmp.Or(c.query("resume"), after))
	if err != nil {
		return err
	}
	page, err := c.findSubjects(query)
	if err != nil {
		return err
	}
	list.Hits = page.Items
	if after != "" {
		list.First = list.url("", "")
	}
	switch {
	case page.Next != "" && len(page.Items) > 0:
		list.Next = list.url(page.Next, "")
	case page.Next != "":
		list.Next = list.url(after, page.Next)
	case len(page.Items) == 0:
		// Without its store, a node cannot say that there is nothing.
		if _, err := registry.Listed(c.View(), slices.Values(page.Items)); err != nil {
			return err
		}
		list.IsEmpty = !c.seesAnySubject()
	}
	if c.wantsFragment() {
		return c.fragment(subjectResults(list))
	}
	list.Contexts = c.contextsToOffer(list.Context)
	return c.render(frame{Title: cmp.Or(list.Text, "Subjects"), Section: sectionSubjects}, subjectsPage(list))
}

func (c *call) findSubjects(query registry.Query) (registry.Page[registry.Hit], error) {
	for began := time.Now(); ; {
		page, err := c.Registry.FindSubjects(c.ctx(), c.View().Snapshot, query)
		if err != nil || len(page.Items) > 0 || page.Next == "" || time.Since(began) > searchTime {
			return page, err
		}
		query.After = page.Next
	}
}

func (c *call) seesAnySubject() bool {
	for range c.View().Subjects(registry.EveryContext, registry.WithDeleted) {
		return true
	}
	return false
}

func (c *call) contextsToOffer(chosen string) []string {
	var offered []string
	for name := range c.View().Contexts() {
		if offered = append(offered, name); len(offered) == mostContextsOffered {
			break
		}
	}
	if chosen != "" && !slices.Contains(offered, chosen) {
		offered = append(offered, chosen)
	}
	return offered
}

func contextTitle(name string) string {
	if name == registry.DefaultContext {
		return "Default"
	}
	return name
}
