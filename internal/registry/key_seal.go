package registry

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
)

// sealer is bound to one key's hash, so that a sealed secret fits no other record.
func (s *Settings) sealer(key *Key) (cipher.AEAD, error) {
	derived, err := hkdf.Key(sha256.New, []byte(s.SealingKey), key.hash[:], "stempel sigv4 secret", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// seal returns nothing without a sealing key.
func (s *Settings) seal(key *Key, secret string) ([]byte, error) {
	if s.SealingKey == "" {
		return nil, nil
	}
	sealer, err := s.sealer(key)
	if err != nil {
		return nil, err
	}
	return sealer.Seal(nil, nil, []byte(secret), nil), nil
}

func (s *Settings) unseal(key *Key) (string, error) {
	if !key.Signs() {
		return "", refuse(KeyCannotSign, "The key cannot sign with SigV4: it was created while the registry had no sealing key. Give the registry one, and create a new key.")
	}
	sealer, err := s.sealer(key)
	if err != nil {
		return "", err
	}
	secret, err := sealer.Open(nil, nil, key.sealed, nil)
	if err != nil {
		return "", refuse(KeyCannotSign, "The key cannot sign with SigV4: this node lacks the sealing key that it was created under.")
	}
	return string(secret), nil
}
