package registry

import (
	"bytes"
	"cmp"
	"slices"
)

// takeKEK keeps the key in the KMS while DEKs depend on it: they could not be unwrapped.
func (b *bulk) takeKEK(record Record) error {
	old, kek := b.keks.get(record.KEK), record.EncryptionKey.asKEK(record.KEK)
	switch {
	case record.Removed && old == nil:
		return nil
	case record.Removed:
		err := b.requireKEKPurgeable(old)
		if err == nil {
			b.apply(setKEK{name: old.Name})
		}
		return err
	case kek == nil:
		return lacks("encryptionKey")
	}
	if err := kek.validate(); err != nil {
		return err
	}
	if old != nil {
		if !old.sameKey(kek.KMSKey) && (!record.Replace || b.hasDEK(kek.Name, WithDeleted)) {
			return refuse(EncryptionKeyExists, "KEK '%s' stands for another key in a KMS here.", kek.Name)
		}
		if len(kek.Holders) == 0 {
			kek.Holders = old.Holders
		}
		if old.equal(kek.KMSKey) && old.Deleted == kek.Deleted && slices.Equal(old.Holders, kek.Holders) {
			return nil
		}
	}
	kek.Updated = cmp.Or(kek.Updated, b.work.stamped().millis)
	b.apply(setKEK{kek.Name, kek})
	return nil
}

func (b *bulk) takeDEK(subject Name, record Record) error {
	id := DEKID{record.KEK, subject, cmp.Or(Algorithm(record.Algorithm), defaultAlgorithm), record.Version}
	old, dek := b.deks.get(id.key()), record.EncryptionKey.asDEK(id)
	switch {
	case record.Removed && (old == nil || old.DEKID != id):
		return nil
	case record.Removed:
		err := old.requirePurgeable()
		if err == nil {
			b.apply(setDEK{id: id})
		}
		return err
	case dek == nil:
		return lacks("encryptionKey")
	}
	if err := dek.validate(b.settings.Limits); err != nil {
		return err
	}
	switch {
	// A dry run does not see the KEKs of earlier ones.
	case b.keks.get(id.KEK) == nil && !b.dryRun:
		return kekNotFound(id.KEK)
	case old == nil:
	case !bytes.Equal(old.Material, dek.Material) && !record.Replace:
		return refuse(EncryptionKeyExists, "%s has other material here, and messages may need it.", id.described())
	case bytes.Equal(old.Material, dek.Material) && old.Deleted == dek.Deleted:
		return nil
	default:
		dek.WrappedKey = old.rewrapped(dek.Material)
	}
	dek.Updated = cmp.Or(dek.Updated, b.work.stamped().millis)
	b.apply(setDEK{id, dek})
	return nil
}
