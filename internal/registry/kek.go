package registry

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// mostKeys bounds the KEKs of one team, and the DEKs of one subject under a KEK,
	// so that nobody can use up another's room.
	mostKeys = 20000
	// mostKeyBytes bounds a KEK's description, and a DEK's wrapped material.
	mostKeyBytes = 64 << 10
)

// KEK describes a key in a KMS, with which clients wrap their DEKs.
type KEK struct {
	Name string
	KMSKey
	KeyState
	// Holders are the grants of a creator that could not write everywhere: see kek_access.go.
	Holders []Grant
}

// KMSKey is what a KEK's creator says of it.
type KMSKey struct {
	KMSType  string            `json:"kmsType,omitzero"`
	KMSKeyID string            `json:"kmsKeyId,omitzero"`
	KMSProps map[string]string `json:"kmsProps,omitempty"`
	Doc      string            `json:"doc,omitzero"`
	// Shared is only ever asked for, and refused.
	Shared bool `json:"shared,omitzero"`
}

// KeyState is what KEKs and DEKs have in common.
type KeyState struct {
	// Updated is in Unix milliseconds. Clients rotate a DEK by it.
	Updated int64  `json:"ts,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`
	Author  string `json:"author,omitzero"`
}

var errSharedKEK = refuse(InvalidEncryptionKey,
	`Shared KEKs are not supported, since Stempel never calls a KMS or holds a key in the clear. Leave "shared" false, and give the clients access to the KMS.`)

func (k KMSKey) sameKey(other KMSKey) bool {
	return k.KMSType == other.KMSType && k.KMSKeyID == other.KMSKeyID
}

func (k KMSKey) equal(other KMSKey) bool {
	return k.sameKey(other) && k.Doc == other.Doc && maps.Equal(k.KMSProps, other.KMSProps)
}

// validate has the checks that imported KEKs pass too.
func (k *KEK) validate() error {
	size := len(k.KMSType) + len(k.KMSKeyID) + len(k.Doc)
	for name, value := range k.KMSProps {
		size += len(name) + len(value) + len(separator)
	}
	switch {
	case utf8.RuneCountInString(k.Name) > longestRuleName || !ruleName().MatchString(k.Name):
		return refuse(InvalidEncryptionKey, "The KEK's name %.300q is invalid: start with a letter or _, and go on with letters, digits, _ or -, up to %d in all.", k.Name, longestRuleName)
	case k.Shared:
		return errSharedKEK
	case k.KMSType == "":
		return refuse(InvalidEncryptionKey, `A KEK needs a "kmsType".`)
	case k.KMSKeyID == "":
		return refuse(InvalidEncryptionKey, `A KEK needs a "kmsKeyId".`)
	case size > mostKeyBytes:
		return refuse(InvalidEncryptionKey, "The KEK has %d bytes, past the limit of %d.", size, mostKeyBytes)
	}
	return nil
}

// normalized spells a known type of KMS as clients do, and checks the form of its ids.
func (k KMSKey) normalized() (KMSKey, error) {
	starts := []string{""}
	switch kind := strings.ToLower(k.KMSType); {
	case strings.HasPrefix(kind, "aws"):
		k.KMSType, starts = awsKMS, []string{"arn:aws:kms:", "arn:aws-cn:kms:", "arn:aws-us-gov:kms:"}
	case strings.HasPrefix(kind, "azure"):
		k.KMSType, starts = "azure-kms", []string{"https://"}
	case strings.HasPrefix(kind, "gcp"):
		k.KMSType, starts = "gcp-kms", []string{"projects/"}
	case kind == "hcvault":
		starts = []string{"https://", "http://"}
	}
	if !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(k.KMSKeyID, start) }) {
		return k, refuse(InvalidEncryptionKey, `The "kmsKeyId" of a key in %s starts with %s.`, k.KMSType, starts[0])
	}
	return k, nil
}

func kekNotFound(name string) error {
	return refuse(EncryptionKeyNotFound, "KEK '%.300s' not found.", name)
}

// KEK finds one that the caller may see.
func (s *Snapshot) KEK(name string, shown Visibility) (*KEK, error) {
	kek := s.keks.get(name)
	if kek == nil || !shown.Shows(kek.Deleted) || !s.kekFilter()(kek) {
		return nil, kekNotFound(name)
	}
	return kek, nil
}

// KEKs yields names in order. With prefixes, it keeps those that have a DEK for such a subject.
func (s *Snapshot) KEKs(prefixes []string, shown Visibility) iter.Seq[string] {
	visible := s.kekFilter()
	serves := func(kek *KEK) bool {
		for _, start := range prefixes {
			for _, dek := range covered(s.deks, kek.Name+separator, parsePrefix(start), "", func(_ string, dek *DEK) Name { return dek.Subject }) {
				if shown.Shows(dek.Deleted) {
					return true
				}
			}
		}
		return len(prefixes) == 0
	}
	return func(yield func(string) bool) {
		for kek := range s.keks.under("") {
			if shown.Shows(kek.Deleted) && visible(kek) && serves(kek) && !yield(kek.Name) {
				return
			}
		}
	}
}

// TestKEK can only refuse, since it is for shared keys.
func (s *Snapshot) TestKEK(name string) error {
	if _, err := s.KEK(name, LiveOnly); err != nil {
		return err
	}
	return refuse(InvalidEncryptionKey, "Only a shared KEK can be tested, and Stempel has none: it never calls a KMS.")
}

