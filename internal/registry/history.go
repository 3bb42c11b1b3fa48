package registry

import (
	"cmp"
	"context"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// historyPageTime ends a page well before a client would give up on it.
const historyPageTime = 2 * time.Second

// RefusedHistory returns a page, which may be empty, of the subjects whose history
// would be refused, from a page's Next on.
func (r *Registry) RefusedHistory(ctx context.Context, from string) (page Page[client.RefusedVersion], err error) {
	s, err := r.freshForAdmin(ctx, "check every subject's history")
	if err != nil {
		return page, err
	}
	deadline, crew := time.Now().Add(historyPageTime), newCrew()
	var reviews []*review
	for v := range versionsFrom(s.subjects, from) {
		if len(reviews) > 0 && reviews[len(reviews)-1].held.name == v.Subject {
			continue
		}
		if len(reviews) > 0 && (time.Now().After(deadline) || len(reviews) == exportRecords) {
			page.Next = v.key()
			break
		}
		next := &review{held: s.subject(v.Subject)}
		reviews = append(reviews, next)
		crew.start(func() error { return next.run(ctx, r, s, v.Number, deadline) })
	}
	if err := crew.Wait(); err != nil {
		return Page[client.RefusedVersion]{}, err
	}
	for _, done := range reviews {
		if done.left != nil {
			page.Next = done.left.key()
			break
		} else if done.refused != nil {
			page.Items = append(page.Items, *done.refused)
		}
	}
	return page, nil
}

// review is one subject's part of a page. It ends at a refusal, or leaves a version for the next page.
type review struct {
	held    *subject
	refused *client.RefusedVersion
	left    *Version
}

// run judges at least one version, however late it is.
func (w *review) run(ctx context.Context, r *Registry, s *Snapshot, first int, deadline time.Time) (err error) {
	start, _ := w.held.search(first)
	checked := false
	for _, v := range w.held.versions[start:] {
		if v.Deleted {
			continue
		}
		if checked && time.Now().After(deadline) {
			w.left = v
			return nil
		}
		if w.refused, err = r.newWorkbench(ctx).judgeAgain(s, w.held, v); w.refused != nil || err != nil {
			return err
		}
		checked = true
	}
	return nil
}

// judgeAgain returns nil for a version that could follow those before it.
func (w *workbench) judgeAgain(s *Snapshot, held *subject, v *Version) (*client.RefusedVersion, error) {
	config, stored := s.EffectiveConfig(v.Subject), v.Schema
	options := schema.Options{Level: config.Level, Policy: cmp.Or(config.Policy, s.settings.Policy)}
	refused := &client.RefusedVersion{Subject: v.Subject.String(), Version: v.Number, Level: options.Level, Policy: options.Policy}
	a, err := w.analyse(s, submission{Content: stored.Content(), subject: v.Subject, strictness: config.strictness(), digest: stored.closure})
	if err == nil {
		err = a.invalid
	}
	if IsKind(err, InvalidSchema) || IsKind(err, SchemaTooLarge) {
		refused.Message = err.Error()
		return refused, nil
	} else if err != nil {
		return nil, err
	}
	place, _ := held.search(v.Number)
	result := schema.Result{Compatible: true}
	if before := (&subject{name: held.name, versions: held.versions[:place]}); config.Level != schema.None && before.visible(LiveOnly) {
		if result, err = w.check(s, grounds{a, before, options, groupOf(config.Group, stored.Metadata), s.checkpoint(v.Subject)}, nil); err != nil {
			return nil, err
		}
	}
	w.parser.keepLatest(addition{stored, a, w.judged})
	if result.Compatible {
		return nil, nil
	}
	refused.Rule, refused.Message = result.Findings[0].Rule, result.Findings[0].Message
	return refused, nil
}
