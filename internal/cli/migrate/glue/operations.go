package glue

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
)

// The largest pages that Glue gives.
const (
	listPage     = 100
	metadataPage = 50
)

// input has the members of all the operations that a migration needs.
type input struct {
	Registry   names         `json:"RegistryId,omitzero"`
	Schema     names         `json:"SchemaId,omitzero"`
	Version    uuid.UUID     `json:"SchemaVersionId,omitzero"`
	Number     versionNumber `json:"SchemaVersionNumber,omitzero"`
	Resource   string        `json:"ResourceArn,omitzero"`
	MaxResults int           `json:",omitzero"`
	NextToken  string        `json:",omitzero"`
}

type names struct {
	RegistryName string
	SchemaName   string `json:",omitzero"`
}

func (n names) String() string { return n.RegistryName + "/" + n.SchemaName }

type versionNumber struct{ VersionNumber int }

type status string

const (
	available status = "AVAILABLE"
	deleting  status = "DELETING"
)

// millis is a time since 1970, or 0 if it is missing or unreadable: Glue's model fixes no format.
type millis int64

func (m *millis) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.RFC3339, time.DateTime} {
		if moment, err := time.Parse(layout, string(text)); err == nil {
			*m = millis(moment.UnixMilli())
			break
		}
	}
	return nil
}

type described struct {
	Description              string
	CreatedTime, UpdatedTime millis
}

type registryItem struct {
	RegistryName, RegistryArn string
	Status                    status
	described
}

type schemaItem struct {
	SchemaName   string
	SchemaStatus status
}

type schemaOutput struct {
	SchemaArn, DataFormat, Compatibility string
	SchemaCheckpoint                     int
	described
}

type versionItem struct {
	UUID          uuid.UUID `json:"SchemaVersionId"`
	VersionNumber int
	Status        status
	CreatedTime   millis
}

type versionOutput struct{ SchemaDefinition string }

type metadataValue struct {
	MetadataValue string
	CreatedTime   millis
}

type metadataInfo struct {
	metadataValue
	OtherMetadataValueList []metadataValue
}

// page is a page of any of the lists. The versions of a schema come as Schemas too.
type page[Item any] struct {
	Registries, Schemas []Item
	MetadataInfoMap     map[string]Item
	NextToken           string
}

func eachPage[Item any](ctx context.Context, c *caller, operation string, in input, take func(page[Item])) error {
	for seen := map[string]bool{}; !seen[in.NextToken]; {
		seen[in.NextToken] = true
		found, err := call[page[Item]](ctx, c, operation, in)
		if err != nil {
			return err
		}
		take(found)
		if in.NextToken = found.NextToken; in.NextToken == "" {
			return nil
		}
	}
	return fmt.Errorf("the pages of %s at %s go round in a circle", operation, c.endpoint)
}

func list[Item any](ctx context.Context, c *caller, operation string, in input) (all []Item, err error) {
	in.MaxResults = listPage
	err = eachPage(ctx, c, operation, in, func(found page[Item]) { all = append(append(all, found.Registries...), found.Schemas...) })
	return all, err
}

// unlessGone keeps a schema from being dropped for want of what only describes it.
func unlessGone(err error) error {
	if isGone(err) {
		return nil
	}
	return err
}

func (c *caller) tags(ctx context.Context, arn string) (map[string]string, error) {
	out, err := call[struct{ Tags map[string]string }](ctx, c, "GetTags", input{Resource: arn})
	return out.Tags, unlessGone(err)
}

// labels returns a version's metadata, oldest first, so that a key's last value is its current one.
func (c *caller) labels(ctx context.Context, version uuid.UUID) (labels []client.Label, err error) {
	infos := map[string]metadataInfo{}
	err = eachPage(ctx, c, "QuerySchemaVersionMetadata", input{Version: version, MaxResults: metadataPage},
		func(found page[metadataInfo]) { maps.Copy(infos, found.MetadataInfoMap) })
	for _, key := range slices.Sorted(maps.Keys(infos)) {
		values := infos[key].OtherMetadataValueList
		slices.SortFunc(values, func(a, b metadataValue) int { return cmp.Compare(a.MetadataValue, b.MetadataValue) })
		for _, value := range append(values, infos[key].metadataValue) {
			labels = append(labels, client.Label{Key: key, Value: value.MetadataValue, Created: int64(value.CreatedTime)})
		}
	}
	slices.SortStableFunc(labels, func(a, b client.Label) int { return cmp.Compare(a.Created, b.Created) })
	return labels, unlessGone(err)
}
