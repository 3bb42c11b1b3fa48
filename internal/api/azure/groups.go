package azure

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// groupRequest is read in any letter case, so an answer can be sent back as it is.
type groupRequest struct {
	SchemaType, SchemaCompatibility string
	GroupProperties                 map[string]string
	// Properties is where Resource Manager has the fields above.
	Properties *struct{}
}

type groupBody struct {
	SchemaType, SchemaCompatibility string
	GroupProperties                 map[string]string
	CreatedAtUtc, UpdatedAtUtc      time.Time
	ETag                            uuid.UUID
}

// compatibilities are the three levels that Azure has.
var compatibilities = map[schema.Level]string{schema.None: "None", schema.Backward: "Backward", schema.Forward: "Forward"}

// nearestLevel returns the one of the three that a level is shown as.
func nearestLevel(level schema.Level) schema.Level {
	if level = level.Single(); level == schema.Full {
		return schema.Backward
	}
	return level
}

func (r *groupRequest) edit() (registry.ContextEdit, error) {
	edit := registry.ContextEdit{Format: formatNamed(r.SchemaType), Properties: r.GroupProperties, Blur: nearestLevel}
	for level, name := range compatibilities {
		if strings.EqualFold(name, r.SchemaCompatibility) {
			edit.Level = level
		}
	}
	switch {
	case r.Properties != nil:
		return edit, invalid(`Give schemaType and schemaCompatibility at the top of the body, not under "properties".`)
	case edit.Format == "" && r.SchemaType != "" && !strings.EqualFold(r.SchemaType, unknownType):
		return edit, invalid("The schemaType %.100q is unknown: use Avro, Json, Protobuf or Custom.", r.SchemaType)
	case edit.Level == "" && r.SchemaCompatibility != "":
		return edit, invalid("The schemaCompatibility %.100q is unknown: use None, Backward or Forward. Other levels are set through the Confluent API.", r.SchemaCompatibility)
	}
	return edit, nil
}

func (c *call) putGroup() error {
	if strings.EqualFold(c.path.group, "$schemas") {
		return invalid("A group cannot be named $schemas, which is the path of ids.")
	}
	request, err := exchange.ReadJSON[groupRequest](&c.Call, json.MatchCaseInsensitiveNames(true))
	if err != nil {
		return err
	}
	edit, err := request.edit()
	if err != nil {
		return err
	}
	info, err := c.Registry.PutContext(c.Context(), registry.ContextNamed(c.path.group), registry.NewOrExisting, edit)
	if err != nil {
		return err
	}
	return c.replyGroup(http.StatusCreated, info)
}

func (c *call) getGroup() error {
	info, err := c.View().DescribeContext(registry.ContextNamed(c.path.group))
	if err != nil {
		return err
	}
	return c.replyGroup(http.StatusOK, info)
}

func (c *call) replyGroup(status int, info registry.ContextInfo) error {
	state := fmt.Appendf(nil, "%q %s %s %q %d %d", info.Context, info.Format, info.Level, info.Properties, info.Created, info.Updated)
	return exchange.SendJSON(&c.Call, status, plainJSON, &groupBody{
		SchemaType: typeOf(info.Format).name, SchemaCompatibility: compatibilities[nearestLevel(info.Level)], GroupProperties: info.Properties,
		CreatedAtUtc: time.UnixMilli(info.Created).UTC(), UpdatedAtUtc: time.UnixMilli(info.Updated).UTC(), ETag: uuid.NewSHA1(uuid.Nil, state),
	})
}

func (c *call) deleteGroup() error {
	err := c.Registry.PurgeContext(c.Context(), registry.ContextNamed(c.path.group))
	if err == nil {
		c.Writer.WriteHeader(http.StatusNoContent)
	}
	return err
}
