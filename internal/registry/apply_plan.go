package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/stempel-registry/stempel/schema"
)

// planner decides an application as a row of ordinary writes on a draft of its own.
type planner struct {
	request Application
	// forking guards the snapshot that is forked, which a fork marks.
	forking *sync.Mutex
	// benches outlast a decision, for the writer to recall.
	benches map[task]*workbench
	memo    schema.ImportMemo

	work    *workbench
	caller  *Caller
	draft   *Snapshot
	changes []change
	// named has the application's subjects, moved those with a new version in the
	// draft, and missing those whose content could not be put there.
	named, moved, missing map[Name]bool
}

// task is a piece of slow work, of which a workbench holds only one.
type task struct {
	subject Name
	purpose purpose
}

type purpose int

const (
	toRegister purpose = iota
	toMatchLatest
	toTryNewTypes
	toTryPresentTypes
)

func (p *planner) bench(subject Name, why purpose) *workbench {
	key := task{subject, why}
	if p.benches[key] == nil {
		p.benches[key] = &workbench{ctx: p.work.ctx, parser: p.work.parser, memo: &p.memo}
	}
	p.benches[key].recallOnly = p.work.recallOnly
	return p.benches[key]
}

// fieldNames is all of a parsed schema that the writer asks for again.
type fieldNames struct {
	schema.Schema
	names []string
}

func (f fieldNames) FieldNames() []string { return f.names }

// shelve lets go of a parsed schema, or each user of a large type would hold a copy.
func (w *workbench) shelve() {
	if a := w.analysis; a != nil {
		a.parsed.Schema = fieldNames{names: a.parsed.FieldNames()}
	}
}

func (p *planner) fork(s *Snapshot) *Snapshot {
	p.forking.Lock()
	defer p.forking.Unlock()
	return s.fork()
}

func (s *Snapshot) take(changes []change) {
	for _, c := range changes {
		c.applyTo(s)
	}
}

func (p *planner) decide(s *Snapshot, work *workbench) (plan Plan, _ []change, err error) {
	if !work.recallOnly {
		p.benches = map[task]*workbench{}
	}
	p.work, p.caller, p.draft, p.changes = work, s.callerIn(work.ctx), p.fork(s), nil
	if err := p.admit(); err != nil {
		return Plan{}, nil, err
	}
	for _, desired := range p.request.Subjects {
		step := Step{Subject: s.resolve(desired.Subject), Action: Unchanged}
		if err := cmp.Or(work.ctx.Err(), p.settle(&step, p.reach(&step, desired))); err != nil {
			return Plan{}, nil, err
		}
		plan.Steps = append(plan.Steps, step)
	}
	deletes, err := p.deleteSubjects()
	if err != nil {
		return Plan{}, nil, err
	}
	plan.Steps = append(plan.Steps, deletes...)
	if plan.Users, err = p.checkUsers(s); err != nil || plan.Refused() {
		return plan, nil, err
	}
	return plan, p.changes, nil
}

// admit refuses a request as a whole, before anything is found out for it.
func (p *planner) admit() error {
	p.named, p.moved, p.missing = map[Name]bool{}, map[Name]bool{}, map[Name]bool{}
	for _, name := range p.request.names() {
		if name.isContext() {
			return refuse(InvalidSubject, "A subject's name cannot be empty.")
		}
		if err := p.draft.authorize(p.caller, planning(name)); err != nil {
			return err
		}
		if name = p.draft.resolve(name); p.named[name] {
			return refuse(InvalidSubject, "The request names %s twice, directly or through an alias.", name.described())
		}
		p.named[name] = true
	}
	return nil
}

// keep puts changes in the draft, if the caller may make them.
func (p *planner) keep(needed need, changes []change) error {
	if !p.request.DryRun && len(changes) > 0 {
		if err := p.draft.authorize(p.caller, needed); err != nil {
			return err
		}
	}
	p.draft.take(changes)
	p.changes = append(p.changes, changes...)
	return nil
}

// settle writes a refusal into its step, and returns an error that ends the request.
func (p *planner) settle(step *Step, err error) error {
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.Kind == Forbidden || refusal.Kind == Unavailable {
		return err
	}
	step.Action, step.Message = Refused, refusal.Message
	if refusal.discreet != "" && !p.caller.sees(refusal.mentions) {
		step.Message = refusal.discreet
	}
	if at := refusal.Located(); at != nil {
		step.At, step.Message = at.Position, "Invalid schema: "+at.Cause
	}
	if refusal.Verdict != nil {
		step.Findings, step.Suggestion = refusal.Verdict.Findings, refusal.Verdict.Suggestion
	}
	return nil
}

// reach brings one subject to its desired state.
func (p *planner) reach(step *Step, desired Desired) error {
	name := step.Subject
	step.Before, p.missing[name] = p.draft.subject(name).version(Latest), true
	for _, reference := range desired.References {
		switch target := parseNameIn(name.Context, reference.Subject); {
		case reference.Version != Latest || target == name:
		case p.missing[target]:
			step.Action, step.Message = Blocked, fmt.Sprintf("Not checked, since it uses subject '%s', which cannot be registered.", target)
			return nil
		case p.moved[target] && !slices.Contains(step.Uses, target):
			step.Uses = append(step.Uses, target)
		}
	}
	content, err := desired.tidy()
	if err != nil {
		return err
	}
	if len(desired.Properties) > 0 {
		if content.Metadata == nil && step.Before != nil {
			content.Metadata = step.Before.Schema.Metadata
		}
		content.Metadata = overlayMetadata(content.Metadata, &schema.Metadata{Properties: desired.Properties})
	}
	if _, stamped := content.Metadata.Property(versionProperty); stamped {
		// The registry sets the number, so one that is asked for would never be reached.
		if content.Metadata = withoutVersion(content.Metadata); sameMetadata(content.Metadata, &schema.Metadata{}) {
			content.Metadata = nil
		}
	}
	if isBlank(content.Text) {
		return refuse(InvalidSchema, "Empty schema")
	}
	if err := p.configure(step, desired); err != nil {
		return err
	}
	err = p.register(step, Registration{Subject: desired.Subject, Content: content, Origin: p.request.Origin})
	p.missing[name], p.moved[name] = step.After == nil, step.After != nil && step.After != step.Before
	return err
}

