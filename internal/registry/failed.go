package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

// The oldest failed versions make room for new ones.
const (
	mostFailuresOfSubject = 20
	mostFailures          = 1000
	longestReason         = 4000
)

// FailedVersion is a definition that was refused as incompatible, kept for clients
// that ask after it by UUID. It uses up no number and never matches a definition.
type FailedVersion struct {
	UUID    uuid.UUID
	Subject Name
	// Number is the one that it would have had.
	Number  int
	Format  schema.Format
	Created int64
	// Reason is the [Verdict.Reason].
	Reason string

	submission digest
}

// Reason tells in one line why a schema is incompatible, and how to mend it.
func (v *Verdict) Reason() string {
	if len(v.Findings) == 0 {
		return ""
	}
	first := v.Findings[0]
	reason := strings.TrimSpace(fmt.Sprintf("Incompatible under %s (%s): %s %s", v.Level, first.Rule, first.Message, first.Advice))
	if witness := first.Witness; witness != nil {
		reason += " " + witness.String()
	}
	if len(reason) > longestReason {
		reason = reason[:longestReason] + "…"
	}
	return strings.ToValidUTF8(reason, "")
}

// Failed returns the failed version with a UUID, or nil.
func (s *Snapshot) Failed(id uuid.UUID) *FailedVersion { return s.failures.get(string(id[:])) }

// FailedText returns the text of a failed version, which only the store holds.
func (r *Registry) FailedText(ctx context.Context, failed *FailedVersion) (string, error) {
	if text, found := r.readSource(ctx, sourceKey(failed.Created, failed.UUID)); found {
		return text, nil
	}
	if s, err := r.Fresh(ctx); err == nil && s.Failed(failed.UUID) == nil {
		return "", refuse(VersionNotFound, "No version has the id %s.", failed.UUID)
	}
	return "", errAway
}

func (s *Snapshot) failuresOf(name Name) []*FailedVersion {
	return slices.Collect(s.failuresBySubject.under(name.String() + separator))
}

// addFailure stores nothing for a repeat, so a producer that keeps trying costs no writes.
func (s *Snapshot) addFailure(sub submission, verdict *Verdict, work *workbench) (*FailedVersion, []change) {
	stamp := work.stamped()
	failed := &FailedVersion{stamp.uuid, sub.subject, s.subject(sub.subject).nextNumber(), sub.Format, stamp.millis, verdict.Reason(), sub.digest}
	earlier := s.failuresOf(sub.subject)
	for _, old := range earlier {
		if old.submission == failed.submission && old.Number == failed.Number && old.Reason == failed.Reason {
			return old, nil
		}
	}
	changes := []change{setFailure{failed.UUID, failed}, setSource{sourceKey(failed.Created, failed.UUID), sub.Text}}
	if len(earlier) >= mostFailuresOfSubject {
		changes = append(changes, removeFailures(earlier[:1])...)
	} else if _, oldest, _ := s.failuresByAge.Min(); s.failures.Len() >= mostFailures {
		changes = append(changes, removeFailures([]*FailedVersion{oldest})...)
	}
	return failed, changes
}

func removeFailures(going []*FailedVersion) (changes []change) {
	for _, failed := range going {
		changes = append(changes, setFailure{id: failed.UUID}, setSource{key: sourceKey(failed.Created, failed.UUID)})
	}
	return changes
}

// setFailure removes the record if failed is nil.
type setFailure struct {
	id     uuid.UUID
	failed *FailedVersion
}

func (c setFailure) applyTo(draft *Snapshot) {
	reindex := func(f *FailedVersion, present bool) {
		byAge := sourceKey(f.Created, f.UUID)
		draft.failures.put(string(c.id[:]), f, present)
		draft.failuresByAge.put(byAge, f, present)
		draft.failuresBySubject.put(f.Subject.String()+separator+byAge, f, present)
	}
	if old := draft.Failed(c.id); old != nil {
		reindex(old, false)
	}
	if c.failed != nil {
		reindex(c.failed, true)
	}
}

func (c setFailure) encode() store.Change {
	encoded := store.Change{Key: failureRecord + string(c.id[:])}
	if f := c.failed; f != nil {
		encoded.Value = rowWriter(nil).text(f.Subject.String()).number(int64(f.Number)).text(string(f.Format)).
			number(f.Created).text(f.Reason).bytes(f.submission[:])
	}
	return encoded
}

func decodeFailure(id uuid.UUID, value []byte) (change, error) {
	if value == nil {
		return setFailure{id: id}, nil
	}
	r := rowReader{rest: value}
	f := &FailedVersion{UUID: id, Subject: ParseName(r.text()), Number: int(r.number()), Format: schema.Format(r.text()), Created: r.number(), Reason: r.text()}
	r.fill(f.submission[:])
	return setFailure{id, f}, r.err
}
