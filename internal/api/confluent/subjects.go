package confluent

import (
	"iter"
	"slices"

	"github.com/stempel-registry/stempel/internal/registry"
)

func (c *call) subjects() error {
	prefix := c.query.Get("subjectPrefix")
	if c.context == "" && !c.query.Has("subjectPrefix") {
		prefix = registry.EveryContext
	}
	return replyPageFrom(c, func(offset int) iter.Seq[string] {
		return c.Registry.SubjectsAt(c.View().Snapshot, c.qualify(prefix), c.listVisibility(), offset)
	}, func(name string) string { return name })
}

func (c *call) versions() error {
	shown, negative := c.listVisibility(), c.flag("deletedAsNegative")
	versions, err := c.View().Versions(c.subject(), min(shown, registry.WithDeleted))
	if err != nil {
		return err
	}
	var numbers []int
	for _, v := range versions {
		switch {
		case negative && v.Deleted:
			numbers = append(numbers, -v.Number)
		case negative || shown.Shows(v.Deleted):
			numbers = append(numbers, v.Number)
		}
	}
	return replyPage(c, slices.Values(numbers))
}

func (c *call) versionInPath(visibility registry.Visibility) (*registry.Version, error) {
	number, err := c.versionNumber()
	if err != nil {
		return nil, err
	}
	return c.View().Version(c.subject(), number, visibility)
}

func (c *call) replyVersion(v *registry.Version, err error) error {
	if err != nil {
		return err
	}
	return c.replySchema(v, withAll)
}

func (c *call) version() error { return c.replyVersion(c.versionInPath(c.visibility())) }

func (c *call) versionText() error { return c.replyText(c.versionInPath(c.visibility())) }

func (c *call) referencedBy() error {
	v, err := c.versionInPath(registry.WithDeleted)
	if err != nil {
		return err
	}
	return replyPage(c, c.View().ReferrerIDs(v, c.visibility()))
}

func (c *call) latestWithMetadata() error {
	keys, values := c.query["key"], c.query["value"]
	properties := map[string]string{}
	for i := range min(len(keys), len(values)) {
		properties[keys[i]] = values[i]
	}
	return c.replyVersion(c.View().LatestWith(c.subject(), properties, c.visibility()))
}

func (c *call) deleteSubject() error {
	numbers, err := c.Registry.DeleteSubject(c.Context(), c.subject(), c.flag("permanent"))
	if err != nil {
		return err
	}
	return reply(c, numbers)
}

func (c *call) deleteVersion() error {
	number, err := c.versionNumber()
	if err != nil {
		return err
	}
	if number, err = c.Registry.DeleteVersion(c.Context(), c.subject(), number, c.flag("permanent")); err != nil {
		return err
	}
	return reply(c, number)
}
