package registry

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// Verdict is the outcome of a compatibility check, and what it was held to.
type Verdict struct {
	schema.Result
	Format         schema.Format
	Level          schema.Level
	ValidateFields bool
	// Against is the version of the first error, if that has one.
	Against *Version
}

func (v *Verdict) refusal(subject Name) error {
	return &Error{
		Kind: Incompatible, Verdict: v,
		Message: fmt.Sprintf("Schema being registered is incompatible with an earlier schema for subject \"%s\"", subject),
	}
}

// Test asks whether content could follow a subject's versions. Unlike a
// registration it inherits no metadata, except to check the rules it would get.
type Test struct {
	Subject Name
	Content
	Digest TextDigest
	// Version is the one live version to compare with, or 0 for those that the
	// level chooses.
	Version   int
	Normalize bool
	// Explain asks for witnesses and a suggestion.
	Explain bool
}

// Test checks compatibility and changes nothing.
func (r *Registry) Test(ctx context.Context, request Test) (*Verdict, error) {
	// A verdict rests on there being no newer version, so memory alone will not do.
	s, err := r.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	// To answer as for a new subject would pass every schema of a build with the wrong key.
	if err := s.whole().authorize(s.caller, onSubject(Reader, "test compatibility with", request.Subject)); err != nil {
		return nil, err
	}
	work := r.newWorkbench(ctx)
	work.digested = request.Digest
	name := s.resolve(request.Subject)
	asked := question{explain: request.Explain}
	if request.Version != 0 {
		asked.only = s.subject(name).visibleVersion(request.Version, LiveOnly)
		if asked.only == nil && request.Version != Latest {
			return nil, versionNotFound(request.Version)
		}
	}
	content, err := request.tidy()
	if err = cmp.Or(err, validateTerms(content.Metadata)); err != nil {
		return nil, err
	}
	config := s.EffectiveConfig(name)
	sub, err := work.submit(s, name, content, request.Normalize || isOn(config.Normalize), config.strictness())
	if err != nil {
		return nil, err
	}
	verdict, err := work.judge(s, sub, config, asked)
	if err == nil && verdict.Compatible {
		err = work.testRules(s, sub, config)
	}
	if err != nil || !config.Disabled || !s.subject(name).visible(LiveOnly) {
		return verdict, err
	}
	// Such a subject still takes what it holds, so ask as a registration would.
	registration := Registration{Subject: name, Content: content, Normalize: request.Normalize || isOn(config.Normalize)}
	known, err := work.match(s, sub, s.satisfying(registration))
	if err == nil && known.Version == nil {
		_, known, err = s.complete(&registration, config, work)
	}
	if err == nil && known.Version == nil {
		verdict.Result = schema.Result{Findings: append([]schema.Finding{disabledFinding}, verdict.Findings...)}
	}
	return verdict, err
}

var disabledFinding = schema.Finding{
	Rule: schema.VersioningDisabled, Severity: schema.Error,
	Message: "The subject takes no new versions: its compatibility is DISABLED.",
	Advice:  "Set a compatibility level to allow them.",
}

type question struct {
	// only, if set, stands in for the versions that the level would choose.
	only    *Version
	explain bool
}

// judgement is a verdict and all that it depended on.
type judgement struct {
	grounds
	result schema.Result
	latest *Version
}

type grounds struct {
	analysis *analysis
	// history is a subject as of one snapshot: any change makes another value.
	history    *subject
	options    schema.Options
	group      group
	checkpoint int
}

// group is the versions whose metadata has one value for a property, or none.
type group struct {
	property, value string
	present         bool
}

func groupOf(property string, metadata *schema.Metadata) group {
	if property == "" {
		return group{}
	}
	value, present := metadata.Property(property)
	return group{property, value, present}
}

func (w *workbench) judge(s *Snapshot, sub submission, config Config, asked question) (*Verdict, error) {
	a, err := w.validate(s, sub)
	if err != nil {
		return nil, err
	}
	held := s.subject(sub.subject)
	verdict := &Verdict{Result: schema.Result{Compatible: true}, Format: sub.Format, Level: config.Level, ValidateFields: isOn(config.ValidateFields)}
	if config.Level != schema.None && held.visible(LiveOnly) {
		options := schema.Options{Level: config.Level, Policy: cmp.Or(config.Policy, s.settings.Policy), Explain: asked.explain}
		if verdict.Result, err = w.check(s, grounds{a, held, options, groupOf(config.Group, sub.Metadata), s.checkpoint(sub.subject)}, asked.only); err != nil {
			return nil, err
		}
		if len(verdict.Findings) > 0 {
			verdict.Result = s.For(w.ctx).withhold(verdict.Result, held)
		}
	}
	if verdict.ValidateFields {
		if faults := reservedNameFaults(a.parsed, sub.Metadata, cmp.Or(asked.only, held.version(Latest))); len(faults) > 0 {
			verdict.Result = schema.Result{Findings: slices.Concat(faults, verdict.Findings)}
		}
	}
	if !verdict.Compatible {
		verdict.Findings = referToOwner(verdict.Findings, held.version(Latest))
		verdict.Against = held.version(verdict.Findings[0].Version)
	}
	return verdict, nil
}

func (w *workbench) check(s *Snapshot, on grounds, only *Version) (schema.Result, error) {
	if w.judged != nil && w.judged.grounds == on {
		return w.judged.result, nil
	}
	if w.recallOnly {
		return schema.Result{}, errStale
	}
	options, newest := on.options, math.MaxInt
	if only != nil {
		// The versions before it stay in view for the rules about a subject's past.
		options.Level, newest = options.Level.Single(), only.Number
		if groupOf(on.group.property, only.Schema.Metadata) != on.group {
			return schema.Result{Compatible: true}, nil
		}
	}
	leave, err := w.parser.gate.enter(w.ctx)
	if err != nil {
		return schema.Result{}, err
	}
	defer leave()
	ctx := pastGate(w.ctx)
	result, unread, err := w.parser.compare(ctx, s, on.analysis.parsed.Schema, options, earlierVersions{
		checkpoint: on.checkpoint,
		ceiling:    func() schema.Ceiling { return w.parser.ceilingOf(ctx, s, on.history) },
		newestFirst: func(yield func(*Version) bool) {
			for v := range on.history.newestFirst(LiveOnly) {
				if v.Number <= newest && groupOf(on.group.property, v.Schema.Metadata) == on.group && !yield(v) {
					return
				}
			}
		},
	})
	if err != nil {
		return schema.Result{}, err
	}
	result = unread.weigh(result, options.Policy)
	w.judged = &judgement{on, result, on.history.version(Latest)}
	return result, nil
}