// writeKeys is a write to KEKs or DEKs. Modes do not bind it, since the producers
// of a read-only subject still need keys; a migration does.
func writeKeys[Answer any](ctx context.Context, r *Registry, needed need, decide decision[Answer]) (Answer, error) {
	return write(ctx, r, needed, func(s *Snapshot, work *workbench) (Answer, []change, error) {
		answer, changes, err := decide(s, work)
		if err == nil && len(changes) > 0 {
			err = s.requireOpen()
		}
		if err != nil {
			changes = nil
		}
		return answer, changes, err
	})
}

// CreateKEK refuses a name that is taken, but for an owner's request that differs only in deleted.
func (r *Registry) CreateKEK(ctx context.Context, name string, key KMSKey, deleted bool) (*KEK, error) {
	return writeKeys(ctx, r, need{role: Writer, action: "create a KEK", anywhere: true}, func(s *Snapshot, work *workbench) (_ *KEK, _ []change, err error) {
		caller := s.callerIn(ctx)
		kek := &KEK{name, key, KeyState{work.stamped().millis, deleted, auditedOrigin(ctx).Author}, caller.writingGrants()}
		if err := kek.validate(); err != nil {
			return nil, nil, err
		}
		if kek.KMSKey, err = key.normalized(); err != nil {
			return nil, nil, err
		}
		switch old := s.keks.get(name); {
		case old == nil && s.isFullOfKEKs(kek.Holders):
			return nil, nil, refuse(TooManyEncryptionKeys, "The limit of %d KEKs is reached.", mostKeys)
		case old == nil:
		case old.Deleted == deleted || !old.equal(kek.KMSKey) || !s.ownsKEK(caller, old):
			return nil, nil, refuse(EncryptionKeyExists, "KEK '%s' already exists.", name)
		default:
			return s.markKEK(old, deleted, work)
		}
		return kek, []change{setKEK{name, kek}}, nil
	})
}

func (s *Snapshot) isFullOfKEKs(holders []Grant) bool {
	if s.keks.Len() < mostKeys {
		return false
	}
	count := 0
	for kek := range s.keks.under("") {
		if slices.Equal(kek.Holders, holders) {
			count++
		}
	}
	return count >= mostKeys
}

// changeKEK is a write that takes the KEK's owner.
func (r *Registry) changeKEK(ctx context.Context, action, name string, decide func(*Snapshot, *KEK, *workbench) (*KEK, []change, error)) (*KEK, error) {
	return writeKeys(ctx, r, need{role: Owner, action: action + " a KEK", anywhere: true}, func(s *Snapshot, work *workbench) (*KEK, []change, error) {
		kek := s.keks.get(name)
		if caller := s.callerIn(ctx); !s.ownsKEK(caller, kek) {
			return nil, nil, caller.forbid(action+" a KEK that may serve others' subjects", Owner)
		}
		if kek == nil {
			return nil, nil, kekNotFound(name)
		}
		return decide(s, kek, work)
	})
}

// UpdateKEK patches the properties and the doc; the key in the KMS stays. Patch may be
// called more than once, and must replace values, not change them in place.
func (r *Registry) UpdateKEK(ctx context.Context, name string, patch func(*KMSKey)) (*KEK, error) {
	return r.changeKEK(ctx, "change", name, func(_ *Snapshot, old *KEK, work *workbench) (*KEK, []change, error) {
		if old.Deleted {
			return nil, nil, kekNotFound(name)
		}
		kek := *old
		patch(&kek.KMSKey)
		kek.KMSType, kek.KMSKeyID, kek.Updated = old.KMSType, old.KMSKeyID, work.stamped().millis
		if err := kek.validate(); err != nil || kek.equal(old.KMSKey) {
			return old, nil, err
		}
		return &kek, []change{setKEK{name, &kek}}, nil
	})
}

// DeleteKEK is blocked by live DEKs, and if permanent by any.
func (r *Registry) DeleteKEK(ctx context.Context, name string, permanent bool) error {
	_, err := r.changeKEK(ctx, "delete", name, func(s *Snapshot, kek *KEK, work *workbench) (*KEK, []change, error) {
		if !permanent {
			return s.markKEK(kek, true, work)
		}
		if err := s.requireKEKPurgeable(kek); err != nil {
			return nil, nil, err
		}
		return nil, []change{setKEK{name: name}}, nil
	})
	return err
}

// UndeleteKEK leaves the KEK's DEKs as they are.
func (r *Registry) UndeleteKEK(ctx context.Context, name string) error {
	_, err := r.changeKEK(ctx, "undelete", name, func(s *Snapshot, kek *KEK, work *workbench) (*KEK, []change, error) {
		return s.markKEK(kek, false, work)
	})
	return err
}

func (s *Snapshot) markKEK(old *KEK, deleted bool, work *workbench) (*KEK, []change, error) {
	if deleted && s.hasDEK(old.Name, LiveOnly) {
		return nil, nil, refuse(KEKHasDEKs, "KEK '%s' still has DEKs: delete them first.", old.Name)
	}
	if old.Deleted == deleted {
		return old, nil, nil
	}
	kek := *old
	kek.Deleted, kek.Updated = deleted, work.stamped().millis
	return &kek, []change{setKEK{kek.Name, &kek}}, nil
}

func (s *Snapshot) requireKEKPurgeable(kek *KEK) error {
	switch {
	case s.hasDEK(kek.Name, WithDeleted):
		return refuse(KEKHasDEKs, "KEK '%s' still has DEKs, live or soft-deleted.", kek.Name)
	case !kek.Deleted:
		return refuse(EncryptionKeyStillLive, "KEK '%s' must be soft-deleted before it is deleted for good.", kek.Name)
	}
	return nil
}
