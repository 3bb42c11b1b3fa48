//go:build awssdk

package awssdk

import (
	"errors"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/smithy-go"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

func TestAnAccessKey(t *testing.T) {
	server := servertest.Start(t, servertest.WithAdminKey)
	secret := server.NewKey("shop", "writer:orders-*")
	with := func(id, secret string) *glue.Client {
		return newClient(server, aws.Credentials{AccessKeyID: id, SecretAccessKey: secret})
	}
	create := func(c *glue.Client, name string) (*glue.CreateSchemaOutput, error) {
		return c.CreateSchema(t.Context(), &glue.CreateSchemaInput{SchemaName: &name, DataFormat: types.DataFormatAvro, SchemaDefinition: first})
	}
	c, denied := with("shop", secret), raises[*types.AccessDeniedException](t)
	made := peertest.Must(create(c, "orders-new"))
	equal(t, peertest.Must(c.GetSchemaVersion(t.Context(), &glue.GetSchemaVersionInput{SchemaVersionId: made.SchemaVersionId})).SchemaDefinition, first)
	denied(create(c, "wages"))
	denied(c.DeleteSchema(t.Context(), &glue.DeleteSchemaInput{SchemaId: &types.SchemaId{SchemaArn: made.SchemaArn}}))
	for code, stranger := range map[string]*glue.Client{"InvalidSignatureException": with("shop", "wrong"), "UnrecognizedClientException": with("nobody", secret)} {
		_, err := create(stranger, "orders-other")
		if typed, ok := errors.AsType[smithy.APIError](err); !ok || typed.ErrorCode() != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}
