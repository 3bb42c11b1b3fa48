package registry

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
)

// Algorithm is the cipher that a DEK is for.
type Algorithm string

const defaultAlgorithm Algorithm = "AES256_GCM"

var algorithms = []Algorithm{"AES128_GCM", defaultAlgorithm, "AES256_SIV"}

// AllVersions selects each version of a subject's DEK.
const AllVersions = 0

// mostFormerMaterials bounds what rewraps leave behind.
const mostFormerMaterials = 16

// DEKID names a DEK. In a request, an empty Algorithm is the default one, and
// Version may be [Latest] or [AllVersions].
type DEKID struct {
	KEK       string
	Subject   Name
	Algorithm Algorithm
	Version   int
}

// DEK is a key that encrypts a subject's fields. The registry cannot unwrap it.
type DEK struct {
	DEKID
	WrappedKey
	KeyState
}

// WrappedKey is a DEK's material.
type WrappedKey struct {
	Material []byte `json:"encryptedKeyMaterial,omitempty"`
	// Former is what rewraps replaced, oldest first: nothing here can tell whether one kept the key.
	Former [][]byte `json:"formerKeyMaterial,omitempty"`
}

// rewrapped keeps the first material however many follow.
func (w WrappedKey) rewrapped(material []byte) WrappedKey {
	if bytes.Equal(material, w.Material) {
		return w
	}
	former := append(slices.Clone(w.Former), w.Material)
	if len(former) > mostFormerMaterials {
		former = slices.Delete(former, 1, 2)
	}
	return WrappedKey{material, former}
}

func (id DEKID) series() string {
	return id.KEK + separator + id.Subject.String() + separator + string(id.Algorithm) + separator
}

func (id DEKID) key() string { return id.series() + fourBytes(id.Version) }

func (id DEKID) described() string {
	text := fmt.Sprintf("%s DEK of subject '%.300s' under KEK '%.300s'", id.Algorithm, id.Subject, id.KEK)
	if id.Version > 0 {
		return fmt.Sprintf("Version %d of the %s", id.Version, text)
	}
	return "The " + text
}

func (a Algorithm) validate() error {
	if !slices.Contains(algorithms, a) {
		return refuse(InvalidEncryptionKey, "The algorithm %.40q is unknown: use AES128_GCM, AES256_GCM or AES256_SIV.", a)
	}
	return nil
}

func (d *DEK) validate(limits Limits) error {
	switch {
	case d.Subject.isContext():
		return refuse(InvalidEncryptionKey, `A DEK needs a "subject".`)
	case d.Version < 1 || d.Version > math.MaxInt32:
		return refuse(InvalidVersion, "The DEK's version %d is not from 1 to %d.", d.Version, math.MaxInt32)
	case len(d.Material) == 0:
		return refuse(InvalidEncryptionKey, `A DEK needs its "encryptedKeyMaterial": Stempel never calls a KMS, so the client makes and wraps the key.`)
	case len(d.Material) > mostKeyBytes || len(d.Former) > mostFormerMaterials:
		return refuse(InvalidEncryptionKey, "The DEK's material is past the limit of %d bytes, or of %d former ones.", mostKeyBytes, mostFormerMaterials)
	}
	return cmp.Or(d.Algorithm.validate(), d.Subject.validateSubject(limits))
}

func (s *Snapshot) deksOf(kek string) iter.Seq[*DEK] { return s.deks.under(kek + separator) }

func (s *Snapshot) hasDEK(kek string, shown Visibility) bool {
	for dek := range s.deksOf(kek) {
		if shown.Shows(dek.Deleted) {
			return true
		}
	}
	return false
}

// resolveDEK fills in the algorithm, and follows aliasForDeks or else the subject's alias.
// It reads the whole config: one that hid the alias would have a client take the wrong key.
func (s *Snapshot) resolveDEK(id DEKID) DEKID {
	id.Algorithm = cmp.Or(id.Algorithm, defaultAlgorithm)
	if config := s.whole().configs.get(id.Subject.String()); config != nil && !id.Subject.isContext() {
		if alias := cmp.Or(config.AliasForDeks, config.Alias); alias != "" {
			id.Subject = parseNameIn(id.Subject.Context, alias)
		}
	}
	return id
}

// DEKs returns what an id selects, lowest version first. Only [AllVersions] can select none.
func (s *Snapshot) DEKs(asked DEKID, shown Visibility) ([]*DEK, error) {
	asked.Algorithm = cmp.Or(asked.Algorithm, defaultAlgorithm)
	if err := asked.Algorithm.validate(); err != nil {
		return nil, err
	}
	if _, err := s.KEK(asked.KEK, shown); err != nil {
		return nil, err
	}
	var found []*DEK
	if id := s.resolveDEK(asked); s.caller.sees(asked.Subject) && s.caller.sees(id.Subject) {
		series := id.series()
		start, end := series, series+pastAll
		if id.Version > 0 {
			start, end = id.key(), id.key()
		}
		// From the top down, since most readers want the latest.
		s.whole().deks.Descend(end, func(key string, dek *DEK) bool {
			if key >= start && shown.Shows(dek.Deleted) {
				found = append(found, dek)
			}
			return key > start && (len(found) == 0 || asked.Version == AllVersions)
		})
	}
	if len(found) == 0 && asked.Version != AllVersions {
		return nil, dekNotFound(asked)
	}
	slices.Reverse(found)
	return found, nil
}

func dekNotFound(id DEKID) error {
	id.Algorithm = cmp.Or(id.Algorithm, defaultAlgorithm)
	return refuse(EncryptionKeyNotFound, "%s was not found.", id.described())
}

