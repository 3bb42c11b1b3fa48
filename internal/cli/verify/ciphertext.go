package verify

import (
	"bytes"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/serde/rules"
)

const (
	encryptField   = "ENCRYPT"
	encryptPayload = "ENCRYPT_PAYLOAD"
)

// leastCiphertext is the size of an empty value once encrypted: SIV adds a tag, GCM a nonce and a tag.
func leastCiphertext(rule rules.Rule) int {
	if algorithm, _ := rule.Param("encrypt.dek.algorithm"); algorithm == "AES256_SIV" {
		return 16
	}
	return 28
}

// mayBeCiphertext needs no key. Random bytes of that size are all but never text.
func mayBeCiphertext(value []byte, least int) bool {
	return len(value) >= least && (!utf8.Valid(value) || bytes.ContainsFunc(value, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
	}))
}

// clearFinder stands in for the executor of ENCRYPT, so that it is shown the
// very values that a serializer would encrypt.
type clearFinder struct {
	// found holds the fields of the present message that are in the clear.
	found   []string
	decoded []byte
	// declared holds the names that may be shown: in JSON, a path can hold a message's own keys.
	declared map[string]bool
}

func (*clearFinder) Type() string { return encryptField }

func (f *clearFinder) Bind(_ context.Context, rule rules.Rule) (rules.FieldFunc, error) {
	least := leastCiphertext(rule)
	return func(_ context.Context, field *rules.Field, value any) (any, error) {
		if !f.isHidden(value, least) && !slices.Contains(f.found, field.FullName) {
			f.found = append(f.found, field.FullName)
		}
		return value, nil
	}, nil
}

// isHidden passes an empty value, which in Protobuf is an absent one.
func (f *clearFinder) isHidden(value any, least int) bool {
	switch value := value.(type) {
	case []byte:
		return len(value) == 0 || mayBeCiphertext(value, least)
	case string:
		var err error
		f.decoded, err = base64.StdEncoding.AppendDecode(f.decoded[:0], []byte(value))
		// A long number or a digest is base64 too.
		isHex := strings.Trim(value, "0123456789abcdefABCDEF") == ""
		return value == "" || err == nil && !isHex && mayBeCiphertext(f.decoded, least)
	}
	return false
}
