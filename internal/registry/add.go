package registry

import (
	"cmp"
	"math"

	"github.com/google/uuid"
)

// schemaFor returns the schema that holds a submission's content in its
// context, and the changes that store it under a new id if there is none.
func (s *Snapshot) schemaFor(sub submission, work *workbench) (*Schema, []change, error) {
	a, err := work.print(s, sub)
	if err != nil {
		return nil, nil, err
	}
	if known := s.schemas.withSameness(sub.subject.Context, samenessOf(sub.Content, a.prints.canonical)); known != nil {
		return known, nil, nil
	}
	id, err := s.nextID()
	if err != nil {
		return nil, nil, err
	}
	sub.Text = a.canonical
	stored, changes := s.addSchema(sub, id, a.prints, work)
	return stored, changes, nil
}

func (s *Snapshot) nextID() (int, error) {
	if s.counters.lastID == math.MaxInt32 {
		return 0, refuse(NotPermitted, "No schema id is left: id %d, the highest that a message can carry, has been used.", math.MaxInt32)
	}
	return s.counters.lastID + 1, nil
}

// addSchema stores a submission's text as it stands.
func (s *Snapshot) addSchema(sub submission, id int, prints fingerprints, work *workbench) (*Schema, []change) {
	made := work.prepared(sub.Content, prints.canonical)
	stored := newSchema(sub.subject.Context, id, sub.Content, made.packed)
	stored.GUID, stored.prints, stored.sameness, stored.sequence = made.guid, prints, made.sameness, s.counters.sequence+1
	stored.closure = s.closureOf(stored.Context, sub.Format, prints.canonical, sub.References)
	return stored, []change{
		setCounters{lastID: id, sequence: stored.sequence},
		setSchema{stored.key(), stored},
	}
}

// addVersion appends to changes what makes a stored schema a version.
func (s *Snapshot) addVersion(sub submission, stored *Schema, number int, request Registration, work *workbench, changes []change) (Registered, []change, error) {
	if number > math.MaxInt32 {
		return Registered{}, nil, noNumberLeft(sub.subject)
	}
	if s.customs.get(sub.subject.String()) != nil {
		return Registered{}, nil, refuse(WrongFormat, "Subject '%s' holds %s schemas, which only Azure's API serves.", sub.subject, Custom)
	}
	if err := s.requireContextTakes(stored.Context, stored.Format); err != nil {
		return Registered{}, nil, err
	}
	if a := work.analysis; a != nil && a.submission == sub.digest {
		work.added = addition{stored, a, work.judged}
	}
	stamp := work.stamped()
	v := &Version{
		Subject: s.keptName(sub.subject), Number: number, Schema: stored, UUID: cmp.Or(request.UUID, stamp.uuid), Origin: work.signed(request.Origin),
		Created: stamp.millis, Updated: stamp.millis, submission: sub.digest, hasSource: !stored.hasText(sub.Text),
	}
	superseded := s.supersededBy(v)
	if len(superseded) > 0 {
		v.former = new([]uuid.UUID)
		for _, old := range superseded {
			*v.former = append(append(*v.former, old.formerUUIDs()...), old.UUID)
		}
	}
	changes = append(changes, s.enterContext(stored.Context, stamp.millis)...)
	changes = append(changes, putVersion(v))
	if v.hasSource {
		changes = append(changes, setSource{sourceKey(v.Created, v.UUID), sub.Text})
	}
	return Registered{Match: Match{Version: v, Exact: true}, Added: true}, append(changes, s.removeVersions(superseded)...), nil
}

func noNumberLeft(name Name) error {
	return refuse(NotPermitted, "Subject '%s' has reached the highest version number.", name)
}

// supersededBy returns the soft-deleted versions below v in its subject that
// hold its schema, and that nothing refers to.
func (s *Snapshot) supersededBy(v *Version) []*Version {
	var superseded []*Version
	for old := range s.holders.in(v.Subject, v.Schema.ID) {
		if old.Subject != v.Subject {
			break // the empty name takes in its whole context, and sorts first
		}
		if old.Deleted && old.Number < v.Number && s.requireUnreferenced([]*Version{old}, WithDeleted) == nil {
			superseded = append(superseded, old)
		}
	}
	return superseded
}
