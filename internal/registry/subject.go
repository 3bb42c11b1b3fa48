package registry

import (
	"cmp"
	"iter"
	"slices"

	"github.com/google/uuid"
)

// Latest stands for the number of a subject's highest live version.
const Latest = -1

// Version is a numbered place in a subject that holds a schema. It never
// changes: a soft delete replaces it.
type Version struct {
	Subject Name
	Number  int
	Schema  *Schema
	Origin
	// Created and Updated are in milliseconds since 1970.
	Created, Updated int64
	UUID             uuid.UUID
	Deleted          bool

	// submission digests the request that made the version, so that the same
	// request can be matched again without parsing.
	submission digest
	// hasSource is set if the store also holds the text as it was submitted.
	hasSource bool
	// former is a pointer because few versions have any: see [Version.formerUUIDs].
	former *[]uuid.UUID
}

// Origin says who wrote a version, and through which API.
type Origin struct {
	Author string
	API    string
}

// The APIs that versions come through.
const (
	ConfluentAPI = "confluent"
	GlueAPI      = "glue"
	AzureAPI     = "azure"
)

// Visibility says which versions a read takes in.
type Visibility int

// A live version is one that is not soft-deleted.
const (
	LiveOnly Visibility = iota
	WithDeleted
	DeletedOnly
)

// Shows reports whether something that is, or is not, deleted is taken in.
func (v Visibility) Shows(deleted bool) bool {
	return v == WithDeleted || deleted == (v == DeletedOnly)
}

// subject is a name's stored versions. A nil subject has none.
type subject struct {
	name Name
	// versions is in ascending order, and never empty.
	versions []*Version
	// live counts the versions that are not soft-deleted, in a snapshot's subjects only.
	live int
	// byDigest is nil while there are few versions: see [subject.bearing].
	byDigest *digestIndex
	// generation is that of the one draft that may change this value in place.
	generation uint64
}

func (s *subject) all() []*Version {
	if s == nil {
		return nil
	}
	return s.versions
}

func (s *subject) search(number int) (index int, found bool) {
	return slices.BinarySearchFunc(s.all(), number, func(v *Version, number int) int { return cmp.Compare(v.Number, number) })
}

// version returns a stored version, or for Latest the highest live one.
func (s *subject) version(number int) *Version {
	if number == Latest {
		for v := range s.newestFirst(LiveOnly) {
			return v
		}
	} else if i, found := s.search(number); found {
		return s.versions[i]
	}
	return nil
}

// visibleVersion is version, but nil for one that visibility hides.
func (s *subject) visibleVersion(number int, visibility Visibility) *Version {
	if v := s.version(number); v != nil && visibility.Shows(v.Deleted) {
		return v
	}
	return nil
}

func (s *subject) newestFirst(visibility Visibility) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		for _, v := range slices.Backward(s.all()) {
			if visibility.Shows(v.Deleted) && !yield(v) {
				return
			}
		}
	}
}

func (s *subject) oldestFirst(visibility Visibility) []*Version {
	versions := slices.Collect(s.newestFirst(visibility))
	slices.Reverse(versions)
	return versions
}

// visible reports whether the subject shows; it counts as deleted once all
// its versions are.
func (s *subject) visible(visibility Visibility) bool {
	return s != nil && visibility.Shows(s.version(Latest) == nil)
}

// nextNumber counts soft-deleted versions too, since they keep their numbers.
func (s *subject) nextNumber() int {
	if s == nil {
		return 1
	}
	return s.versions[len(s.versions)-1].Number + 1
}