// DEKSubjects yields, in order, the subjects that have a DEK under a KEK.
func (s *Snapshot) DEKSubjects(kek string, shown Visibility) (iter.Seq[Name], error) {
	_, err := s.KEK(kek, shown)
	return func(yield func(Name) bool) {
		var last Name
		for dek := range s.deksOf(kek) {
			if dek.Subject != last && shown.Shows(dek.Deleted) {
				if last = dek.Subject; !yield(last) {
					return
				}
			}
		}
	}, err
}

// writeDEKs asks for a role over the subject, and over the one whose DEKs it uses.
func (r *Registry) writeDEKs(ctx context.Context, role Role, action string, id DEKID, decide decision[*DEK]) (*DEK, error) {
	return writeKeys(ctx, r, need{role: role, name: id.Subject, action: action}, func(s *Snapshot, work *workbench) (*DEK, []change, error) {
		if caller := s.callerIn(ctx); !caller.may(role, s.resolveDEK(id).Subject) {
			return nil, nil, caller.forbid(fmt.Sprintf("%s the subject that '%.200s' is an alias for", action, id.Subject), role)
		}
		return decide(s.For(ctx), work)
	})
}

// NewDEK asks for a DEK.
type NewDEK struct {
	DEKID
	Material []byte
	Deleted  bool
	// Rewrap lets an owner replace the material of a DEK that exists.
	Rewrap bool
}

// CreateDEK refuses a DEK that exists, even if it is soft-deleted, so that of two
// racing clients one wins and the other reads that key.
func (r *Registry) CreateDEK(ctx context.Context, request NewDEK) (*DEK, error) {
	role, action := Writer, "create a DEK for"
	if request.Rewrap {
		role, action = Owner, "rewrap a DEK of"
	}
	return r.writeDEKs(ctx, role, action, request.DEKID, func(s *Snapshot, work *workbench) (*DEK, []change, error) {
		dek := &DEK{s.resolveDEK(request.DEKID), WrappedKey{Material: request.Material}, KeyState{work.stamped().millis, request.Deleted, auditedOrigin(ctx).Author}}
		if err := dek.validate(s.settings.Limits); err != nil {
			return nil, nil, err
		}
		if kek, err := s.KEK(dek.KEK, WithDeleted); err != nil || kek.Deleted && !dek.Deleted {
			return nil, nil, kekNotFound(dek.KEK)
		}
		switch old := s.deks.get(dek.key()); {
		case old == nil && s.isFullOfDEKs(dek.DEKID):
			return nil, nil, refuse(TooManyEncryptionKeys, "Subject '%s' has reached the limit of %d DEKs under this KEK.", dek.Subject, mostKeys)
		case old == nil:
		case request.Rewrap, old.Deleted != dek.Deleted && bytes.Equal(old.Material, dek.Material) && s.callerIn(ctx).may(Owner, dek.Subject):
			dek.WrappedKey = old.rewrapped(dek.Material)
		case old.Deleted:
			return nil, nil, refuse(EncryptionKeyExists, "%s exists, soft-deleted. Messages may need it: undelete it, or use the next version.", old.described())
		default:
			return nil, nil, refuse(EncryptionKeyExists, "%s already exists.", old.described())
		}
		return dek, []change{setDEK{dek.DEKID, dek}}, nil
	})
}

func (s *Snapshot) isFullOfDEKs(id DEKID) bool {
	if s.deks.Len() < mostKeys {
		return false
	}
	count := 0
	for range s.deks.under(id.KEK + separator + id.Subject.String() + separator) {
		count++
	}
	return count >= mostKeys
}

// changeDEKs changes all that an id selects, or none.
func (r *Registry) changeDEKs(ctx context.Context, action string, id DEKID, decide func(s *Snapshot, dek *DEK, now int64) ([]change, error)) error {
	_, err := r.writeDEKs(ctx, Owner, action, id, func(s *Snapshot, work *workbench) (_ *DEK, changes []change, _ error) {
		selected, err := s.DEKs(id, WithDeleted)
		if len(selected) == 0 {
			return nil, nil, cmp.Or(err, dekNotFound(id))
		}
		for _, dek := range selected {
			more, err := decide(s, dek, work.stamped().millis)
			if err != nil {
				return nil, nil, err
			}
			changes = append(changes, more...)
		}
		return nil, changes, nil
	})
	return err
}

// DeleteDEKs deletes for good only what was soft-deleted before.
func (r *Registry) DeleteDEKs(ctx context.Context, id DEKID, permanent bool) error {
	return r.changeDEKs(ctx, "delete a DEK of", id, func(_ *Snapshot, dek *DEK, now int64) ([]change, error) {
		if permanent {
			return []change{setDEK{id: dek.DEKID}}, dek.requirePurgeable()
		}
		return dek.marked(true, now), nil
	})
}

// UndeleteDEKs needs a live KEK.
func (r *Registry) UndeleteDEKs(ctx context.Context, id DEKID) error {
	return r.changeDEKs(ctx, "undelete a DEK of", id, func(s *Snapshot, dek *DEK, now int64) ([]change, error) {
		if s.keks.get(dek.KEK).Deleted {
			return nil, refuse(KEKDeleted, "KEK '%s' must be undeleted first.", dek.KEK)
		}
		return dek.marked(false, now), nil
	})
}

func (d *DEK) marked(deleted bool, now int64) []change {
	if d.Deleted == deleted {
		return nil
	}
	dek := *d
	dek.Deleted, dek.Updated = deleted, now
	return []change{setDEK{dek.DEKID, &dek}}
}

func (d *DEK) requirePurgeable() error {
	if !d.Deleted {
		return refuse(EncryptionKeyStillLive, "%s must be soft-deleted before it is deleted for good.", d.described())
	}
	return nil
}
