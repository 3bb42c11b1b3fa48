package registry

// forgottenIDs holds, by context and id, the meaning of ids that this process has
// seen and that a store which was put back has lost. Messages may still carry them.
type forgottenIDs map[string]digest

// meaningOf returns what the id under a key stands for, or stood for until it was retired.
func (s *Snapshot) meaningOf(key string) (meaning digest, used bool) {
	if stored := s.schemas.get(key); stored != nil {
		return stored.meaning(), true
	}
	return s.retired.Get(key)
}

// forgottenIn returns the ids that s knows of and loaded does not.
func (s *Snapshot) forgottenIn(loaded *Snapshot) forgottenIDs {
	forgotten := forgottenIDs{}
	note := func(key string, meaning digest) bool {
		if _, used := loaded.meaningOf(key); !used {
			forgotten[key] = meaning
		}
		return true
	}
	for key, meaning := range s.forgotten {
		note(key, meaning)
	}
	s.retired.Scan(note)
	for stored := range s.schemas.all() {
		note(stored.key(), stored.meaning())
	}
	return forgotten
}

// requireRemembered refuses to give a forgotten id another meaning.
func (s *Snapshot) requireRemembered(key string, meaning digest) error {
	if before, ok := s.forgotten[key]; ok && before != meaning {
		context, id, _ := splitNumberedKey(key)
		return refuse(NotPermitted,
			"Id %d in context %s belonged to another schema before the store was put back, and messages may still carry it. Only that schema can have it again.", id, context)
	}
	return nil
}
