package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/go-json-experiment/json"
)

type heldBody string

func (b heldBody) WholeBody() ([]byte, error) { return []byte(b), nil }

// FuzzCredentials reads one text as a signature, as a token's claims and as a rule,
// and has AWS's signer sign a request that holds it.
func FuzzCredentials(f *testing.F) {
	f.Add("/", "Credential=k/20260101/eu/glue/aws4_request, SignedHeaders=host;x-amz-target, Signature="+strings.Repeat("0a", sha256.Size))
	f.Add("/a%20b/c?z=1&a=x%20y", "two   words")
	f.Add("/?a=2&a=1&a-b&%C3%A9", "")
	f.Add("/a.b", `{"/a":{"b":["x",1,true]},"scope":"a b","email":"a@b","email_verified":false}`)
	f.Add("/", "groups=shop -> writer:orders-*")
	f.Fuzz(func(t *testing.T, target, text string) {
		var held claims
		if json.Unmarshal([]byte(text), &held) == nil && len(held.values(target)) > len(text) {
			t.Errorf("the claim has the values %q", held.values(target))
		}
		if parsed, err := parseRules("rule", []string{text}); err == nil {
			if parsed.grants(func(string) []string { return []string{""} }) != nil || len(parsed.grants(func(string) []string { return []string{parsed[0].value} })) != 1 {
				t.Errorf("%+v does not go by its value", parsed)
			}
		}
		address, err := url.ParseRequestURI(target)
		if err != nil || address.Scheme != "" || address.Path == "*" || strings.ContainsFunc(text, unicode.IsControl) {
			return
		}
		// A header arrives without the blanks around it.
		r := &http.Request{Method: http.MethodPost, URL: address, Host: "localhost", Header: http.Header{"X-Amz-Target": {"AWSGlue.GetTags"}, "X-Note": {strings.Trim(text, " ")}}}
		hash := sha256.Sum256([]byte(text))
		if err := v4.NewSigner().SignHTTP(t.Context(), aws.Credentials{AccessKeyID: "k", SecretAccessKey: "secret"}, r, hex.EncodeToString(hash[:]), "glue", "eu", time.Now()); err != nil {
			t.Fatal(err)
		}
		verifies := func(credentials, body string) bool {
			signed, err := parseSignature(r, credentials)
			if err != nil {
				return false
			}
			text, err := signed.text(r, heldBody(body))
			return err == nil && newSigner("secret", signed.scope).made(signed, text)
		}
		credentials := strings.TrimPrefix(r.Header.Get("Authorization"), signatureScheme+" ")
		// Unlike AWS's other signers, Go's also trims the blanks of Unicode.
		if !verifies(credentials, text) && strings.TrimSpace(text) == strings.Trim(text, " ") {
			t.Error("AWS's signature is refused")
		}
		if verifies(credentials, text+" ") || verifies(text, text) || verifies(credentials+","+text, text+" ") {
			t.Error("a wrong signature is taken")
		}
	})
}
