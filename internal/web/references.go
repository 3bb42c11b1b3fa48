package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/web/graph"
)

type referencesView struct {
	graph.Graph
	Version *registry.Version
	// IsOneVersion is unset where the users of every version are shown.
	IsOneVersion bool
}

func (c *call) showReferences() error {
	versions, err := c.storedVersions()
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return c.render(c.subjectFrame(tabReferences), withoutVersions())
	}
	place, err := c.placeAsked(versions, "version", versions.latestPlace())
	if err != nil {
		return err
	}
	page := referencesView{Version: versions[place], IsOneVersion: c.query("version") != ""}
	if page.IsOneVersion {
		versions = versions[place : place+1]
	}
	page.Graph = graph.Around(c.View().Snapshot, page.Version, versions)
	return c.render(c.subjectFrame(tabReferences), referencesPage(page))
}

// nodeURL goes on from the version that is used, or from the newest that uses.
func nodeURL(node *graph.Node) templ.SafeURL {
	return subjectURL(node.Subject, tabReferences, "version", strconv.Itoa(node.Numbers[len(node.Numbers)-1]))
}

func versionNumbers(sorted []int) string {
	const listed = 3
	if len(sorted) > listed {
		return fmt.Sprintf("%d of v%d to v%d", len(sorted), sorted[0], sorted[len(sorted)-1])
	}
	words := make([]string, len(sorted))
	for i, number := range sorted {
		words[i] = "v" + strconv.Itoa(number)
	}
	return strings.Join(words, ", ")
}

func nodeState(node *graph.Node) string {
	switch {
	case node.Hidden:
		return "no access"
	case !node.Live:
		return "deleted"
	}
	return ""
}
