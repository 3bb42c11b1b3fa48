package encrypt

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"

	"github.com/tink-crypto/tink-go/v2/aead/subtle"
)

// KMS wraps data keys with keys that it never hands out. Its answers are
// cached. It must be safe for concurrent use. To share keys with
// Confluent's clients, call the service's own encrypt and decrypt with no
// associated data.
type KMS interface {
	// Type is the "encrypt.kms.type" that it serves, such as "aws-kms".
	Type() string
	Wrap(ctx context.Context, key KMSKey, dataKey []byte) (wrapped []byte, err error)
	Unwrap(ctx context.Context, key KMSKey, wrapped []byte) (dataKey []byte, err error)
}

// KMSKey names a key in a KMS. It comes from the registry: where ids are
// addresses, check the host before sending it credentials.
type KMSKey struct {
	ID string
	// Properties are the KEK's kmsProps.
	Properties map[string]string
}

// Local returns the KMS of type "local-kms", whose one key is derived from a
// secret, whatever the key's id. The derivation is fast, so the secret must be
// random and not a password.
func Local(secret string) (KMS, error) {
	if secret == "" {
		return nil, errors.New("the local key's secret is empty")
	}
	const keySize = 16
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "", keySize)
	if err != nil {
		return nil, err
	}
	gcm, err := subtle.NewAESGCM(key)
	if err != nil {
		return nil, err
	}
	return local{gcm}, nil
}

type local struct{ gcm *subtle.AESGCM }

func (local) Type() string { return "local-kms" }

func (l local) Wrap(_ context.Context, _ KMSKey, dataKey []byte) ([]byte, error) {
	return l.gcm.Encrypt(dataKey, nil)
}

func (l local) Unwrap(_ context.Context, _ KMSKey, wrapped []byte) ([]byte, error) {
	dataKey, err := l.gcm.Decrypt(wrapped, nil)
	if err != nil {
		return nil, errors.New("it was wrapped with another secret")
	}
	return dataKey, nil
}
