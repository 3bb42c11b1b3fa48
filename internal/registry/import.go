package registry

import "github.com/stempel-registry/stempel/schema"

// importVersion stores content byte for byte under the id that it had
// elsewhere, with no validation, inheritance or compatibility check.
func (s *Snapshot) importVersion(request Registration, work *workbench) (Registered, []change, error) {
	sub, err := work.submit(s, request.Subject, request.Content, false, schema.Stored)
	if err != nil {
		return Registered{}, nil, err
	}
	a, err := work.print(s, sub)
	if err != nil {
		return Registered{}, nil, err
	}
	id, context := *request.ID, request.Subject.Context
	key, sameness := numberedKey(context, id), samenessOf(sub.Content, a.prints.canonical)
	stored := s.schemas.get(key)
	if stored != nil && stored.sameness != sameness {
		return Registered{}, nil, refuse(NotPermitted, "Overwrite new schema with id %d in context %s is not permitted.", id, context)
	}
	var changes []change
	if stored == nil {
		stored, changes = s.addSchema(sub, id, a.prints, work)
	}
	if err := s.requireSameMeaning(stored); err != nil {
		return Registered{}, nil, err
	}
	held := s.subject(request.Subject)
	number := request.Version
	if number <= 0 {
		number = held.nextNumber()
	}
	taken := held.version(number)
	if err := s.requireOwnUUID(request.UUID, taken); err != nil {
		return Registered{}, nil, err
	}
	switch {
	case taken == nil:
	case taken.Schema != stored:
		return Registered{}, nil, refuse(NotPermitted, "Version %d of subject '%s' holds schema %d, and cannot be overwritten.", number, request.Subject, taken.Schema.ID)
	case taken.Deleted:
		revived := *taken
		revived.Deleted, revived.Updated = false, work.stamped().millis
		return Registered{Match: Match{Version: &revived, Exact: true}}, []change{putVersion(&revived)}, nil
	default:
		return Registered{Match: Match{Version: taken, Exact: true}}, nil, nil
	}
	return s.addVersion(sub, stored, number, request, work, changes)
}

// requireSameMeaning refuses a schema whose id once stood for another.
func (s *Snapshot) requireSameMeaning(stored *Schema) error {
	key, meaning := stored.key(), stored.meaning()
	if retired, ok := s.retired.Get(key); ok && retired != meaning {
		return refuse(NotPermitted,
			"Id %d in context %s belonged to another schema, since deleted, and messages may still carry it. Import into another context or a new store.", stored.ID, stored.Context)
	}
	return s.requireRemembered(key, meaning)
}

// meaning is what a retired id stays bound to. Sameness is not enough: once a
// schema is gone, the versions that it referred to can be replaced.
func (s *Schema) meaning() digest {
	return digester(nil).digest(s.sameness).digest(s.closure).sum()
}
