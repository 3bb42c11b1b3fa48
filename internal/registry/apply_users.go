package registry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// checkUsers checks the subjects outside the application whose latest version uses
// one that it changes. Those that the caller cannot read are left out, since a
// verdict on them would tell of their text.
func (p *planner) checkUsers(before *Snapshot) ([]Step, error) {
	users := p.findUsers()
	steps, err := p.tryUsers(p.draft, users, toTryNewTypes)
	if err != nil || !(Plan{Users: steps}).Refused() {
		return steps, err
	}
	// A user that cannot take up even the present types must not hold them for ever.
	present, err := p.tryUsers(p.fork(before), users, toTryPresentTypes)
	for i, step := range present {
		if step.Action == Refused && steps[i].Action == Refused {
			steps[i] = Step{
				Subject: step.Subject, Action: Blocked, Before: step.Before, Uses: step.Uses,
				Message: "Not checked, since it already cannot follow the latest version of what it uses.",
			}
		}
	}
	return steps, err
}

// findUsers returns latest versions, each after the users that it refers to.
func (p *planner) findUsers() (ordered []*Version) {
	seen, found := p.draft.For(p.work.ctx), map[Name]*Version{}
	var waiting []Name
	for name, moved := range p.moved {
		if moved {
			waiting = append(waiting, name)
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		for v := range seen.referrers.under(waiting[0].String() + separator) {
			if !p.named[v.Subject] && found[v.Subject] == nil && v == seen.subject(v.Subject).version(Latest) && !seen.refersToHidden(v.Schema) {
				found[v.Subject], waiting = v, append(waiting, v.Subject)
			}
		}
	}
	var place func(name Name)
	place = func(name Name) {
		if v := found[name]; v != nil {
			delete(found, name)
			for _, reference := range v.Schema.References {
				place(parseNameIn(name.Context, reference.Subject))
			}
			ordered = append(ordered, v)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(found), func(a, b Name) int { return cmp.Compare(a.String(), b.String()) }) {
		place(name)
	}
	return ordered
}

// tryUsers gives each user a version in a draft that is thrown away.
func (p *planner) tryUsers(draft *Snapshot, users []*Version, why purpose) (steps []Step, err error) {
	moved := maps.Clone(p.moved)
	for _, v := range users {
		step := Step{Subject: v.Subject, Action: Unchanged, Before: v}
		content := v.Schema.Content()
		content.References = slices.Clone(content.References)
		for i, reference := range content.References {
			if target := parseNameIn(v.Subject.Context, reference.Subject); moved[target] {
				content.References[i].Version, step.Uses = Latest, append(step.Uses, target)
			}
		}
		moved[v.Subject] = true
		work := p.bench(v.Subject, why)
		step.Findings, err = draft.tryVersion(v.Subject, content, work)
		if work.shelve(); IsKind(err, Forbidden) {
			step.Action, step.Message, err = Blocked, withheldMessage, nil
		}
		if err := cmp.Or(work.ctx.Err(), p.settle(&step, err)); err != nil {
			return nil, err
		}
		step.Suggestion = ""
		steps = append(steps, step)
	}
	return steps, nil
}

// tryVersion checks content whatever the mode, and adds it to a draft even if it is incompatible.
func (s *Snapshot) tryVersion(name Name, content Content, work *workbench) ([]schema.Finding, error) {
	sub, err := work.submit(s, name, content, false, schema.Stored)
	if err != nil {
		return nil, err
	}
	verdict, err := work.judge(s, sub, s.EffectiveConfig(name), question{explain: true})
	if err != nil {
		return nil, err
	}
	if err := s.takeVersion(sub, s.subject(name).nextNumber(), work); err != nil {
		return nil, err
	}
	if !verdict.Compatible {
		return nil, verdict.refusal(name)
	}
	return verdict.Findings, work.checkRules(s, sub, content.Rules)
}

// takeVersion adds a version, unchecked, to a draft that is never committed.
func (s *Snapshot) takeVersion(sub submission, number int, work *workbench) error {
	stored, changes, err := s.schemaFor(sub, work)
	if err == nil {
		_, changes, err = s.addVersion(sub, stored, number, Registration{}, work, changes)
		s.take(changes)
	}
	return err
}
