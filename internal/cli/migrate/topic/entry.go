package topic

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// entryKey has the members of every type of key.
type entryKey struct {
	Type    string  `json:"keytype"`
	Subject *string `json:"subject"`
	Version int     `json:"version"`
	Tenant  string  `json:"tenant"`
	Context string  `json:"context"`

	Resource        string `json:"resourceName"`
	Namespace       string `json:"resourceNamespace"`
	ResourceType    string `json:"resourceType"`
	AssociationType string `json:"associationType"`
}

// name takes no subject for the default context.
func (k entryKey) name() registry.Name { return registry.ParseName(*cmp.Or(k.Subject, new(string))) }

func (k entryKey) of(kind client.RecordKind) client.RecordKey {
	return client.RecordKey{Kind: kind, Subject: k.name().String()}
}

// decode is as lenient as the registry's own reader. Invalid text becomes U+FFFD.
func decode[Value any](text []byte) (value Value, err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return value, errors.New("it is not a JSON object")
	}
	err = json.Unmarshal(text, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return value, err
}

func isUnicode(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
}

type schemaValue struct {
	client.Content
	ID      *int   `json:"id"`
	Deleted bool   `json:"deleted"`
	MD5     string `json:"md5"`
}

func (v schemaValue) hasID() bool { return v.ID != nil && *v.ID >= 0 && *v.ID <= math.MaxInt32 }

func (v schemaValue) version(millis int64) (*client.VersionRecord, error) {
	version := &client.VersionRecord{Content: v.Content, ID: v.ID, Deleted: v.Deleted, Updated: max(millis, 0)}
	version.Format = cmp.Or(v.Format, schema.Avro)
	switch {
	case !v.hasID():
		return nil, errors.New("it has no valid id")
	case !slices.Contains([]schema.Format{schema.Avro, schema.JSON, schema.Protobuf}, version.Format):
		return nil, fmt.Errorf("id %d has the format %.40q, which Stempel lacks", *v.ID, v.Format)
	case v.Text == "" && v.Format != schema.Protobuf:
		return nil, fmt.Errorf("id %d has no schema", *v.ID)
	}
	return version, nil
}

// guid is zero where it follows from the content.
func (v schemaValue) guid() (uuid.UUID, error) {
	raw, err := base64.StdEncoding.DecodeString(v.MD5)
	if err != nil || v.MD5 == "" {
		return uuid.Nil, err
	}
	return uuid.FromBytes(raw)
}

func configOf(text []byte) (client.Record, error) {
	config, err := decode[client.Config](text)
	if err == nil && config.Level != "" {
		config.Level, err = schema.ParseLevel(string(config.Level))
	}
	return client.Record{Config: &client.ConfigRecord{Config: config}}, err
}

func modeOf(text []byte) (client.Record, error) {
	value, err := decode[struct {
		Mode string `json:"mode"`
	}](text)
	if err != nil {
		return client.Record{}, err
	}
	mode, err := registry.ParseMode(value.Mode)
	return client.Record{Mode: client.Mode(mode)}, err
}
