package glue

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"github.com/wI2L/jsondiff"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/stempel-registry/stempel/schema"
)

type diffInput struct {
	schemaInput
	FirstSchemaVersionNumber, SecondSchemaVersionNumber versionNumber
	SchemaDiffType                                      string
}

func (c *call) getSchemaVersionsDiff(in *diffInput) error {
	if in.SchemaDiffType != "SYNTAX_DIFF" {
		return invalid("SchemaDiffType is %.100q: it must be SYNTAX_DIFF.", in.SchemaDiffType)
	}
	first, err := c.document(in.SchemaID, "FirstSchemaVersionNumber", in.FirstSchemaVersionNumber)
	if err != nil {
		return err
	}
	second, err := c.document(in.SchemaID, "SecondSchemaVersionNumber", in.SecondSchemaVersionNumber)
	if err != nil {
		return err
	}
	patch, err := jsondiff.CompareJSON(first, second, jsondiff.UnmarshalFunc(unmarshalExactly))
	if err != nil {
		return err
	}
	diff, err := json.Marshal(append(jsondiff.Patch{}, patch...))
	if err != nil {
		return err
	}
	return reply(c, struct{ Diff string }{string(diff)})
}

// unmarshalExactly keeps numbers as written: a long does not fit a float64.
func unmarshalExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// document returns a version as JSON: its definition or, for Protobuf, its descriptor.
func (c *call) document(id schemaID, member string, number versionNumber) ([]byte, error) {
	v, err := c.numbered(id, member, number)
	if err != nil {
		return nil, err
	}
	ctx, s := c.Context(), c.View().Snapshot
	text, err := c.Registry.SelfContained(ctx, s, v)
	if err != nil || v.Schema.Format != schema.Protobuf {
		return []byte(text.Text), err
	}
	parsed, err := c.Registry.Parsed(ctx, s, v.Schema)
	if err != nil {
		return nil, err
	}
	return descriptorJSON(parsed)
}

func descriptorJSON(parsed schema.Schema) ([]byte, error) {
	serialized, err := parsed.Render(schema.Serialized)
	if err != nil {
		return nil, err
	}
	binary, err := base64.StdEncoding.DecodeString(serialized)
	if err != nil {
		return nil, err
	}
	var file descriptorpb.FileDescriptorProto
	if err := proto.Unmarshal(binary, &file); err != nil {
		return nil, err
	}
	return protojson.Marshal(&file)
}
