package registry

import (
	"slices"
)

// deleteForGood purges versions of a subject; its config and mode go with the last.
func (s *Snapshot) deleteForGood(held *subject, going []*Version) []change {
	changes := s.purge(going)
	if len(going) < len(held.versions) || held.name.isContext() {
		return changes
	}
	return append(changes, s.removeSettings(held.name)...)
}

func (s *Snapshot) removeSettings(name Name) (changes []change) {
	if _, set := s.configs.Get(name.String()); set {
		changes = append(changes, setConfig{scope: name})
	}
	if _, set := s.modes.Get(name.String()); set {
		changes = append(changes, scopedMode{scope: name})
	}
	return changes
}

// removeDetails removes a subject's record and its failed versions.
func (s *Snapshot) removeDetails(name Name) []change {
	changes := removeFailures(s.failuresOf(name))
	if s.subjectDetails.get(name.String()) != nil {
		changes = append(changes, setSubjectDetails{name: name})
	}
	return changes
}

// settleDetails removes the details of a subject that loses all its versions. In
// another, it keeps the checkpoint from lying above numbers that will be used again.
func (s *Snapshot) settleDetails(held *subject, goes map[*Version]bool) []change {
	for v := range held.newestFirst(WithDeleted) {
		if goes[v] {
			continue
		}
		if s.checkpoint(held.name) <= v.Number {
			return nil
		}
		lowered := *s.subjectDetails.get(held.name.String())
		lowered.Checkpoint = v.Number
		return []change{setSubjectDetails{held.name, &lowered}}
	}
	return s.removeDetails(held.name)
}

// purge removes versions with what belongs to them, and retires the ids that no
// other version holds. Those of one subject come together.
func (s *Snapshot) purge(going []*Version) []change {
	changes := s.removeVersions(going)
	goes, seen := setOf(going), map[*Schema]bool{}
schemas:
	for i, v := range going {
		if i == 0 || v.Subject != going[i-1].Subject {
			changes = append(changes, s.settleDetails(s.subject(v.Subject), goes)...)
		}
		if seen[v.Schema] {
			continue
		}
		seen[v.Schema] = true
		key := v.Schema.key()
		for holder := range s.holders.of(v.Schema) {
			if !goes[holder] {
				continue schemas
			}
		}
		changes = append(changes, setSchema{key: key}, retireID{key, v.Schema.meaning()})
	}
	return changes
}

func (s *Snapshot) removeVersions(going []*Version) []change {
	var changes []change
	// From the top down, since a subject's last version is the cheapest to take out.
	for _, v := range slices.Backward(going) {
		changes = append(changes, setVersion{subject: v.Subject, number: v.Number})
		if v.hasSource {
			changes = append(changes, setSource{key: sourceKey(v.Created, v.UUID)})
		}
		// Not [Snapshot.Labels]: in an import the UUID may already lead to a successor.
		if s.labels.get(string(v.UUID[:])) != nil {
			changes = append(changes, setLabels{version: v.UUID})
		}
	}
	return changes
}
