package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// versionList is a subject's versions, oldest first.
type versionList []*registry.Version

func (c *call) storedVersions() (versionList, error) {
	view := c.View()
	versions, err := view.StoredVersions(c.subject)
	return versions, view.Vouch(err)
}

// latestPlace is that of the newest live version, or else of the newest.
func (l versionList) latestPlace() int {
	for place, v := range slices.Backward(l) {
		if !v.Deleted {
			return place
		}
	}
	return len(l) - 1
}

// placeAsked finds the version whose number is in a parameter.
func (c *call) placeAsked(versions versionList, parameter string, absent int) (int, error) {
	number, err := c.queryNumber(parameter, 0)
	if err != nil || number == 0 {
		return absent, err
	}
	place, found := slices.BinarySearchFunc(versions, number, func(v *registry.Version, number int) int { return cmp.Compare(v.Number, number) })
	if !found {
		return 0, c.View().Vouch(&registry.Error{Kind: registry.VersionNotFound, Message: fmt.Sprintf("Subject '%s' has no version %d.", c.subject, number)})
	}
	return place, nil
}

// whyUnread words the failures that leave the rest of a page standing, and returns the others.
func whyUnread(err error) (string, error) {
	if registry.IsKind(err, registry.InvalidSchema) || registry.IsKind(err, registry.Forbidden) {
		return err.Error(), nil
	}
	return "", err
}

// structureOf returns a version's fields, or else the reason why there are none to show.
func (c *call) structureOf(v *registry.Version) (_ *schema.Structure, reason string, err error) {
	if v.Schema.Format == registry.Custom {
		return nil, "A Custom schema is stored as text, and is never parsed or checked.", nil
	}
	parsed, err := c.Registry.Parsed(c.Context(), c.View().Snapshot, v.Schema)
	if err != nil {
		reason, err = whyUnread(err)
		return nil, fmt.Sprintf("The fields of version %d cannot be shown. %s", v.Number, reason), err
	}
	leave, err := c.Registry.Work(c.Context())
	if err != nil {
		return nil, "", err
	}
	defer leave()
	structure := parsed.Structure()
	c.Registry.CommentsOf(c.Context(), v).Document(structure)
	return structure, "", nil
}
