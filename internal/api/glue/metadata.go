package glue

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/registry"
)

// reasonKey is the one piece of metadata of a failed version. It is the only place
// where an SDK shows text about one.
const reasonKey = "x-stempel-failure-reason"

type metadataPair struct{ MetadataKey, MetadataValue string }

// metadataPattern is AWS's, in which +-= is a range.
var metadataPattern = regexp.MustCompile(`^[a-zA-Z0-9+-=._/@]*$`)

func checkMetadataText(member, text string, least, most int) error {
	if !metadataPattern.MatchString(text) {
		return invalid("%s is %.300q: it may hold only letters, digits and + , - . / : ; < = _ @.", member, text)
	}
	return checkLength(member, text, least, most)
}

func (p metadataPair) check(least int) error {
	return cmp.Or(checkMetadataText("MetadataKey", p.MetadataKey, least, 128), checkMetadataText("MetadataValue", p.MetadataValue, least, 256))
}

type metadataInput struct {
	versionChoice
	MetadataKeyValue metadataPair
}

func (c *call) putMetadata(in *metadataInput) error {
	return c.relabel(in, registry.Writer, c.Registry.AddLabel)
}

func (c *call) removeMetadata(in *metadataInput) error {
	return c.relabel(in, registry.Owner, c.Registry.RemoveLabel)
}

func (c *call) relabel(in *metadataInput, role registry.Role, write func(ctx context.Context, id uuid.UUID, key, value string) error) error {
	pair := in.MetadataKeyValue
	if err := pair.check(1); err != nil {
		return err
	}
	v, failed, err := c.version(in.versionChoice, false)
	if failed != nil {
		c.about, err = failed.Subject, invalid("The metadata of a version with the status FAILURE cannot be changed. %s", failed.Reason)
	}
	if err != nil {
		return cmp.Or(c.Registry.RequireLabeller(c.Context(), role, c.about), err)
	}
	id := v.UUID.String()
	if err := write(c.Context(), v.UUID, pair.MetadataKey, pair.MetadataValue); err != nil {
		return c.noSuchID(id, err)
	}
	// A subject with no live version has no latest.
	latest, _ := c.View().LiveVersion(v.Subject, registry.Latest, registry.WithoutCustom)
	return reply(c, struct {
		schemaNames
		metadataPair
		VersionID     string `json:"SchemaVersionId"`
		VersionNumber int
		LatestVersion bool
	}{c.schemaNames(v.Subject), pair, id, v.Number, latest != nil && latest.Number == v.Number})
}

type queryMetadataInput struct {
	versionChoice
	paging
	MetadataList []metadataPair
}

// selects takes a filter's missing key or value to stand for any.
func (in *queryMetadataInput) selects(label registry.Label) bool {
	return len(in.MetadataList) == 0 || slices.ContainsFunc(in.MetadataList, func(p metadataPair) bool {
		return cmp.Or(p.MetadataKey, label.Key) == label.Key && cmp.Or(p.MetadataValue, label.Value) == label.Value
	})
}

type metadataValue struct{ MetadataValue, CreatedTime string }

type metadataInfo struct {
	metadataValue
	OtherMetadataValueList []metadataValue
}

func (c *call) queryMetadata(in *queryMetadataInput) error {
	for _, pair := range in.MetadataList {
		if err := pair.check(0); err != nil {
			return err
		}
	}
	id, labels, err := c.labels(in.versionChoice)
	if err != nil {
		return err
	}
	p, err := in.open("metadata "+id.String(), largestMetadataPage)
	if err != nil {
		return err
	}
	newestFirst := map[string][]metadataValue{}
	for _, label := range slices.Backward(labels) {
		if label.Key > p.after && in.selects(label) {
			newestFirst[label.Key] = append(newestFirst[label.Key], metadataValue{label.Value, moment(label.Created)})
		}
	}
	keys, next, err := fill(c, p, slices.Values(slices.Sorted(maps.Keys(newestFirst))), func(key string) (string, string) { return key, key })
	if err != nil {
		return err
	}
	infos := map[string]metadataInfo{}
	for _, key := range keys {
		infos[key] = metadataInfo{newestFirst[key][0], newestFirst[key][1:]}
	}
	return reply(c, struct {
		VersionID       uuid.UUID `json:"SchemaVersionId"`
		MetadataInfoMap map[string]metadataInfo
		NextToken       string `json:",omitempty"`
	}{id, infos, next})
}

func (c *call) labels(choice versionChoice) (uuid.UUID, []registry.Label, error) {
	v, failed, err := c.version(choice, false)
	switch {
	case err != nil:
		return uuid.Nil, nil, err
	case failed != nil:
		return failed.UUID, []registry.Label{{Key: reasonKey, Value: failed.Reason, Created: failed.Created}}, nil
	}
	return v.UUID, c.View().Labels(v), nil
}
