package web

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// versionPair is the query for one version, or for 0 the whole subject.
func versionPair(number int) []string {
	if number == 0 {
		return nil
	}
	return []string{"version", strconv.Itoa(number)}
}

func deletionURL(d registry.Deletion) templ.SafeURL {
	pairs := versionPair(d.Version)
	if d.Permanent {
		pairs = append(pairs, "permanent", "true")
	}
	return subjectURL(d.Subject, belowDelete, pairs...)
}

func undeletionURL(name registry.Name, number int) templ.SafeURL {
	return subjectURL(name, belowUndelete, versionPair(number)...)
}

func deletionTitle(d registry.Deletion) string {
	title := "Delete the subject"
	if d.Version != 0 {
		title = "Delete version " + strconv.Itoa(d.Version)
	}
	if d.Permanent {
		title += " for good"
	}
	return title
}

// queriedVersion is 0 for the whole subject. An empty version is a slip, and must not mean that.
func (c *call) queriedVersion() (int, error) {
	query, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil || query.Has("version") && query.Get("version") == "" {
		return 0, badRequest("The address must name a version by its number, or leave it out.")
	}
	return c.queryNumber("version", 0)
}

func (c *call) queriedDeletion() (registry.Deletion, error) {
	number, err := c.queriedVersion()
	return registry.Deletion{Subject: c.subject, Version: number, Permanent: c.query("permanent") == "true"}, err
}

type deletionPreview struct {
	registry.Deletion
	registry.Impact
	// Refusal is set if references stand in the way.
	Refusal string
}

func (c *call) previewDeletion() error {
	deletion, err := c.queriedDeletion()
	if err != nil {
		return err
	}
	preview := deletionPreview{Deletion: deletion}
	if preview.Impact, err = c.Registry.PreviewDeletion(c.Context(), deletion); registry.IsKind(err, registry.Referenced) {
		preview.Refusal = err.Error()
	} else if err != nil {
		return err
	}
	return c.render(c.subjectFrame(tabManage), deletionPage(preview))
}

func (c *call) confirmDeletion() error {
	deletion, err := c.queriedDeletion()
	if err != nil {
		return err
	}
	gone, err := c.Registry.ConfirmDeletion(c.Context(), deletion, c.field("versions"))
	if err != nil {
		return err
	}
	back := subjectURL(c.subject, tabManage)
	if !deletion.Permanent {
		return c.redirect(back, fmt.Sprintf("Deleted %s.", versionsNamed(gone)))
	}
	if _, err := c.Registry.Held(c.Context()).Versions(c.subject, registry.WithDeleted); err != nil {
		back = pageURL("")
	}
	return c.redirect(back, fmt.Sprintf("Deleted for good: %s of %s.", versionsNamed(gone), gone[0].Subject))
}

func versionsNamed(versions []*registry.Version) string {
	if len(versions) == 1 {
		return "version " + strconv.Itoa(versions[0].Number)
	}
	return counted(len(versions), "version")
}

type refusedUndeletion struct {
	registry.Undeletion
	Message  string
	Findings []schema.Finding
}

func (c *call) undelete() error {
	number, err := c.queriedVersion()
	if err != nil {
		return err
	}
	request := registry.Undeletion{Subject: c.subject, Version: number, Force: c.field("force") == "true"}
	back, err := c.Registry.Undelete(c.Context(), request)
	if refusal, ok := errors.AsType[*registry.Error](err); ok && refusal.Verdict != nil {
		page := refusedUndeletion{Undeletion: request, Message: refusal.Message}
		for _, finding := range refusal.Verdict.Findings {
			// There is no text on the page to point into.
			finding.Position = schema.Position{}
			page.Findings = append(page.Findings, finding)
		}
		return c.renderStatus(c.explain(err).Status, c.subjectFrame(tabManage), refusedUndeletionPage(page))
	} else if err != nil {
		return err
	}
	return c.redirect(subjectURL(c.subject, tabManage), fmt.Sprintf("Undeleted %s.", versionsNamed(back)))
}
