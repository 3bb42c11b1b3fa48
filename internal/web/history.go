package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/web/fields"
	"github.com/stempel-registry/stempel/internal/web/source"
	"github.com/stempel-registry/stempel/schema"
)

// historyWindow is how many versions the list and the picture show at once.
const historyWindow = 10

type historyView struct {
	Subject       registry.Name
	Total         int
	First, Newest int
	// Rows and Window hold the same versions, the rows newest first.
	Rows         []historyRow
	Window       versionList
	Newer, Older templ.SafeURL
	// Readings is by reader and then writer, and nil where no picture is due.
	Readings [][]reading
	// Comparison is nil for a subject with one version.
	Comparison *comparison
}

type historyRow struct {
	*registry.Version
	Previous *registry.Version
	IsLatest bool
}

type comparison struct {
	From, To *registry.Version
	Readings []reading
	Changes  fields.Changes
	// NoChanges is the reason why fields were not compared.
	NoChanges string
	// Texts and Surrounds each hold the old and the new.
	Texts, Surrounds     [2]string
	IsCanonical, StandIn bool
}

func comparisonURL(from, to *registry.Version, pairs ...string) templ.SafeURL {
	return subjectURL(to.Subject, tabHistory, append(pairs, "from", strconv.Itoa(from.Number), "to", strconv.Itoa(to.Number))...) + "#comparison"
}

func authorship(v *registry.Version) string {
	var parts []string
	if v.Author != "" {
		parts = append(parts, "by "+v.Author)
	}
	if v.API != "" {
		parts = append(parts, "through "+v.API)
	}
	return strings.Join(parts, " ")
}

func (c *call) showHistory() error {
	versions, err := c.storedVersions()
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return c.render(c.subjectFrame(tabHistory), withoutVersions())
	}
	last := len(versions) - 1
	to, err := c.placeAsked(versions, "to", last)
	if err != nil {
		return err
	}
	from, err := c.placeAsked(versions, "from", max(to-1, 0))
	if err != nil {
		return err
	}
	// Windows count from the newest version, so comparing within one does not move it.
	page := windowOf(versions, last-(last-max(from, to))/historyWindow*historyWindow)
	checks := c.Registry.Readings(c.Context(), c.View().Snapshot)
	if last > 0 {
		if page.Comparison, err = c.compareVersions(checks, versions[from], versions[to]); err != nil {
			return err
		}
	}
	if len(page.Window) > 1 && versions[last].Schema.Format != registry.Custom {
		if page.Readings, err = c.readingsAmong(checks, page.Window); err != nil {
			return err
		}
	}
	return c.render(c.subjectFrame(tabHistory), historyPage(page))
}

func windowOf(versions versionList, end int) historyView {
	start, last, latest := max(end+1-historyWindow, 0), len(versions)-1, versions.latestPlace()
	page := historyView{Subject: versions[0].Subject, Total: len(versions), First: versions[0].Number, Newest: versions[last].Number, Window: versions[start : end+1]}
	for i, v := range slices.Backward(page.Window) {
		row := historyRow{Version: v, IsLatest: start+i == latest && !v.Deleted}
		if start+i > 0 {
			row.Previous = versions[start+i-1]
		}
		page.Rows = append(page.Rows, row)
	}
	endingAt := func(place int) templ.SafeURL {
		return subjectURL(page.Subject, tabHistory, "to", strconv.Itoa(versions[place].Number))
	}
	if end < last {
		page.Newer = endingAt(end + historyWindow)
	}
	if start > 0 {
		page.Older = endingAt(start - 1)
	}
	return page
}

func (c *call) compareVersions(checks *registry.Readings, from, to *registry.Version) (*comparison, error) {
	compared := &comparison{From: from, To: to, IsCanonical: c.query("text") == "canonical"}
	var sides [2]fields.Side
	layOut := false
	for i, v := range []*registry.Version{from, to} {
		structure, reason, err := c.structureOf(v)
		if err != nil {
			return nil, err
		}
		if sides[i] = (fields.Side{Structure: structure, Metadata: v.Schema.Metadata}); reason != "" {
			compared.NoChanges = reason
		}
		text := registry.Text{Text: v.Schema.Text()}
		if !compared.IsCanonical {
			text = c.Registry.Submitted(c.Context(), v)
		}
		compared.Texts[i], compared.StandIn = text.Text, compared.StandIn || text.StandIn
		layOut = layOut || !strings.Contains(strings.TrimSpace(text.Text), "\n")
		if compared.Surrounds[i], err = surroundsOf(v.Schema); err != nil {
			return nil, err
		}
	}
	// With only one side laid out, every line would differ.
	if layOut {
		compared.Texts = [2]string{source.Indented(from.Schema.Format, compared.Texts[0]), source.Indented(to.Schema.Format, compared.Texts[1])}
	}
	if compared.NoChanges != "" || from == to {
		return compared, nil
	}
	compared.Changes = fields.Compare(sides[0], sides[1])
	for _, pair := range [][2]*registry.Version{{to, from}, {from, to}} {
		read, err := c.readingOf(checks, pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		compared.Readings = append(compared.Readings, read)
	}
	return compared, nil
}

// surroundsOf prints what a schema holds beside its text.
func surroundsOf(stored *registry.Schema) (string, error) {
	encoded, err := json.Marshal(struct {
		References []schema.Reference `json:"references,omitempty"`
		Metadata   *schema.Metadata   `json:"metadata,omitempty"`
		Rules      *schema.RuleSet    `json:"ruleSet,omitempty"`
	}{stored.References, withoutSecrets(stored.Metadata), stored.Rules}, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return string(encoded), err
}

var changeTones = map[fields.Kind]tone{fields.Added: toneGood, fields.Removed: toneBad, fields.Changed: toneInfo}
