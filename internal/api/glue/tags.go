package glue

import (
	"cmp"
	"maps"

	"github.com/stempel-registry/stempel/internal/registry"
)

func checkTagKey(key string) error { return checkLength("A tag's key", key, 1, 128) }

func checkTags(tags map[string]string) error {
	if len(tags) > registry.MostTags {
		return invalid("The request has %d tags, past the limit of %d.", len(tags), registry.MostTags)
	}
	for key, value := range tags {
		if err := cmp.Or(checkTagKey(key), checkLength("A tag's value", value, 0, 256)); err != nil {
			return err
		}
	}
	return nil
}

type tagsInput struct {
	ResourceArn  string
	TagsToAdd    map[string]string
	TagsToRemove []string
}

func (c *call) tagResource(in *tagsInput) error {
	if in.TagsToAdd == nil {
		return invalid("TagsToAdd is missing.")
	}
	if err := checkTags(in.TagsToAdd); err != nil {
		return err
	}
	return c.retag(in.ResourceArn, registry.Edit{AddTags: in.TagsToAdd})
}

func (c *call) untagResource(in *tagsInput) error {
	if in.TagsToRemove == nil {
		return invalid("TagsToRemove is missing.")
	}
	for _, key := range in.TagsToRemove {
		if err := checkTagKey(key); err != nil {
			return err
		}
	}
	return c.retag(in.ResourceArn, registry.Edit{RemoveTags: in.TagsToRemove})
}

func (c *call) retag(arn string, edit registry.Edit) (err error) {
	if c.about, err = parseARN("ResourceArn", arn); err != nil {
		return err
	}
	if err := c.edit(c.about, edit); err != nil {
		return err
	}
	return reply(c, struct{}{})
}

// edit changes a schema, or a registry if the name has no Subject.
func (c *call) edit(name registry.Name, edit registry.Edit) (err error) {
	if name.Subject == "" {
		_, err = c.Registry.PutContext(c.Context(), name.Context, registry.MustExist, registry.ContextEdit{Edit: edit})
	} else {
		_, err = c.Registry.UpdateSubject(c.Context(), name, registry.SubjectEdit{Edit: edit})
	}
	return err
}

func (c *call) getTags(in *tagsInput) (err error) {
	if c.about, err = parseARN("ResourceArn", in.ResourceArn); err != nil {
		return err
	}
	details, err := c.details(c.about)
	if err != nil {
		return err
	}
	if _, err := registry.Listed(c.View(), maps.Keys(details.Tags)); err != nil {
		return err
	}
	return reply(c, struct{ Tags map[string]string }{details.Tags})
}

func (c *call) details(name registry.Name) (registry.Details, error) {
	if name.Subject == "" {
		info, err := c.View().DescribeContext(name.Context)
		return info.Details, err
	}
	info, err := c.View().DescribeSubject(name)
	return info.Details, err
}
