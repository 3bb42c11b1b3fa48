package workload

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/bench/internal/load"
)

var Glue = &API{
	name: "Glue",
	discover: func(c *load.Client, h *history) (id string, err error) {
		body := fmt.Sprintf(`{%s,"SchemaVersionNumber":{"LatestVersion":true}}`, glueSchemaID(h))
		err = c.Ask(GlueRequest(c.Server(), "GetSchemaVersion", body), load.Expect(func(got glueAnswer) error {
			id = got.SchemaVersionID
			return got.holdsLatest(h)
		}))
		return id, err
	},
	questions: map[string]apiQuestion{
		"by-id": func(server load.Endpoint, h *history, id string) ([]byte, load.Check) {
			return GlueRequest(server, "GetSchemaVersion", `{"SchemaVersionId":"`+id+`"}`), load.Expect(func(got glueAnswer) error {
				return cmp.Or(got.isAvailableAs(id), got.holdsLatest(h))
			})
		},
		"lookup":         glueSubmission("GetSchemaByDefinition"),
		"register-known": glueSubmission("RegisterSchemaVersion"),
	},
}

type glueAnswer struct {
	SchemaVersionID                      string `json:"SchemaVersionId"`
	SchemaDefinition, DataFormat, Status string
	VersionNumber                        int
}

func (got glueAnswer) isAvailableAs(id string) error {
	return cmp.Or(load.Same("the id", got.SchemaVersionID, id), load.Same("the status", got.Status, "AVAILABLE"))
}

func (got glueAnswer) holdsLatest(h *history) error {
	return cmp.Or(load.Same("the version", got.VersionNumber, h.versions), h.hasSchema(answer{Schema: got.SchemaDefinition, SchemaType: got.DataFormat}))
}

func glueSubmission(operation string) apiQuestion {
	return func(server load.Endpoint, h *history, id string) ([]byte, load.Check) {
		definition, err := json.Marshal(h.Text(h.versions))
		if err != nil {
			panic(err) // the text is ASCII
		}
		body := fmt.Sprintf(`{%s,"SchemaDefinition":%s}`, glueSchemaID(h), definition)
		return GlueRequest(server, operation, body), load.Expect(func(got glueAnswer) error { return got.isAvailableAs(id) })
	}
}

func glueSchemaID(h *history) string {
	return `"SchemaId":{"RegistryName":"default-registry","SchemaName":"` + h.Name + `"}`
}

// GlueRequest is signed once, and stays good for some minutes.
func GlueRequest(server load.Endpoint, operation, body string) []byte {
	address := url.URL{Scheme: server.URL.Scheme, Host: server.URL.Host, Path: strings.TrimSuffix(server.URL.Path, "/") + "/"}
	request := &http.Request{
		Method: http.MethodPost, URL: &address, Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)),
		Header: http.Header{"X-Amz-Target": {"AWSGlue." + operation}, "Content-Type": {"application/x-amz-json-1.1"}},
	}
	name, secret := server.Key()
	credentials, bodyHash := aws.Credentials{AccessKeyID: name, SecretAccessKey: secret}, fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	var written bytes.Buffer
	if err := cmp.Or(v4.NewSigner().SignHTTP(context.Background(), credentials, request, bodyHash, "glue", "us-east-1", time.Now()), request.Write(&written)); err != nil {
		panic(err) // neither does any I/O
	}
	return written.Bytes()
}
