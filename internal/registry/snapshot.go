package registry

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"github.com/stempel-registry/stempel/internal/store"
)

// Snapshot is all of a registry's data at one moment. Once published it never
// changes, so reads take no lock; the writer works on a fork, called a draft.
type Snapshot struct {
	settings   *Settings
	head       store.Head
	generation uint64
	// epoch counts the loads before this one; revisions compare only within one.
	epoch    uint64
	counters counters
	// caller and source are set in one that was narrowed: see [Snapshot.For].
	caller *Caller
	source *Snapshot
	// loading packs the texts of a draft that is read afresh, and is nil in its forks.
	loading *textBlocks
	// narrowedByKey spares each request of a key its copy. A draft, which still changes, has none.
	narrowedByKey *sync.Map

	// By qualified name.
	subjects       index[*subject]
	configs        index[*Config]
	modes          index[scopedMode]
	subjectDetails index[*subjectDetails]
	// customs holds the subjects whose format is Custom, which are not in subjects.
	customs index[*subject]
	// By name; the default context is not listed, but may have details.
	contexts       index[string]
	contextDetails index[*ContextDetails]
	// By UUID.
	labels   index[[]Label]
	failures index[*FailedVersion]
	// By context and id.
	schemas schemaIndex
	// retired holds the meaning of ids whose last version is gone for good.
	retired index[digest]
	// keys is by name, and revoked by the hash of the secret.
	keys    index[*Key]
	revoked index[struct{}]
	// sessions is by the hash of the token.
	sessions index[*session]
	// keks is by name, and deks by KEK, subject, algorithm and version.
	keks index[*KEK]
	deks index[*DEK]
	// migration says whether only imports may write.
	migration Migration
	// hadKeys outlasts a store that was put back.
	hadKeys bool
	// forgotten is not stored, and changes only with the epoch.
	forgotten forgottenIDs

	// The rest is derived. Each key ends in that of its value.
	keysByHash index[*Key]
	holders    holderIndex
	// deleted has the subjects whose versions are all soft-deleted.
	deleted index[struct{}]
	// byBareName has the contexts, other than the default one, in which a name is used.
	byBareName index[string]
	// referrers starts with the key of the version referred to.
	referrers                        index[*Version]
	byUUID                           *btree.BTreeG[uuidEntry]
	failuresByAge, failuresBySubject index[*FailedVersion]
}

// counters only rise.
type counters struct {
	lastID int
	// sequence counts the schemas ever stored.
	sequence int64
	// audited is the number of the newest audit entry.
	audited int64
	// pruned is the number up to which audit entries were removed for their age.
	pruned int64
	// folded is the number up to which audit records need no folding: see [Registry.foldAudit].
	folded int64
}

func emptySnapshot(settings *Settings) *Snapshot {
	return &Snapshot{
		settings: settings,
		subjects: newIndex[*subject](), configs: newIndex[*Config](), modes: newIndex[scopedMode](),
		contexts: newIndex[string](), schemas: newSchemaIndex(), retired: newIndex[digest](),
		holders: newHolderIndex(), referrers: newIndex[*Version](), byBareName: newIndex[string](), deleted: newIndex[struct{}](),
		subjectDetails: newIndex[*subjectDetails](), customs: newIndex[*subject](), contextDetails: newIndex[*ContextDetails](),
		labels: newIndex[[]Label](), byUUID: newUUIDIndex(), failures: newIndex[*FailedVersion](),
		keks: newIndex[*KEK](), deks: newIndex[*DEK](), sessions: newIndex[*session](),
		keys: newIndex[*Key](), keysByHash: newIndex[*Key](), revoked: newIndex[struct{}](),
		failuresByAge: newIndex[*FailedVersion](), failuresBySubject: newIndex[*FailedVersion](),
	}
}

// fork returns a draft. It marks the source, so go through [Registry.draft].
func (s *Snapshot) fork() *Snapshot {
	return &Snapshot{
		settings: s.settings, head: s.head, generation: s.generation + 1, epoch: s.epoch, counters: s.counters, migration: s.migration,
		subjects: s.subjects.fork(), configs: s.configs.fork(), modes: s.modes.fork(),
		contexts: s.contexts.fork(), schemas: s.schemas.fork(), retired: s.retired.fork(), forgotten: s.forgotten,
		holders: s.holders.fork(), referrers: s.referrers.fork(), byBareName: s.byBareName.fork(), deleted: s.deleted.fork(),
		subjectDetails: s.subjectDetails.fork(), customs: s.customs.fork(), contextDetails: s.contextDetails.fork(),
		labels: s.labels.fork(), byUUID: s.byUUID.Copy(), failures: s.failures.fork(),
		keks: s.keks.fork(), deks: s.deks.fork(), sessions: s.sessions.fork(),
		keys: s.keys.fork(), keysByHash: s.keysByHash.fork(), revoked: s.revoked.fork(), hadKeys: s.hadKeys,
		failuresByAge: s.failuresByAge.fork(), failuresBySubject: s.failuresBySubject.fork(),
	}
}

func (s *Snapshot) subject(name Name) *subject { return s.subjects.get(name.String()) }

// keptName returns a name for a new version to keep: the subject's own, or a copy
// that keeps no request or record alive.
func (s *Snapshot) keptName(name Name) Name {
	if held := s.subject(name); held != nil {
		return held.name
	}
	return Name{interned(name.Context), strings.Clone(name.Subject)}
}

// setVersion stores a version in its place, or with nil removes the one there.
func (s *Snapshot) setVersion(subjects index[*subject], name Name, number int, version *Version) {
	existing := subjects.get(name.String())
	owned := s.ownSubject(name, existing)
	i, found := owned.search(number)
	var replaced *Version
	if found {
		replaced = owned.versions[i]
		s.indexVersion(owned, replaced, false)
	}
	switch {
	case version != nil && found:
		owned.versions[i] = version
	case version != nil:
		owned.versions = slices.Insert(owned.versions, i, version)
	case found:
		owned.versions = slices.Delete(owned.versions, i, i+1)
	}
	if version != nil {
		s.indexVersion(owned, version, true)
	}
	if subjects.Map == s.subjects.Map {
		s.indexLiveness(owned, replaced, version)
	}
	if present := len(owned.versions) > 0; owned != existing || !present {
		subjects.put(owned.name.String(), owned, present)
		if existing == nil || !present {
			s.indexBareName(owned.name)
		}
	}
}

// ownSubject returns a subject that this draft may change in place.
func (s *Snapshot) ownSubject(name Name, existing *subject) *subject {
	if existing != nil && existing.generation == s.generation {
		return existing
	}
	live := 0
	if existing != nil {
		name, live = existing.name, existing.live
	}
	versions := append(make([]*Version, 0, len(existing.all())+1), existing.all()...)
	return &subject{name: name, versions: versions, live: live, byDigest: existing.forkDigests(), generation: s.generation}
}

func (s *Snapshot) indexVersion(owned *subject, v *Version, present bool) {
	s.indexUUIDs(v, present)
	owned.indexDigests(v, present)
	if v.Schema.Format == Custom {
		return
	}
	s.holders.put(v, present)
	for _, reference := range v.Schema.References {
		target := parseNameIn(v.Subject.Context, reference.Subject)
		s.referrers.put(numberedKey(target.String(), reference.Version)+v.Schema.key()+v.key(), v, present)
	}
}
