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
	began, checked := time.Now(), false
	var reported *subject
	for v := range versionsFrom(s.subjects, from) {
		held := s.subject(v.Subject)
		if v.Deleted || held == reported {
			continue
		}
		if checked && (time.Since(began) > historyPageTime || len(page.Items) >= exportRecords) {
			page.Next = v.key()
			break
		}
		refused, err := r.newWorkbench(ctx).judgeAgain(s, held, v)
		if err != nil {
			return Page[client.RefusedVersion]{}, err
		}
		if checked = true; refused != nil {
			page.Items, reported = append(page.Items, *refused), held
		}
	}
	return page, nil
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
	w.parser.keepLatest(stored, novelty{a, w.judged})
	if result.Compatible {
		return nil, nil
	}
	refused.Rule, refused.Message = result.Findings[0].Rule, result.Findings[0].Message
	return refused, nil
}
