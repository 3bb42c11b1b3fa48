package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	subjectsPerPage = 50
	fieldsPerHit    = 3
	// mostContextsOffered keeps the filter small; any other is reached by its address, or by typing its name.
	mostContextsOffered = 200
)

// subjectFilter is the search form, as the address has it.
type subjectFilter struct {
	Text, Context, Format, Deleted string
}

func (f subjectFilter) url(pairs ...string) templ.SafeURL {
	return pageURL("", append(pairs, "q", f.Text, "context", f.Context, "format", f.Format, "deleted", f.Deleted)...)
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
	// Rest is set if time, not room, ended the answer. The page's script fills the page from there.
	Rest templ.SafeURL
	// Count takes in the hits of the answers that this one is the rest of.
	Count int
	// IsEmpty means that the caller sees no subject at all, whatever the filter.
	IsEmpty     bool
	Origin      string
	MayRegister bool
}

func (l subjectList) summary() string {
	switch count := counted(l.Count, "subject"); {
	case l.Rest != "" && l.Count == 0:
		return "No match so far; the search is not finished."
	case l.Rest != "":
		return count + " so far; the search is not finished."
	case l.Next != "":
		return count + " on this page; more may follow."
	case l.First != "" && l.Count == 0:
		return "No more subjects."
	case l.First != "":
		return count + " on this last page."
	case l.Count == 0:
		return "No subject matches."
	default:
		return count + "."
	}
}

func (c *call) listSubjects() error {
	list := subjectList{Origin: c.origin(), subjectFilter: subjectFilter{
		Text: strings.TrimSpace(c.query("q")), Context: c.query("context"), Format: strings.ToUpper(c.query("format")), Deleted: c.query("deleted"),
	}}
	list.MayRegister = c.Registry.May(c.Context(), registry.RegisteringSomewhere, registry.Name{})
	after := c.query("after")
	query, err := list.query(cmp.Or(c.query("resume"), after))
	if err != nil {
		return err
	}
	if c.wantsFragment() {
		if list.Count, err = c.queryNumber("found", 0); err != nil {
			return err
		}
		query.Limit = max(1, query.Limit-list.Count)
	}
	page, err := c.Registry.FindSubjects(c.Context(), c.View().Snapshot, query)
	if err != nil {
		return err
	}
	list.fill(after, page)
	if list.Count == 0 && page.Next == "" {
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

// fill takes an answer for the page that starts after a key.
func (l *subjectList) fill(after string, page registry.Page[registry.Hit]) {
	l.Hits = page.Items
	l.Count += len(page.Items)
	if after != "" {
		l.First = l.url()
	}
	if page.Next == "" {
		return
	}
	l.Next = l.url("after", page.Next)
	switch {
	case l.Count == 0:
		l.Rest = l.url("after", after, "resume", page.Next)
		l.Next = l.Rest
	case l.Count < subjectsPerPage:
		l.Rest = l.url("after", after, "resume", page.Next, "found", strconv.Itoa(l.Count))
	}
}

// fieldsToShow skips repeats: the branches of a JSON Schema can each declare one path.
func fieldsToShow(hit registry.Hit) []registry.FoundField {
	distinct := slices.CompactFunc(slices.Clone(hit.Fields), func(a, b registry.FoundField) bool { return a.Path == b.Path })
	return distinct[:min(len(distinct), fieldsPerHit)]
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
