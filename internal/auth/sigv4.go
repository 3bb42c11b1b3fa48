package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	signatureScheme = "AWS4-HMAC-SHA256"
	amzTime         = "20060102T150405Z"
	amzDateLength   = len("20060102")
	mostSkew        = 5 * time.Minute
	// adminKeyID is the access key id that goes with the admin key.
	adminKeyID = "admin"
)

// Body reads a request's body within the server's limits, and keeps it for the API.
type Body interface{ WholeBody() ([]byte, error) }

// signature is what a request says of how it was signed.
type signature struct {
	// credential is the key id, a slash and the scope: DATE/REGION/glue/aws4_request.
	credential, keyID, scope string
	headers, time            string
	mac                      []byte
}

// signer checks the signatures of one key in one scope.
type signer struct {
	secret string
	macs   sync.Pool
}

// signers holds those that have fitted a signature, by credential. It spares a
// request the unsealing of its secret and four rounds of HMAC.
type signers = *cache.Cache[string, *signer]

func newSigners() signers { return cache.ByCount[string, *signer](10_000) }

func newSigner(secret, scope string) *signer {
	key := []byte("AWS4" + secret)
	for part := range strings.SplitSeq(scope, "/") {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return &signer{secret: secret, macs: sync.Pool{New: func() any { return hmac.New(sha256.New, key) }}}
}

func (s *signer) made(signed signature, text []byte) bool {
	mac := s.macs.Get().(hash.Hash)
	defer s.macs.Put(mac)
	mac.Reset()
	mac.Write(text)
	return hmac.Equal(mac.Sum(nil), signed.mac)
}

func (d *Door) signed(r *http.Request, credentials string, body Body) (nobody registry.Caller, _ error) {
	signed, err := parseSignature(r, credentials)
	if err != nil {
		return nobody, err
	}
	// A stored key may have the same name.
	if signed.keyID == adminKeyID && d.adminKey != "" {
		text, err := signed.text(r, body)
		if err != nil {
			return nobody, err
		}
		if newSigner(d.adminKey, signed.scope).made(signed, text) {
			return admin, nil
		}
	}
	known, cached := d.signers.Get(signed.credential)
	var key *registry.Key
	if cached {
		key, err = d.registry.KeyBySecret(r.Context(), known.secret)
		cached = err == nil
	}
	if !cached {
		var secret string
		if key, secret, err = d.registry.SigningKey(r.Context(), signed.keyID); err != nil {
			return nobody, keyDenial(err)
		}
		known = newSigner(secret, signed.scope)
	}
	text, err := signed.text(r, body)
	if err != nil {
		return nobody, err
	}
	if !known.made(signed, text) {
		if cached {
			// Another node may have just given the name to a new key.
			d.signers.Delete(signed.credential)
		}
		return nobody, deny(WrongSignature, "The signature does not fit the request. Check the secret access key, and that no proxy changes the Host header.")
	}
	if !cached {
		d.signers.Set(strings.Clone(signed.credential), known)
	}
	return key.Caller(), nil
}

func parseSignature(r *http.Request, credentials string) (s signature, err error) {
	for part := range strings.SplitSeq(credentials, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(part), "="); name {
		case "Credential":
			s.credential = value
		case "SignedHeaders":
			s.headers = value
		case "Signature":
			s.mac, err = hex.DecodeString(value)
		}
	}
	s.keyID, s.scope, _ = strings.Cut(s.credential, "/")
	s.time = r.Header.Get("X-Amz-Date")
	at, timeErr := time.Parse(amzTime, s.time)
	const longestScope = 128
	switch now := time.Now(); {
	case err != nil || len(s.mac) != sha256.Size || timeErr != nil:
		return s, deny(WrongSignature, "SigV4 needs Credential, SignedHeaders and Signature in the Authorization header, and an X-Amz-Date header.")
	case len(s.scope) > longestScope || strings.Count(s.scope, "/") != 3 || !strings.HasPrefix(s.scope, s.time[:amzDateLength]) || !strings.HasSuffix(s.scope, "/glue/aws4_request"):
		return s, deny(WrongSignature, "The credential must be NAME/DATE/REGION/glue/aws4_request, with the date of X-Amz-Date.")
	case !s.covers("host") || !s.covers("x-amz-target"):
		return s, deny(WrongSignature, "The signed headers must include host and x-amz-target.")
	case now.Sub(at).Abs() > mostSkew:
		// SDKs know AWS's first words, and correct their clocks.
		return s, deny(WrongSignature, "Signature expired: %s is more than %v from the registry's time, %s.", at.Format(amzTime), mostSkew, now.UTC().Format(amzTime))
	}
	return s, nil
}

func (s signature) covers(header string) bool {
	for name := range strings.SplitSeq(s.headers, ";") {
		if name == header {
			return true
		}
	}
	return false
}

// text is AWS's "string to sign". The body's hash is never taken from a header.
func (s signature) text(r *http.Request, body Body) ([]byte, error) {
	payload, err := body.WholeBody()
	if err != nil {
		return nil, err
	}
	text := appendLines(make([]byte, 0, 512), r.Method, canonicalPath(r.URL), canonicalQuery(r.URL))
	// Names that rise cannot repeat, so the text is no longer than the request.
	var last string
	for name := range strings.SplitSeq(s.headers, ";") {
		if name <= last || name != strings.ToLower(name) {
			return nil, deny(WrongSignature, "SignedHeaders must be sorted, in lower case, and name each header once.")
		}
		last = name
		text = append(appendHeader(append(append(text, name...), ':'), r, name), '\n')
	}
	text = appendHash(appendLines(text, "", s.headers), payload)
	return appendHash(appendLines(text[len(text):], signatureScheme, s.time, s.scope), text), nil
}

func appendLines(text []byte, lines ...string) []byte {
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	return text
}

func appendHash(text, of []byte) []byte {
	sum := sha256.Sum256(of)
	return hex.AppendEncode(text, sum[:])
}

func appendHeader(text []byte, r *http.Request, name string) []byte {
	switch name {
	case "host":
		return append(text, r.Host...)
	case "content-length":
		return strconv.AppendInt(text, r.ContentLength, 10)
	}
	for i, value := range r.Header.Values(name) {
		if i > 0 {
			text = append(text, ',')
		}
		for strings.Contains(value, "  ") {
			value = strings.ReplaceAll(value, "  ", " ")
		}
		text = append(text, value...)
	}
	return text
}

// canonicalPath escapes the path a second time, as every service but S3 wants.
func canonicalPath(address *url.URL) string {
	if address.Path == "/" {
		return "/"
	}
	return strings.ReplaceAll(url.QueryEscape(address.EscapedPath()), "%2F", "/")
}

// canonicalQuery sorts by name and then by value, both as they are escaped.
func canonicalQuery(address *url.URL) string {
	if address.RawQuery == "" {
		return ""
	}
	// A zero byte sorts a name before the longer ones that start with it.
	pairs := strings.Split(strings.NewReplacer("+", "%20", "=", "\x00").Replace(address.Query().Encode()), "&")
	slices.Sort(pairs)
	return strings.ReplaceAll(strings.Join(pairs, "&"), "\x00", "=")
}
