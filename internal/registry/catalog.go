package registry

import (
	"iter"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// subjectDetails is the record of a subject. Most have none, and are described
// by their versions.
type subjectDetails struct {
	Details
	// Format counts only while the subject has no version.
	Format     schema.Format `json:"format"`
	Checkpoint int           `json:"checkpoint,omitzero"`
}

// SubjectInfo describes a subject.
type SubjectInfo struct {
	Name Name
	Details
	// Format is that of the latest version, if there is one.
	Format schema.Format
	// Level is its own or the one that it inherits. With Disabled it is NONE.
	Level    schema.Level
	Disabled bool
	// Checkpoint is the oldest version that a check looks at.
	Checkpoint int
	// Latest is nil for a subject that was created without a definition.
	Latest *Version
	Next   int
}

func knownFormat(format schema.Format) bool {
	return format == Custom || slices.Contains(formats.All(), format)
}

// formatOf returns "" unless the subject has a live version, or was created
// without one and has had none since.
func (s *Snapshot) formatOf(name Name) schema.Format {
	held := s.seen(name, WithCustom)
	if latest := held.version(Latest); latest != nil {
		return latest.Schema.Format
	}
	if record := s.subjectDetails.get(name.String()); record != nil && (held == nil || record.Checkpoint >= held.nextNumber()) {
		return record.Format
	}
	return ""
}

// locate follows an alias, and returns the format of the subject that it comes to.
// Unlike Confluent's reads, it never looks in another context.
func (s *Snapshot) locate(name Name, sight Sight) (Name, schema.Format, error) {
	if !name.isContext() && name.spellable() {
		name = s.resolve(name)
		if format := s.formatOf(name); format != "" && (format != Custom || sight == WithCustom) {
			return name, format, nil
		}
	}
	return name, "", subjectNotFound(name)
}

// DescribeSubject fails as SubjectNotFound for one that is absent, soft-deleted or Custom.
func (s *Snapshot) DescribeSubject(name Name) (SubjectInfo, error) {
	name, format, err := s.locate(name, WithoutCustom)
	if err != nil {
		return SubjectInfo{}, err
	}
	return s.describeSubject(name, format), nil
}

func (s *Snapshot) describeSubject(name Name, format schema.Format) SubjectInfo {
	held := s.subject(name)
	info := SubjectInfo{Name: name, Format: format, Level: s.level(name), Latest: held.version(Latest), Next: held.nextNumber()}
	if config := s.configs.get(name.String()); config != nil {
		info.Disabled = config.Disabled
	}
	if record := s.subjectDetails.get(name.String()); record != nil {
		info.Details, info.Checkpoint = record.Details, record.Checkpoint
	} else {
		info.Created = held.versions[0].Created
	}
	if info.Latest != nil {
		info.Updated = max(info.Updated, info.Latest.Created)
		// The version that was made the checkpoint may have been deleted since.
		from := min(info.Checkpoint, info.Latest.Number)
		for v := range held.liveAfter(from - 1) {
			info.Checkpoint = v.Number
			break
		}
	}
	return info
}

// checkpoint is 0 where none was set.
func (s *Snapshot) checkpoint(name Name) int {
	if record := s.subjectDetails.get(name.String()); record != nil {
		return record.Checkpoint
	}
	return 0
}

func (s *subject) liveAfter(number int) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		start, found := s.search(number)
		if found {
			start++
		}
		for _, v := range s.all()[start:] {
			if !v.Deleted && !yield(v) {
				return
			}
		}
	}
}

// LiveVersion returns a live version by its number, or the Latest. It fails as
// SubjectNotFound or VersionNotFound.
func (s *Snapshot) LiveVersion(name Name, number int, sight Sight) (*Version, error) {
	name, _, err := s.locate(name, sight)
	if err != nil {
		return nil, err
	}
	if v := s.seen(name, sight).visibleVersion(number, LiveOnly); v != nil {
		return v, nil
	}
	return nil, versionNotFound(number)
}

// VersionsAfter yields a subject's live versions above a number, oldest first.
func (s *Snapshot) VersionsAfter(name Name, number int, sight Sight) (iter.Seq[*Version], error) {
	name, _, err := s.locate(name, sight)
	if err != nil {
		return nil, err
	}
	return s.seen(name, sight).liveAfter(number), nil
}

// SubjectsAfter yields what [Snapshot.DescribeSubject] finds in a context, or with
// "" in all, in the order of qualified names. It starts after the one given, which
// is a [Name.String] or "".
func (s *Snapshot) SubjectsAfter(context, after string) iter.Seq[SubjectInfo] {
	return func(yield func(SubjectInfo) bool) {
		for name := range s.namesAfter(context, after, s.subjects) {
			if format := s.formatOf(name); format != "" && !name.isContext() && name.Context != reservedContext && !yield(s.describeSubject(name, format)) {
				return
			}
		}
	}
}
