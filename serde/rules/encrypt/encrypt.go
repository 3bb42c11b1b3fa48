// Package encrypt runs the rules ENCRYPT and ENCRYPT_PAYLOAD, in the format of
// Confluent's clients. A subject's data key (DEK) lies in the registry, wrapped
// by a key (KEK) in a [KMS] that only producers and consumers can call.
//
// Give [With] to rules.New, and that engine to serializers and deserializers by
// serde.WithRules. [Local] is a KMS that needs only a secret.
package encrypt

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
)

// With lets an engine run both types of rule, with keys that these services wrap.
func With(services ...KMS) rules.Option { return with(time.Now, services) }

func with(now func() time.Time, services []KMS) rules.Option {
	shared := executor{now: now, services: map[string]KMS{}}
	for _, service := range services {
		shared.services[service.Type()] = service
	}
	return func(engine *rules.Engine) {
		rules.WithFieldExecutor(fieldExecutor{shared})(engine)
		rules.WithPayloadExecutor(payloadExecutor{shared})(engine)
	}
}

type executor struct {
	now      func() time.Time
	services map[string]KMS
}

// bind asks for no key yet, so that a missing one is a failure on a message,
// which the rule's onFailure may let pass to a consumer.
func (e executor) bind(rule rules.Rule) (rules.PayloadFunc, error) {
	params, err := readParams(rule)
	if err != nil {
		return nil, err
	}
	keys := newKeyring(keySource{executor: e, params: params, client: rule.Contract.Client, subject: rule.Contract.Subject})
	if rule.Contract.Phase == serde.Writing {
		return keys.encrypt, nil
	}
	return keys.decrypt, nil
}

type payloadExecutor struct{ executor }

func (payloadExecutor) Type() string { return "ENCRYPT_PAYLOAD" }

func (e payloadExecutor) Bind(_ context.Context, rule rules.Rule) (rules.PayloadFunc, error) {
	return e.bind(rule)
}

type fieldExecutor struct{ executor }

func (fieldExecutor) Type() string { return "ENCRYPT" }

func (e fieldExecutor) Bind(_ context.Context, rule rules.Rule) (rules.FieldFunc, error) {
	convert, err := e.bind(rule)
	if err != nil {
		return nil, err
	}
	if rule.Contract.Phase == serde.Writing {
		return encryptField(convert), nil
	}
	return decryptField(convert), nil
}

func encryptField(encrypt rules.PayloadFunc) rules.FieldFunc {
	return func(ctx context.Context, field *rules.Field, value any) (any, error) {
		if text, ok := value.(string); ok && field.Type == "STRING" {
			sealed, err := encrypt(ctx, []byte(text))
			return base64.StdEncoding.EncodeToString(sealed), err
		}
		if data, ok := value.([]byte); ok && field.Type == "BYTES" {
			return encrypt(ctx, data)
		}
		return nil, fmt.Errorf("only STRING and BYTES can be encrypted, not %s", field.Type)
	}
}

func decryptField(decrypt rules.PayloadFunc) rules.FieldFunc {
	return func(ctx context.Context, field *rules.Field, value any) (any, error) {
		if data, ok := value.([]byte); ok && field.Type == "BYTES" {
			return decrypt(ctx, data)
		}
		text, ok := value.(string)
		if !ok || field.Type != "STRING" {
			return value, nil
		}
		sealed, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, errors.New("the value is not encrypted: it is not base64")
		}
		plain, err := decrypt(ctx, sealed)
		if err == nil && !utf8.Valid(plain) {
			err = errors.New("the decrypted value is not UTF-8")
		}
		return string(plain), err
	}
}

// Where keys expire, a ciphertext starts with a zero and the key's version.
const versionPrefixSize = 1 + 4

func (k *keyring) encrypt(ctx context.Context, plain []byte) ([]byte, error) {
	key, err := k.get(ctx, forWriting)
	if err != nil {
		return nil, err
	}
	sealed, err := key.seal(plain, nil)
	if err != nil || !k.source.rotates() {
		return sealed, err
	}
	prefix := binary.BigEndian.AppendUint32(make([]byte, 1, versionPrefixSize+len(sealed)), uint32(key.version))
	return append(prefix, sealed...), nil
}

func (k *keyring) decrypt(ctx context.Context, sealed []byte) ([]byte, error) {
	version := uint32(1)
	if k.source.rotates() {
		if len(sealed) < versionPrefixSize || sealed[0] != 0 {
			return nil, errNoVersion
		}
		version, sealed = binary.BigEndian.Uint32(sealed[1:]), sealed[versionPrefixSize:]
		if version == 0 || version > math.MaxInt32 {
			return nil, errNoVersion
		}
	}
	key, err := k.get(ctx, int(version))
	if err != nil {
		return nil, err
	}
	plain, err := key.open(sealed, nil)
	if err != nil {
		return nil, fmt.Errorf("the value was changed, or not encrypted with version %d of %s", version, k.source.describe())
	}
	return plain, nil
}

var errNoVersion = errors.New("the value does not start with a key's version, as it must with " + expiryParam)
