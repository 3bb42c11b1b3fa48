//go:build awssdk

package awssdk

import (
	"errors"
	"strconv"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// raises returns a check that a call's error is an E with a message.
func raises[E interface {
	error
	ErrorMessage() string
}](t *testing.T) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if typed, ok := errors.AsType[E](err); !ok || typed.ErrorMessage() == "" {
			t.Errorf("got %v, want a %T with a message", err, typed)
		}
	}
}

func TestEntityNotFound(t *testing.T) {
	c, made := start(t)
	ctx, missing := t.Context(), raises[*types.EntityNotFoundException](t)
	registry := &types.RegistryId{RegistryName: new("nowhere")}
	schema := &types.SchemaId{RegistryName: shop.RegistryName, SchemaName: new("nothing")}
	version, arn := new("00000000-0000-4000-8000-000000000000"), new(*made.SchemaArn+"-not")

	missing(c.GetRegistry(ctx, &glue.GetRegistryInput{RegistryId: registry}))
	missing(c.UpdateRegistry(ctx, &glue.UpdateRegistryInput{RegistryId: registry, Description: new("d")}))
	missing(c.DeleteRegistry(ctx, &glue.DeleteRegistryInput{RegistryId: registry}))
	missing(c.CreateSchema(ctx, &glue.CreateSchemaInput{RegistryId: registry, SchemaName: new("s"), DataFormat: types.DataFormatAvro, SchemaDefinition: first}))
	missing(c.ListSchemas(ctx, &glue.ListSchemasInput{RegistryId: registry}))
	missing(c.GetSchema(ctx, &glue.GetSchemaInput{SchemaId: schema}))
	missing(c.UpdateSchema(ctx, &glue.UpdateSchemaInput{SchemaId: schema, Description: new("d")}))
	missing(c.DeleteSchema(ctx, &glue.DeleteSchemaInput{SchemaId: schema}))
	missing(c.RegisterSchemaVersion(ctx, &glue.RegisterSchemaVersionInput{SchemaId: schema, SchemaDefinition: first}))
	missing(c.GetSchemaVersion(ctx, &glue.GetSchemaVersionInput{SchemaVersionId: version}))
	missing(c.GetSchemaByDefinition(ctx, &glue.GetSchemaByDefinitionInput{SchemaId: things, SchemaDefinition: second}))
	missing(c.ListSchemaVersions(ctx, &glue.ListSchemaVersionsInput{SchemaId: schema}))
	missing(c.DeleteSchemaVersions(ctx, &glue.DeleteSchemaVersionsInput{SchemaId: schema, Versions: new("2")}))
	missing(c.GetSchemaVersionsDiff(ctx, &glue.GetSchemaVersionsDiffInput{
		SchemaId: schema, FirstSchemaVersionNumber: one, SecondSchemaVersionNumber: latest, SchemaDiffType: types.SchemaDiffTypeSyntaxDiff,
	}))
	missing(c.PutSchemaVersionMetadata(ctx, &glue.PutSchemaVersionMetadataInput{SchemaVersionId: version, MetadataKeyValue: owner}))
	missing(c.RemoveSchemaVersionMetadata(ctx, &glue.RemoveSchemaVersionMetadataInput{SchemaVersionId: version, MetadataKeyValue: owner}))
	missing(c.QuerySchemaVersionMetadata(ctx, &glue.QuerySchemaVersionMetadataInput{SchemaVersionId: version}))
	missing(c.TagResource(ctx, &glue.TagResourceInput{ResourceArn: arn, TagsToAdd: map[string]string{"k": "v"}}))
	missing(c.UntagResource(ctx, &glue.UntagResourceInput{ResourceArn: arn, TagsToRemove: []string{"k"}}))
	missing(c.GetTags(ctx, &glue.GetTagsInput{ResourceArn: arn}))
}

func TestInvalidInput(t *testing.T) {
	c, _ := start(t)
	ctx, invalid := t.Context(), raises[*types.InvalidInputException](t)
	invalid(c.CreateRegistry(ctx, &glue.CreateRegistryInput{RegistryName: new("a space")}))
	invalid(c.ListRegistries(ctx, &glue.ListRegistriesInput{MaxResults: aws.Int32(101)}))
	invalid(c.RegisterSchemaVersion(ctx, &glue.RegisterSchemaVersionInput{SchemaId: things, SchemaDefinition: new("{")}))
	invalid(c.DeleteSchemaVersions(ctx, &glue.DeleteSchemaVersionsInput{SchemaId: things, Versions: new("1")}))
	invalid(c.CheckSchemaVersionValidity(ctx, &glue.CheckSchemaVersionValidityInput{DataFormat: "XML", SchemaDefinition: first}))
}

func TestAlreadyExistsAndLimitExceeded(t *testing.T) {
	c, made := start(t)
	ctx, exists := t.Context(), raises[*types.AlreadyExistsException](t)
	exists(c.CreateRegistry(ctx, &glue.CreateRegistryInput{RegistryName: shop.RegistryName}))
	exists(c.CreateSchema(ctx, &glue.CreateSchemaInput{RegistryId: shop, SchemaName: things.SchemaName, DataFormat: types.DataFormatAvro, SchemaDefinition: first}))
	put := func(value int) (*glue.PutSchemaVersionMetadataOutput, error) {
		pair := &types.MetadataKeyValuePair{MetadataKey: new("k"), MetadataValue: new(strconv.Itoa(value))}
		return c.PutSchemaVersionMetadata(ctx, &glue.PutSchemaVersionMetadataInput{SchemaVersionId: made.SchemaVersionId, MetadataKeyValue: pair})
	}
	peertest.Must(put(0))
	exists(put(0))
	for value := 1; value < 10; value++ {
		peertest.Must(put(value))
	}
	raises[*types.ResourceNumberLimitExceededException](t)(put(10))
}
