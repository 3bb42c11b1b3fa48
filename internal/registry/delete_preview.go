package registry

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strings"
)

// Deletion asks for a version, or with Version 0 for a whole subject, to be deleted.
type Deletion struct {
	Subject   Name
	Version   int
	Permanent bool
}

func (d Deletion) decide(s *Snapshot, work *workbench) ([]*Version, []change, error) {
	if d.Version == 0 {
		return s.deleteSubject(d.Subject, d.Permanent)
	}
	return s.deleteVersion(d.Subject, d.Version, d.Permanent, work)
}

// Impact is what a deletion would do, as far as the caller may see.
type Impact struct {
	// Going is oldest first.
	Going []*Version
	// Latest is the subject's latest version afterwards, if it has one.
	Latest *Version
	// RetiredIDs are those by which no schema would be found any more.
	RetiredIDs []int
	// Partial is set if a subject outside the grants could still hold one of them.
	Partial bool
	// DropsSettings is set if the subject's own config or mode goes too.
	DropsSettings bool
	// Users are the versions that stand in the way, if the refusal is Referenced.
	Users []*Version
	// Token names these very versions to [Registry.ConfirmDeletion].
	Token string
}

// PreviewDeletion decides a deletion and commits nothing. It fails as the deletion
// would; with Referenced, the impact still has its Users.
func (r *Registry) PreviewDeletion(ctx context.Context, request Deletion) (Impact, error) {
	s, err := r.freshWhole(ctx)
	if err != nil {
		return Impact{}, err
	}
	going, changes, err := authorized(s, r.newWorkbench(ctx), Deleting.on(request.Subject), request.decide)
	seen, goes := s.For(ctx), setOf(going)
	if IsKind(err, Referenced) {
		return Impact{Users: seen.usersStaying(going, deletionScope(request.Permanent))}, err
	} else if err != nil {
		return Impact{}, err
	}
	name := going[0].Subject
	impact := Impact{Going: going, Token: tokenOf(going), Partial: !s.callerIn(ctx).sees(name.scope())}
	for v := range s.subject(name).newestFirst(LiveOnly) {
		if !goes[v] {
			impact.Latest = v
			break
		}
	}
	for _, c := range changes {
		switch c.(type) {
		case setConfig, scopedMode:
			impact.DropsSettings = true
		}
	}
	if request.Permanent {
		for _, c := range seen.purge(going) {
			if retired, ok := c.(retireID); ok {
				_, id, _ := splitNumberedKey(retired.key)
				impact.RetiredIDs = append(impact.RetiredIDs, id)
			}
		}
	}
	return impact, nil
}

// ConfirmDeletion carries out a previewed deletion, unless it would now take other versions.
func (r *Registry) ConfirmDeletion(ctx context.Context, request Deletion, token string) ([]*Version, error) {
	return write(ctx, r, Deleting.on(request.Subject), func(s *Snapshot, work *workbench) ([]*Version, []change, error) {
		going, changes, err := request.decide(s, work)
		if err == nil && tokenOf(going) != token {
			err = refuse(NotPermitted, "Nothing was deleted: the subject's versions have changed since the preview.")
		}
		return going, changes, err
	})
}

func tokenOf(versions []*Version) string {
	var ids strings.Builder
	for _, v := range versions {
		ids.Write(v.UUID[:])
	}
	sum := digestOf(ids.String())
	return hex.EncodeToString(sum[:])
}

func (s *Snapshot) usersStaying(going []*Version, visibility Visibility) (users []*Version) {
	passed := setOf(going)
	for _, v := range going {
		for referrer := range s.referrers.under(v.key()) {
			if visibility.Shows(referrer.Deleted) && !passed[referrer] {
				passed[referrer], users = true, append(users, referrer)
			}
		}
	}
	slices.SortFunc(users, func(a, b *Version) int {
		if a.Subject.Context != b.Subject.Context {
			return strings.Compare(a.Subject.Context, b.Subject.Context)
		}
		return cmp.Or(strings.Compare(a.Subject.Subject, b.Subject.Subject), a.Number-b.Number)
	})
	return users
}
