package encrypt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/client"
)

// keySource fetches, creates and unwraps the keys of one rule on one subject.
type keySource struct {
	executor
	params
	client  *client.Client
	subject string
}

func (s keySource) describe() string {
	return fmt.Sprintf("the %s key of subject %q under KEK %q", s.algorithm, s.subject, s.kekName)
}

// readingKey also takes soft-deleted keys, which are retired and not destroyed.
func (s keySource) readingKey(ctx context.Context, version int) (*dataKey, error) {
	kek, err := s.client.KEK(ctx, client.KEKRequest{Name: s.kekName, Deleted: true})
	if err = s.checkKEK(kek, err); err != nil {
		return nil, err
	}
	dek, err := s.fetchDEK(ctx, version)
	if err != nil {
		return nil, err
	}
	return s.unwrap(ctx, kek, dek)
}

// writingKey returns an expired key beside the error, if only its replacement failed.
func (s keySource) writingKey(ctx context.Context) (*dataKey, error) {
	kek, err := s.ensureKEK(ctx)
	if err = s.checkKEK(kek, err); err != nil {
		return nil, err
	}
	version := 1
	if s.rotates() {
		version = client.Latest
	}
	dek, err := s.fetchDEK(ctx, version)
	var notReplaced error
	switch {
	case errors.Is(err, client.ErrNotFound):
		dek, err = s.createDEK(ctx, kek, 1)
	case err != nil || !s.rotates():
	case dek.Deleted:
		dek, err = s.createDEK(ctx, kek, dek.Version+1)
	case !s.now().Before(s.expiry(dek)):
		var next client.DEK
		if next, notReplaced = s.createDEK(ctx, kek, dek.Version+1); notReplaced == nil {
			dek = next
		}
	}
	if err != nil {
		return nil, err
	}
	if dek.Deleted {
		return nil, fmt.Errorf("%s is deleted: undelete it, or name another KEK", s.describe())
	}
	key, err := s.unwrap(ctx, kek, dek)
	if err != nil {
		return nil, err
	}
	if s.rotates() {
		key.renewAt = s.expiry(dek)
	}
	return key, notReplaced
}

func (s keySource) expiry(dek client.DEK) time.Time {
	return time.UnixMilli(dek.Timestamp).UTC().AddDate(0, 0, int(s.expiryDays))
}

func isOutage(err error) bool {
	return errors.Is(err, client.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded)
}

func (s keySource) ensureKEK(ctx context.Context) (client.KEK, error) {
	request := client.KEKRequest{Name: s.kekName, Deleted: true}
	kek, err := s.client.KEK(ctx, request)
	if errors.Is(err, client.ErrNotFound) {
		if s.kmsType == "" || s.kmsKeyID == "" {
			return kek, fmt.Errorf("to create it, the rule needs %s and %s: %w", kmsTypeParam, kmsKeyParam, err)
		}
		kek, err = s.client.CreateKEK(ctx, client.KEK{Name: s.kekName, KMSType: s.kmsType, KMSKeyID: s.kmsKeyID})
		if errors.Is(err, client.ErrEncryptionKeyExists) {
			kek, err = s.client.KEK(ctx, request)
		}
	}
	if err == nil && kek.Deleted {
		err = errors.New("it is deleted: undelete it, or name another")
	}
	return kek, err
}

// checkKEK refuses a KEK that stands for another key than the rule names.
func (s keySource) checkKEK(kek client.KEK, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("KEK %q: %w", s.kekName, err)
	case s.kmsType != "" && s.kmsType != kek.KMSType:
		return fmt.Errorf("KEK %q has the KMS type %q, and the rule %q", s.kekName, kek.KMSType, s.kmsType)
	case s.kmsKeyID != "" && s.kmsKeyID != kek.KMSKeyID:
		return fmt.Errorf("KEK %q has the KMS key id %q, and the rule %q", s.kekName, kek.KMSKeyID, s.kmsKeyID)
	}
	return nil
}

func (s keySource) fetchDEK(ctx context.Context, version int) (client.DEK, error) {
	dek, err := s.client.DEK(ctx, client.DEKRequest{KEKName: s.kekName, Subject: s.subject, Version: version, Algorithm: s.algorithm, Deleted: true})
	if err != nil {
		return dek, fmt.Errorf("fetching %s: %w", s.describe(), err)
	}
	return dek, nil
}

// createDEK returns the key that the registry holds, which is another's if that one was first.
func (s keySource) createDEK(ctx context.Context, kek client.KEK, version int) (client.DEK, error) {
	request := client.CreateDEKRequest{KEKName: s.kekName, Subject: s.subject, Version: version, Algorithm: s.algorithm}
	// A registry that shares the KEK makes the key itself.
	if !kek.Shared {
		material, err := newMaterial(s.algorithm)
		if err == nil {
			request.EncryptedKeyMaterial, err = s.askKMS(ctx, kek, KMS.Wrap, material)
		}
		if err != nil {
			return client.DEK{}, fmt.Errorf("wrapping %s: %w", s.describe(), err)
		}
	}
	dek, err := s.client.CreateDEK(ctx, request)
	if errors.Is(err, client.ErrEncryptionKeyExists) {
		return s.fetchDEK(ctx, version)
	}
	if err != nil {
		return dek, fmt.Errorf("creating %s: %w", s.describe(), err)
	}
	return dek, nil
}

func (s keySource) unwrap(ctx context.Context, kek client.KEK, dek client.DEK) (_ *dataKey, err error) {
	key, material := &dataKey{version: dek.Version}, dek.KeyMaterial
	// Under a KEK that is not shared, a key in the clear could be anybody's.
	if !kek.Shared || len(material) == 0 {
		material, err = s.askKMS(ctx, kek, KMS.Unwrap, dek.EncryptedKeyMaterial)
	}
	if err == nil {
		key.cipher, err = newCipher(s.algorithm, material)
	}
	if err != nil {
		return nil, fmt.Errorf("unwrapping %s: %w", s.describe(), err)
	}
	return key, nil
}

type kmsCall func(KMS, context.Context, KMSKey, []byte) ([]byte, error)

// askKMS tries the KEK's own key, then its alternates.
func (s keySource) askKMS(ctx context.Context, kek client.KEK, call kmsCall, input []byte) ([]byte, error) {
	service, ok := s.services[kek.KMSType]
	if !ok {
		return nil, fmt.Errorf("encrypt.With was given no KMS of type %q", kek.KMSType)
	}
	ids := []string{kek.KMSKeyID}
	for id := range strings.SplitSeq(kek.KMSProps[alternatesProperty], ",") {
		if id = strings.TrimSpace(id); id != "" {
			ids = append(ids, id)
		}
	}
	var failures []error
	for _, id := range ids {
		output, err := call(service, ctx, KMSKey{ID: id, Properties: kek.KMSProps}, input)
		if err == nil {
			return output, nil
		}
		failures = append(failures, fmt.Errorf("KMS key %q: %w", id, err))
	}
	return nil, errors.Join(failures...)
}
