package registry

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// versionProperty holds a version's number, which gives it an id of its own.
const versionProperty = "confluent:version"

// tidy returns content whose metadata and rules are valid and in the one form
// that is compared and stored.
func (c Content) tidy() (Content, error) {
	c, err := c.tidyAsImported()
	nameKEKs(c.Rules)
	return c, err
}

// tidyAsImported adds no parameter to a rule.
func (c Content) tidyAsImported() (Content, error) {
	var err error
	c.Format = cmp.Or(c.Format, schema.Avro)
	c.Metadata = overlayMetadata(c.Metadata)
	c.Rules, err = tidyRules(c.Rules)
	return c, err
}

// inherit fills in what a request leaves to the latest version, and lays the
// result between the config's defaults and overrides.
func (c Content) inherit(latest *Version, config Config) Content {
	if latest != nil {
		c.Metadata = cmp.Or(c.Metadata, latest.Schema.Metadata)
		c.Rules = cmp.Or(c.Rules, latest.Schema.Rules)
	}
	c.Metadata = overlayMetadata(config.DefaultMetadata, c.Metadata, config.OverrideMetadata)
	c.Rules = overlayRules(overlayRules(config.DefaultRules, c.Rules), config.OverrideRules)
	return c
}

// overlayMetadata returns a new value in which later layers win, key by key,
// and sets are sorted. It is nil if all layers are.
func overlayMetadata(layers ...*schema.Metadata) *schema.Metadata {
	var merged *schema.Metadata
	for _, layer := range layers {
		if layer == nil {
			continue
		}
		if merged == nil {
			merged = &schema.Metadata{Tags: map[string][]string{}, Properties: map[string]string{}}
		}
		for path, tags := range layer.Tags {
			merged.Tags[path] = sortedSet(tags)
		}
		maps.Copy(merged.Properties, layer.Properties)
		merged.Sensitive = sortedSet(slices.Concat(merged.Sensitive, layer.Sensitive))
	}
	return merged
}

func sortedSet(members []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(members), schema.CompareUTF16))
}

func withVersion(m *schema.Metadata, number int) *schema.Metadata {
	return overlayMetadata(m, &schema.Metadata{Properties: map[string]string{versionProperty: strconv.Itoa(number)}})
}

// withoutVersion never returns nil, so that a lone version number compares
// equal to no metadata.
func withoutVersion(m *schema.Metadata) *schema.Metadata {
	stripped := overlayMetadata(&schema.Metadata{}, m)
	delete(stripped.Properties, versionProperty)
	return stripped
}
