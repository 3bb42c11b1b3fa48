//go:build awssdk

package awssdk

import (
	"context"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

var (
	shop   = &types.RegistryId{RegistryName: new("shop")}
	things = &types.SchemaId{RegistryName: new("shop"), SchemaName: new("things")}
	one    = &types.SchemaVersionNumber{VersionNumber: aws.Int64(1)}
	latest = &types.SchemaVersionNumber{LatestVersion: true}
	owner  = &types.MetadataKeyValuePair{MetadataKey: new("owner"), MetadataValue: new("sales")}

	first    = record("")
	second   = record(`,{"name":"b","type":"int","default":0}`)
	breaking = record(`,{"name":"c","type":"int"}`)
)

func record(moreFields string) *string {
	return new(`{"type":"record","name":"R","fields":[{"name":"a","type":"int"}` + moreFields + `]}`)
}

func newClient(server *servertest.Server, key aws.Credentials) *glue.Client {
	return glue.New(glue.Options{
		BaseEndpoint: &server.URL, Region: "us-east-1", HTTPClient: server.Client, Retryer: aws.NopRetryer{},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return key, nil }),
	})
}

// start returns a client of a server that holds the schema things, in the registry shop.
func start(t *testing.T) (*glue.Client, *glue.CreateSchemaOutput) {
	c := newClient(servertest.Start(t), aws.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy"})
	peertest.Must(c.CreateRegistry(t.Context(), &glue.CreateRegistryInput{RegistryName: shop.RegistryName, Tags: map[string]string{"a": "1"}}))
	return c, peertest.Must(c.CreateSchema(t.Context(), &glue.CreateSchemaInput{
		RegistryId: shop, SchemaName: things.SchemaName, DataFormat: types.DataFormatAvro, Compatibility: types.CompatibilityBackward, SchemaDefinition: first,
	}))
}

func TestRegistriesAndTags(t *testing.T) {
	c, made := start(t)
	ctx, arn := t.Context(), made.RegistryArn
	equal(t, peertest.Must(c.UpdateRegistry(ctx, &glue.UpdateRegistryInput{RegistryId: shop, Description: new("new")})).RegistryArn, arn)
	got := peertest.Must(c.GetRegistry(ctx, &glue.GetRegistryInput{RegistryId: &types.RegistryId{RegistryArn: arn}}))
	equal(t, *got.Description, "new")
	equal(t, got.Status, types.RegistryStatusAvailable)

	peertest.Must(c.TagResource(ctx, &glue.TagResourceInput{ResourceArn: arn, TagsToAdd: map[string]string{"b": "2", "c": "3"}}))
	peertest.Must(c.UntagResource(ctx, &glue.UntagResourceInput{ResourceArn: arn, TagsToRemove: []string{"b"}}))
	equal(t, peertest.Must(c.GetTags(ctx, &glue.GetTagsInput{ResourceArn: arn})).Tags, map[string]string{"a": "1", "c": "3"})

	names := func() map[string]bool {
		seen := map[string]bool{}
		for pages := glue.NewListRegistriesPaginator(c, &glue.ListRegistriesInput{MaxResults: aws.Int32(1)}); pages.HasMorePages(); {
			for _, entry := range peertest.Must(pages.NextPage(ctx)).Registries {
				seen[*entry.RegistryName] = true
			}
		}
		delete(seen, "default-registry")
		return seen
	}
	peertest.Must(c.CreateRegistry(ctx, &glue.CreateRegistryInput{RegistryName: new("other")}))
	equal(t, names(), map[string]bool{"shop": true, "other": true})
	equal(t, peertest.Must(c.DeleteRegistry(ctx, &glue.DeleteRegistryInput{RegistryId: shop})).Status, types.RegistryStatusDeleting)
	equal(t, names(), map[string]bool{"other": true})
}

func TestSchemas(t *testing.T) {
	c, made := start(t)
	ctx := t.Context()
	equal(t, []int64{*made.SchemaCheckpoint, *made.LatestSchemaVersion, *made.NextSchemaVersion}, []int64{1, 1, 2})
	peertest.Must(c.RegisterSchemaVersion(ctx, &glue.RegisterSchemaVersionInput{SchemaId: things, SchemaDefinition: second}))
	// As Terraform does it.
	byARN := &types.SchemaId{SchemaArn: made.SchemaArn}
	peertest.Must(c.UpdateSchema(ctx, &glue.UpdateSchemaInput{SchemaId: byARN, SchemaVersionNumber: latest, Compatibility: types.CompatibilityFullAll}))
	got := peertest.Must(c.GetSchema(ctx, &glue.GetSchemaInput{SchemaId: byARN}))
	equal(t, got.Compatibility, types.CompatibilityFullAll)
	equal(t, *got.SchemaCheckpoint, 2)
	equal(t, peertest.Must(c.ListSchemas(ctx, &glue.ListSchemasInput{RegistryId: shop})).Schemas[0].SchemaArn, made.SchemaArn)
	equal(t, peertest.Must(c.DeleteSchema(ctx, &glue.DeleteSchemaInput{SchemaId: things})).Status, types.SchemaStatusDeleting)
	equal(t, len(peertest.Must(c.ListSchemas(ctx, &glue.ListSchemasInput{RegistryId: shop})).Schemas), 0)
}

func TestVersions(t *testing.T) {
	c, _ := start(t)
	ctx := t.Context()
	added := peertest.Must(c.RegisterSchemaVersion(ctx, &glue.RegisterSchemaVersionInput{SchemaId: things, SchemaDefinition: second}))
	equal(t, *added.VersionNumber, 2)
	equal(t, added.Status, types.SchemaVersionStatusAvailable)
	equal(t, peertest.Must(c.GetSchemaVersion(ctx, &glue.GetSchemaVersionInput{SchemaVersionId: added.SchemaVersionId})).SchemaDefinition, second)
	found := peertest.Must(c.GetSchemaByDefinition(ctx, &glue.GetSchemaByDefinitionInput{SchemaId: things, SchemaDefinition: second}))
	equal(t, found.SchemaVersionId, added.SchemaVersionId)
	failed := peertest.Must(c.RegisterSchemaVersion(ctx, &glue.RegisterSchemaVersionInput{SchemaId: things, SchemaDefinition: breaking}))
	equal(t, failed.Status, types.SchemaVersionStatusFailure)

	diff := peertest.Must(c.GetSchemaVersionsDiff(ctx, &glue.GetSchemaVersionsDiffInput{
		SchemaId: things, FirstSchemaVersionNumber: one, SecondSchemaVersionNumber: latest, SchemaDiffType: types.SchemaDiffTypeSyntaxDiff,
	}))
	var patch []struct{ Op string }
	equal(t, json.Unmarshal([]byte(*diff.Diff), &patch), nil)
	equal(t, patch, []struct{ Op string }{{"add"}})

	for text, want := range map[string]bool{*first: true, "{": false} {
		got := peertest.Must(c.CheckSchemaVersionValidity(ctx, &glue.CheckSchemaVersionValidityInput{DataFormat: types.DataFormatAvro, SchemaDefinition: &text}))
		equal(t, got.Valid, want)
	}

	equal(t, len(peertest.Must(c.ListSchemaVersions(ctx, &glue.ListSchemaVersionsInput{SchemaId: things})).Schemas), 2)
	equal(t, len(peertest.Must(c.DeleteSchemaVersions(ctx, &glue.DeleteSchemaVersionsInput{SchemaId: things, Versions: new("2")})).SchemaVersionErrors), 0)
	equal(t, len(peertest.Must(c.ListSchemaVersions(ctx, &glue.ListSchemaVersionsInput{SchemaId: things})).Schemas), 1)
}

func TestVersionMetadata(t *testing.T) {
	c, made := start(t)
	ctx, id := t.Context(), made.SchemaVersionId
	query := &glue.QuerySchemaVersionMetadataInput{SchemaId: things, SchemaVersionNumber: one}
	equal(t, peertest.Must(c.PutSchemaVersionMetadata(ctx, &glue.PutSchemaVersionMetadataInput{SchemaVersionId: id, MetadataKeyValue: owner})).SchemaArn, made.SchemaArn)
	equal(t, peertest.Must(c.QuerySchemaVersionMetadata(ctx, query)).MetadataInfoMap["owner"].MetadataValue, owner.MetadataValue)
	peertest.Must(c.RemoveSchemaVersionMetadata(ctx, &glue.RemoveSchemaVersionMetadataInput{SchemaVersionId: id, MetadataKeyValue: owner}))
	equal(t, len(peertest.Must(c.QuerySchemaVersionMetadata(ctx, query)).MetadataInfoMap), 0)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", peertest.Must(json.Marshal(got)), peertest.Must(json.Marshal(want)))
	}
}
