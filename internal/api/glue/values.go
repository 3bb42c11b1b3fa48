package glue

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

type status string

const (
	available status = "AVAILABLE"
	deleting  status = "DELETING"
	failedOut status = "FAILURE"
)

// moment is a string, unlike the times in Glue's other operations.
func moment(millis int64) string {
	return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
}

type times struct{ CreatedTime, UpdatedTime string }

func timesOf(details registry.Details) times {
	return times{moment(details.Created), moment(details.Updated)}
}

var dataFormats = map[string]schema.Format{"AVRO": schema.Avro, "JSON": schema.JSON, "PROTOBUF": schema.Protobuf}

const disabled = "DISABLED"

var compatibilities = map[string]schema.Level{
	"NONE": schema.None, disabled: schema.None,
	"BACKWARD": schema.Backward, "BACKWARD_ALL": schema.BackwardTransitive,
	"FORWARD": schema.Forward, "FORWARD_ALL": schema.ForwardTransitive,
	"FULL": schema.Full, "FULL_ALL": schema.FullTransitive,
}

func parseEnum[Value any](member, text string, known map[string]Value) (Value, error) {
	value, ok := known[text]
	if !ok {
		return value, invalid("%s is %.100q: it must be one of %s.", member, text, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return value, nil
}

// parseCompatibility returns no level for no text.
func parseCompatibility(text *string) (level schema.Level, disable bool, err error) {
	if text == nil {
		return "", false, nil
	}
	level, err = parseEnum("Compatibility", *text, compatibilities)
	return level, *text == disabled, err
}

func compatibilityOf(info registry.SubjectInfo) string {
	if info.Disabled {
		return disabled
	}
	return strings.Replace(string(info.Level), "_TRANSITIVE", "_ALL", 1)
}

func checkLength(member, text string, least, most int) error {
	if length := utf8.RuneCountInString(text); length < least || length > most {
		return invalid("%s has %d characters: it must have from %d to %d.", member, length, least, most)
	}
	return nil
}

func checkDescription(text *string) error {
	if text == nil {
		return nil
	}
	return checkLength("Description", *text, 0, 2048)
}

func checkDefinition(text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid("SchemaDefinition is missing or blank.")
	}
	return nil
}
