package auth_test

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func sign(t testing.TB, r *http.Request, body, id, secret, service string, at time.Time) *http.Request {
	t.Helper()
	hash := sha256.Sum256([]byte(body))
	must(t, v4.NewSigner().SignHTTP(t.Context(), aws.Credentials{AccessKeyID: id, SecretAccessKey: secret}, r, hex.EncodeToString(hash[:]), service, "eu-west-1", at))
	return r
}

func TestSignaturesOfTheAWSSigner(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey, func(c *server.Config) { c.MaxRequestBytes = 1000 })
	secret, now := newKey(t, s, "shop", "reader"), time.Now()
	const body = `{"MaxResults":1}`
	call := func(path string) *http.Request {
		return request(t, s, "POST", path, body, "X-Amz-Target", "AWSGlue.ListRegistries", "X-Note", "two   words")
	}
	signed := func(id, secret string, at time.Time) answer {
		return do(t, s.Client, sign(t, call("/"), body, id, secret, "glue", at))
	}
	signed("shop", secret, now).is(t, 200)
	signed("shop", secret, now.Add(-4*time.Minute)).is(t, 200)
	signed("admin", servertest.AdminKey, now).is(t, 200)
	signed("admin", newKey(t, s, "admin", "reader"), now).is(t, 200)
	signed("admin", secret, now).is(t, 401)
	signed("shop", secret+"x", now).is(t, 401, "InvalidSignatureException")
	signed("nobody", secret, now).is(t, 401, "UnrecognizedClientException")
	signed("shop", secret, now.Add(-6*time.Minute)).is(t, 401, "Signature expired")
	signed("shop", secret, now.Add(6*time.Minute)).is(t, 401, "Signature expired")
	do(t, s.Client, sign(t, call("/"), body, "shop", secret, "s3", now)).is(t, 401)
	do(t, s.Client, sign(t, call("/a%20b/c?z=1&a=x%20y"), body, "shop", secret, "glue", now)).is(t, 200)

	for _, change := range []func(*http.Request){
		func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(`{"MaxResults":2}`)) },
		func(r *http.Request) { r.Header.Set("X-Amz-Target", "AWSGlue.ListSchemas") },
		func(r *http.Request) { r.Host = "localhost" },
		func(r *http.Request) { r.Header.Del("X-Amz-Date") },
	} {
		r := sign(t, call("/"), body, "shop", secret, "glue", now)
		change(r)
		do(t, s.Client, r).is(t, 401, "InvalidSignatureException")
	}
	untargeted := sign(t, request(t, s, "POST", "/", body), body, "shop", secret, "glue", now)
	untargeted.Header.Set("X-Amz-Target", "AWSGlue.ListRegistries")
	do(t, s.Client, untargeted).is(t, 401, "x-amz-target")

	create := func(body string) answer {
		return do(t, s.Client, sign(t, request(t, s, "POST", "/", body, "X-Amz-Target", "AWSGlue.CreateRegistry"), body, "shop", secret, "glue", now))
	}
	create(`{"RegistryName":"a"}`).is(t, 403, "AccessDeniedException")
	create(strings.Repeat(" ", 1001)).is(t, 400, "max-request-size")

	signed("shop", secret, now).is(t, 200)
	revoke(t, s, "shop")
	signed("shop", secret, now).is(t, 401)
	next := newKey(t, s, "shop", "reader")
	signed("shop", next, now).is(t, 200)
	signed("shop", secret, now).is(t, 401)
}

func TestAKeyCannotSignWithoutASealingKey(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey, func(c *server.Config) { c.Registry.SealingKey = "" })
	r := request(t, s, "POST", "/", "{}", "X-Amz-Target", "AWSGlue.ListRegistries")
	do(t, s.Client, sign(t, r, "{}", "shop", newKey(t, s, "shop", "reader"), "glue", time.Now())).is(t, 401, "sealing key")
}
