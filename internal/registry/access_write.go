package registry

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// need is what a write asks of its caller. Every write states one, and the zero
// need is met by an admin alone.
type need struct {
	role Role
	name Name
	// action completes "may not", and is followed by the name.
	action string
	// throughAlias asks for the same role over the subject that the name stands for.
	throughAlias bool
	// version, if set, stands for the name of its subject.
	version *uuid.UUID
	// anywhere asks for the role over any subject at all, and leaves the rest to the decision.
	anywhere bool
	// forced is for the audit log: the write asks to skip a check.
	forced bool
}

func (n need) forcing(force bool) need {
	n.forced = force
	return n
}

// onSubject is for a write that follows an alias.
func onSubject(role Role, action string, name Name) need {
	return need{role: role, name: name, action: action, throughAlias: true}
}

// onScope is for a write to the records of a subject or context itself.
func onScope(action string, scope Name) need { return need{role: Owner, name: scope, action: action} }

func (r Registration) need() need {
	switch {
	case r.ID != nil:
		return onSubject(Admin, "import with an id into", r.Subject)
	case r.Force:
		return onSubject(Owner, "force a version into", r.Subject).forcing(true)
	}
	return onSubject(Writer, registering, r.Subject)
}

const registering = "register under"

// authorized refuses before the decision can find out what exists. Decisions see
// the whole snapshot, since ids and references must hold across all grants.
func authorized[Answer any](s *Snapshot, work *workbench, n need, decide decision[Answer]) (answer Answer, changes []change, err error) {
	caller := s.callerIn(work.ctx)
	if err := s.authorize(caller, n); err != nil {
		return answer, nil, err
	}
	answer, changes, err = decide(s, work)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.discreet != "" && !caller.sees(refusal.mentions) {
		err = &Error{Kind: refusal.Kind, Message: refusal.discreet}
	}
	return answer, changes, err
}

func (s *Snapshot) authorize(caller *Caller, n need) error {
	switch {
	case s.lostKey(caller):
		// A body can take minutes to arrive, and a check to get its turn.
		return refuse(Forbidden, "The key '%s' was revoked while the request was under way.", caller.Name)
	case caller.may(Admin, anySubject):
		return nil
	case n.role == 0:
		return caller.forbid("do this", Admin)
	case n.anywhere:
		if !slices.ContainsFunc(caller.Grants, func(g Grant) bool { return g.role >= n.role }) {
			return caller.forbid(n.action, n.role)
		}
		return nil
	case n.version != nil:
		name := anySubject
		if v := s.withUUID(*n.version); v != nil {
			name = v.Subject
		}
		if !caller.may(n.role, name) {
			return caller.forbid(n.action+" this version", n.role)
		}
		return nil
	case n.name == defaultScope, n.name.Context == GlobalContext:
		// The default context's settings are the ones that clients call global.
		n.role = Admin
	}
	if !caller.may(n.role, n.name) {
		return caller.forbid(n.action+" "+n.name.described(), n.role)
	}
	if n.throughAlias {
		if target := s.resolve(n.name); target != n.name && s.authorize(caller, need{role: n.role, name: target}) != nil {
			return caller.forbid(fmt.Sprintf("%s the subject that '%.200s' is an alias for", n.action, n.name), n.role)
		}
	}
	return nil
}

func (c *Caller) forbid(action string, role Role) error {
	if c.Name == "" {
		return refuse(Forbidden, "A caller without credentials may not %s: that takes the role %s.", action, role)
	}
	return refuse(Forbidden, "'%s' may not %s: that takes the role %s.", c.Name, action, role)
}

func (n Name) described() string {
	if n.isContext() {
		return fmt.Sprintf("context '%.200s'", n.Context)
	}
	return fmt.Sprintf("subject '%.200s'", n)
}

// authorizeAliases keeps an owner from turning other people's writes, which follow
// the alias with their own rights, onto a subject that is not its own.
func (s *Snapshot) authorizeAliases(caller *Caller, scope Name, named Config) error {
	for _, alias := range []string{named.Alias, named.AliasForDeks} {
		if alias == "" {
			continue
		}
		if err := s.authorize(caller, onScope("set an alias for", parseNameIn(scope.Context, alias))); err != nil {
			return err
		}
	}
	return nil
}

// temper drops a level that the caller may not give a new subject. A writer can
// only tighten: even an equal level would keep out a later, stricter one from above.
func (s *Snapshot) temper(caller *Caller, name Name, request NewSubject) NewSubject {
	if caller.may(Owner, name) {
		return request
	}
	if own := s.configs.get(name.String()); own != nil {
		request.Level, request.Disable = "", false
	} else if inherited := s.EffectiveConfig(name); !stricter(request.Level, inherited.Level) || s.ownRecordCouldLoosen(inherited) {
		request.Level = ""
	}
	return request
}

// ownRecordCouldLoosen reports whether a subject's first record would bring in one of
// the default context's settings that bear on checks: see [Snapshot.EffectiveConfig].
func (s *Snapshot) ownRecordCouldLoosen(inherited Config) bool {
	top := s.configs.get(defaultScope.String())
	return top != nil && (inherited.Policy == "" && top.Policy != "" || inherited.Group == "" && top.Group != "" ||
		inherited.ValidateNewSchemas == nil && top.ValidateNewSchemas != nil)
}

func stricter(level, than schema.Level) bool {
	for _, direction := range than.Directions() {
		if !slices.Contains(level.Directions(), direction) {
			return false
		}
	}
	return level != than && (level.Transitive() || !than.Transitive())
}
