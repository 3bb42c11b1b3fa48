package registry

import (
	"context"
	"math"

	"github.com/google/uuid"
	"github.com/stempel-registry/stempel/schema"
)

// Registration asks for content to be a version of a subject.
type Registration struct {
	Subject Name
	// A blank text takes the format, text and references of the latest version.
	Content
	Digest TextDigest
	// Version is 0 for any, Latest to make the content the latest version even if
	// an older one holds it, or else the number that the new version must get.
	Version int
	// ID, if set, makes this an import.
	ID *int
	// UUID, in an import, is the one that the version had elsewhere.
	UUID      uuid.UUID
	Normalize bool
	// Force skips the compatibility check.
	Force bool
	Tags  TagChange
	Origin
}

// Registered is the version that holds a registration's content.
type Registered struct {
	Match
	// Added is set if the version is new.
	Added bool
	// Warnings are the findings that did not refuse a new version.
	Warnings []schema.Finding
}

func (Registered) isFinding() {}

// Register adds a version, unless the subject already has one with the content.
func (r *Registry) Register(ctx context.Context, request Registration) (Registered, error) {
	var err error
	if request.Content, err = request.tidy(); err != nil {
		return Registered{}, err
	}
	return write(ctx, r, request.need(), func(s *Snapshot, work *workbench) (Registered, []change, error) {
		work.takeDigest(&request.Digest)
		return s.register(request, work)
	})
}

func (s *Snapshot) register(request Registration, work *workbench) (Registered, []change, error) {
	request.Subject = s.resolve(request.Subject)
	if err := request.validate(s.settings.Limits); err != nil {
		return Registered{}, nil, err
	}
	if request.Tags.edits() || request.Tags.Propagate {
		var err error
		if request, err = work.applyTags(s, request); err != nil {
			return Registered{}, nil, err
		}
	}
	config := s.EffectiveConfig(request.Subject)
	request.Normalize = request.ID == nil && (request.Normalize || isOn(config.Normalize))
	strictness := config.strictness()
	if request.ID != nil {
		strictness = schema.Stored
	}
	// What the subject holds is found before the mode is looked at, so that
	// producers keep working against a read-only registry.
	if !isBlank(request.Text) && (request.ID != nil || !config.hasLayers()) {
		sub, err := work.submit(s, request.Subject, request.Content, request.Normalize, strictness)
		if err != nil {
			return Registered{}, nil, err
		}
		if known, err := work.match(s, sub, s.satisfying(request)); err != nil || known.Version != nil {
			return Registered{Match: known}, nil, err
		}
	}
	if err := s.requireModeFor(request); err != nil {
		return Registered{}, nil, err
	}
	if request.ID != nil {
		return s.importVersion(request, work)
	}
	return s.registerNew(request, config, work)
}

func (r Registration) validate(limits Limits) error {
	if r.Version < Latest || r.Version > math.MaxInt32 {
		return refuse(InvalidSchema, "Invalid version %d: it must be from 1 to %d, or -1.", r.Version, math.MaxInt32)
	}
	if r.ID != nil && (*r.ID < 0 || *r.ID > math.MaxInt32) {
		return refuse(InvalidSchema, "Invalid id %d: it must be from 0 to %d.", *r.ID, math.MaxInt32)
	}
	if r.ID == nil && r.UUID != uuid.Nil {
		return refuse(InvalidSchema, "A version's UUID can only be given in an import, together with an id.")
	}
	return r.Subject.validateSubject(limits)
}

// satisfying tells which versions would answer the request if they held its content.
func (s *Snapshot) satisfying(request Registration) func(*Version) bool {
	name, number, id, versionID := request.Subject, request.Version, request.ID, request.UUID
	return func(v *Version) bool {
		switch {
		case v.Deleted, id != nil && *id != v.Schema.ID, versionID != uuid.Nil && versionID != v.UUID:
			return false
		case number == Latest:
			return v == s.subject(name).version(Latest)
		}
		return number == 0 || id != nil && number == v.Number
	}
}

func (s *Snapshot) requireModeFor(request Registration) error {
	if err := s.requireWritable(request.Subject); err != nil {
		return err
	}
	switch imports := s.EffectiveMode(request.Subject).imports(); {
	case request.ID != nil && !imports:
		return wrongMode(request.Subject, "is not in import mode")
	case request.ID == nil && imports:
		return wrongMode(request.Subject, "is not in read-write mode")
	}
	return nil
}

// complete gives a request what it inherits, and looks for a version that holds the
// outcome. Afterwards the request has a Version if its content is to be stamped with one.
func (s *Snapshot) complete(request *Registration, config Config, work *workbench) (submission, Match, error) {
	latest := s.subject(request.Subject).version(Latest)
	content := request.inherit(latest, config)
	if isBlank(content.Text) && latest != nil {
		content.Format, content.Text, content.References = latest.Schema.Format, latest.Schema.Text(), latest.Schema.References
	}
	sub, err := work.submit(s, request.Subject, content, request.Normalize, config.strictness())
	if err != nil {
		return sub, Match{}, err
	}
	if _, stamped := sub.Metadata.Property(versionProperty); stamped && request.Version == 0 {
		// A stamp makes all content new, so only a repeat of the latest counts as known.
		request.Version = Latest
	}
	known, err := work.match(s, sub, s.satisfying(*request))
	return sub, known, err
}

func (s *Snapshot) registerNew(request Registration, config Config, work *workbench) (Registered, []change, error) {
	sub, known, err := s.complete(&request, config, work)
	if err != nil || known.Version != nil {
		return Registered{Match: known}, nil, err
	}
	held := s.subject(request.Subject)
	number := held.nextNumber()
	if config.Disabled && held.visible(LiveOnly) {
		return Registered{}, nil, refuse(VersioningDisabled, "Subject '%s' takes no new versions: its compatibility is DISABLED. Set a compatibility level to allow them.", request.Subject)
	}
	if err := validateTerms(sub.Metadata); err != nil {
		return Registered{}, nil, err
	}
	if request.Version != 0 {
		sub.Metadata = withVersion(sub.Metadata, number)
	}
	verdict := &Verdict{}
	if request.Force {
		_, err = work.validate(s, sub)
	} else if verdict, err = work.judge(s, sub, config, question{explain: true}); err == nil && !verdict.Compatible {
		err = verdict.refusal(request.Subject)
	}
	if err == nil {
		err = work.checkRules(s, sub, request.Rules)
	}
	if err != nil {
		return Registered{}, nil, err
	}
	if request.Version > 0 && request.Version != number {
		return Registered{}, nil, refuse(InvalidSchema, "Version is not one more than previous version: the next is %d.", number)
	}
	stored, changes, err := s.schemaFor(sub, work)
	if err != nil {
		return Registered{}, nil, err
	}
	registered, changes, err := s.addVersion(sub, stored, number, request, work, changes)
	registered.Warnings = verdict.Findings
	return registered, changes, err
}