func (p *planner) register(step *Step, request Registration) error {
	if held, err := p.heldWithOtherReferences(step.Before, request); held || err != nil {
		step.After = step.Before
		return err
	}
	work, action := p.bench(step.Subject, toRegister), Changed
	defer work.shelve()
	registered, changes, err := p.draft.register(request, work)
	if err == nil && len(changes) == 0 && registered.Version != step.Before {
		request.Version, action = Latest, Reverted
		registered, changes, err = p.draft.register(request, work)
	}
	if IsKind(err, Incompatible) {
		// The plan is lost, but the users of this text can still be checked.
		request.Force = true
		if forced, changes, err := p.draft.register(request, work); err == nil {
			p.draft.take(changes)
			step.After = forced.Version
		}
	}
	if err != nil {
		return err
	}
	if step.Before == nil {
		action = Created
	}
	if step.After, step.Findings = registered.Version, registered.Warnings; len(changes) > 0 {
		step.Action = action
	}
	return p.keep(request.need(), changes)
}

// heldWithOtherReferences reports whether the latest version has the content, and
// reaches the same versions by a list that another tool ordered or named its own way.
func (p *planner) heldWithOtherReferences(latest *Version, request Registration) (bool, error) {
	if latest == nil || len(latest.Schema.References) == 0 {
		return false, nil
	}
	seen, context, stored := p.draft.For(p.work.ctx), latest.Subject.Context, latest.Schema.References
	pinned, err := seen.pinReferences(context, request.References, false)
	if err != nil || slices.Equal(pinned, stored) || !maps.Equal(p.draft.reached(context, pinned), p.draft.reached(context, stored)) {
		return false, nil
	}
	work := p.bench(latest.Subject, toMatchLatest)
	defer work.shelve()
	request.References, request.Version = stored, Latest
	// Only a match counts, so a check of anything else would be wasted.
	request.Force = true
	registered, _, err := p.draft.register(request, work)
	if errors.Is(err, errStale) {
		return false, err
	}
	return err == nil && registered.Version == latest, nil
}

// reached returns the versions that references lead to, directly or not.
func (s *Snapshot) reached(context string, references []schema.Reference) map[*Version]bool {
	found := map[*Version]bool{}
	var follow func(context string, references []schema.Reference)
	follow = func(context string, references []schema.Reference) {
		for _, reference := range references {
			if v, err := s.target(context, reference); err == nil && !found[v] {
				found[v] = true
				follow(v.Subject.Context, v.Schema.References)
			}
		}
	}
	follow(context, references)
	return found
}

// configure sets the level and the policy where others are in force.
func (p *planner) configure(step *Step, desired Desired) error {
	s, name := p.draft, step.Subject
	asked := Config{Level: desired.Level, Policy: desired.Policy}
	if err := asked.tidy(name, s.settings.Limits); err != nil || asked.Level == "" && asked.Policy == "" {
		return err
	}
	effective, record := s.EffectiveConfig(name), s.recordFor(name)
	if asked.Level != "" && asked.Level != effective.Level {
		step.OldLevel, step.Level = effective.Level, asked.Level
		record.Level, record.Disabled = asked.Level, false
	}
	if old := cmp.Or(effective.Policy, s.settings.Policy); asked.Policy != "" && asked.Policy != old {
		step.OldPolicy, step.Policy, record.Policy = old, asked.Policy, asked.Policy
	}
	if step.Level == "" && step.Policy == "" {
		return nil
	}
	if err := cmp.Or(name.validateSubject(s.settings.Limits), s.requireWritable(name)); err != nil {
		return err
	}
	return p.keep(onScope("set the config of", name), []change{setConfig{name, &record}})
}

// deleteSubjects lets all go before it looks for referrers, so their order is free.
func (p *planner) deleteSubjects() (steps []Step, err error) {
	var going [][]*Version
	for _, name := range p.request.Delete {
		held := p.draft.subject(p.draft.resolve(name))
		if !held.visible(LiveOnly) {
			continue
		}
		steps = append(steps, Step{Subject: held.name, Action: Deleted, Before: held.version(Latest)})
		going = append(going, held.oldestFirst(LiveOnly))
		if err := p.keep(onSubject(Owner, "delete", name), held.softDeletes()); err != nil {
			return nil, err
		}
	}
	for i := range steps {
		refusal := cmp.Or(p.draft.requireWritable(steps[i].Subject), p.draft.requireUnreferenced(going[i], LiveOnly))
		if err := p.settle(&steps[i], refusal); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func (s *subject) softDeletes() (changes []change) {
	for _, v := range s.oldestFirst(LiveOnly) {
		changes = append(changes, softDelete(v, v.Updated))
	}
	return changes
}
