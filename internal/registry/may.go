package registry

import "context"

// Deed is a kind of request that a page may offer.
type Deed int

// The deeds. All but the last two are about a subject or a context.
const (
	Registering Deed = iota
	Forcing
	Configuring
	SettingMode
	// Deleting also stands for undeleting.
	Deleting
	// RegisteringSomewhere is for a subject that has no name yet.
	RegisteringSomewhere
	// Administering is keys and the audit log.
	Administering
)

func (d Deed) on(name Name) need {
	switch d {
	case Registering, Forcing:
		return Registration{Subject: name, Force: d == Forcing}.need()
	case Configuring:
		return onScope("set the config of", name)
	case SettingMode:
		return onScope("set the mode of", name)
	case Deleting:
		return onSubject(Owner, "delete", name)
	case RegisteringSomewhere:
		return need{role: Writer, action: "register a schema", anywhere: true}
	}
	return need{}
}

// May reports whether the caller's grants allow a deed. The write checks again.
func (r *Registry) May(ctx context.Context, deed Deed, name Name) bool {
	s := r.snapshot()
	return s.authorize(s.callerIn(ctx), deed.on(name)) == nil
}

// Obstacle returns the refusal that a deed would meet whatever it held: for the
// caller's grants, as Forbidden, or for a mode or a migration. It is nil if there is none.
func (r *Registry) Obstacle(ctx context.Context, deed Deed, name Name) error {
	s := r.snapshot()
	needed := deed.on(name)
	if err := s.authorize(s.callerIn(ctx), needed); err != nil || deed == Administering {
		return err
	}
	if needed.throughAlias {
		name = s.resolve(name)
	}
	switch {
	case deed == SettingMode && s.settings.LockModes:
		return s.requireUnlockedModes()
	case deed == SettingMode:
		return s.requireOpen()
	case (deed == Registering || deed == Forcing) && s.EffectiveMode(name).imports():
		return wrongMode(name, "is not in read-write mode")
	}
	return s.requireWritable(name)
}
