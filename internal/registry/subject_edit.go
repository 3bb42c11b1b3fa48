package registry

import (
	"cmp"
	"context"
)

// SubjectEdit changes a subject. A zero field changes nothing.
type SubjectEdit struct {
	Edit
	// Disable refuses every further version, until a level is set through any API.
	Disable bool
	// Checkpoint is the number of a live version, or Latest.
	Checkpoint int
}

// NewSubject asks for a subject that does not exist yet, in a context that does.
type NewSubject struct {
	// Definition needs a Format. With an empty Text the subject gets no version.
	Definition
	Origin
	Edit
	Disable bool
}

// CreateSubject stores a subject's record, level and first version, all or none.
// Of racing calls one wins, and the others fail as AlreadyExists. A caller below
// Owner gets its level only if that is stricter than the inherited one.
func (r *Registry) CreateSubject(ctx context.Context, request NewSubject) (SubjectInfo, error) {
	return write(ctx, r, onSubject(Writer, "create", request.Subject), func(s *Snapshot, work *workbench) (SubjectInfo, []change, error) {
		work.takeDigest(&request.Digest)
		return s.createSubject(request, work)
	})
}

func (s *Snapshot) createSubject(request NewSubject, work *workbench) (SubjectInfo, []change, error) {
	name, err := s.admit(request.Subject)
	switch {
	case err != nil:
		return SubjectInfo{}, nil, err
	case s.formatOf(name) != "":
		return SubjectInfo{}, nil, refuse(AlreadyExists, "Subject '%s' already exists.", name)
	case request.Format == Custom || !knownFormat(request.Format):
		return SubjectInfo{}, nil, refuse(WrongFormat, "A subject cannot be created with the format %.40q.", request.Format)
	}
	request = s.temper(s.callerIn(work.ctx), name, request)
	now, number := work.stamped().millis, s.subject(name).nextNumber()
	details, invalid := Details{Created: now}.edited(request.Edit, now)
	changes, err := s.setLevel(name, request.Level, request.Disable)
	registration := Registration{Subject: name, Content: Content{Format: request.Format, Text: request.Text}, Origin: request.Origin}
	if err = cmp.Or(s.requireModeFor(registration), s.requireContextTakes(name.Context, request.Format), invalid, err); err != nil {
		return SubjectInfo{}, nil, err
	}
	config := s.EffectiveConfig(name)
	if len(changes) > 0 {
		own := changes[0].(setConfig).config
		config.Level, config.Disabled = own.Level, own.Disabled
	}
	info := SubjectInfo{Name: name, Details: details, Format: request.Format, Level: config.Level, Disabled: config.Disabled, Checkpoint: number, Next: number}
	changes = append(changes, setSubjectDetails{name, &subjectDetails{details, request.Format, number}})
	if request.Text == "" {
		return info, append(changes, s.enterContext(name.Context, now)...), nil
	}
	registered, first, err := s.register(registration, work)
	info.Latest, info.Next = registered.Version, number+1
	return info, append(changes, first...), err
}

// admit returns the name that a write is about, if a subject can be stored under
// it without making a context.
func (s *Snapshot) admit(name Name) (Name, error) {
	if name.isContext() {
		return name, refuse(InvalidSubject, "The subject name is empty.")
	}
	if err := cmp.Or(s.requireContext(name.Context), name.requireSpellable()); err != nil {
		return name, err
	}
	name = s.resolve(name)
	return name, name.validateSubject(s.settings.Limits)
}

// UpdateSubject changes a subject that [Snapshot.DescribeSubject] finds, and returns
// its name. A new level or checkpoint does not recheck the versions that it has.
func (r *Registry) UpdateSubject(ctx context.Context, name Name, edit SubjectEdit) (Name, error) {
	return write(ctx, r, onSubject(Owner, "change", name), func(s *Snapshot, work *workbench) (Name, []change, error) {
		info, err := s.DescribeSubject(name)
		if err != nil {
			return name, nil, err
		}
		record := &subjectDetails{Format: info.Format, Checkpoint: s.checkpoint(info.Name)}
		if edit.Checkpoint != 0 && (edit.Checkpoint != Latest || info.Latest != nil) {
			v := s.subject(info.Name).visibleVersion(edit.Checkpoint, LiveOnly)
			if v == nil {
				return name, nil, versionNotFound(edit.Checkpoint)
			}
			record.Checkpoint = v.Number
		}
		changes, invalid := s.setLevel(info.Name, edit.Level, edit.Disable)
		record.Details, err = info.edited(edit.Edit, work.stamped().millis)
		return info.Name, append(changes, setSubjectDetails{info.Name, record}), cmp.Or(s.requireWritable(info.Name), invalid, err)
	})
}
