package registry

import (
	"bytes"

	"github.com/stempel-registry/stempel/internal/store"
)

// setKey removes the record if key is nil.
type setKey struct {
	name string
	key  *Key
}

func (c setKey) applyTo(draft *Snapshot) {
	draft.hadKeys = true
	if old := draft.keys.get(c.name); old != nil {
		draft.keysByHash.Delete(string(old.hash[:]))
	}
	draft.keys.put(c.name, c.key, c.key != nil)
	if c.key != nil {
		draft.keysByHash.Set(string(c.key.hash[:]), c.key)
	}
}

func (c setKey) encode() store.Change {
	encoded := store.Change{Key: keyRecord + c.name}
	if k := c.key; k != nil {
		encoded.Value = rowWriter(nil).bytes(k.hash[:]).bytes(k.sealed).key(k)
	}
	return encoded
}

// key writes what may be shown of a key, but for its name.
func (w rowWriter) key(k *Key) rowWriter {
	w = w.number(k.Created).number(k.Expires).text(k.Creator).number(int64(len(k.Grants)))
	for _, grant := range k.Grants {
		w = w.text(grant.String())
	}
	return w
}

func (r *rowReader) key(k *Key) {
	k.Created, k.Expires, k.Creator = r.number(), r.number(), r.text()
	for left := r.number(); left > 0 && r.err == nil; left-- {
		var grant Grant
		if text := r.text(); r.err == nil {
			grant, r.err = ParseGrant(text)
		}
		k.Grants = append(k.Grants, grant)
	}
}

func decodeKey(name string, value []byte) (change, error) {
	if value == nil {
		return setKey{name: name}, nil
	}
	r, key := rowReader{rest: value}, &Key{Name: name}
	r.fill(key.hash[:])
	key.sealed = bytes.Clone(r.bytes())
	r.key(key)
	return setKey{name, key}, r.err
}

// revokeSecret keeps a revoked key's hash for good. It keeps access control on
// after the last key, and stops a restore from bringing the key back.
type revokeSecret digest

func (c revokeSecret) applyTo(draft *Snapshot) {
	draft.hadKeys = true
	draft.revoked.Set(string(c[:]), struct{}{})
}

func (c revokeSecret) encode() store.Change {
	return store.Change{Key: revokedRecord + string(c[:]), Value: []byte{}}
}
