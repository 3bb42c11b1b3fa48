package registry

import (
	"cmp"
	"context"
	"errors"

	"github.com/stempel-registry/stempel/schema"
)

// Definition is a schema as a client sends it that knows nothing of references,
// metadata or rules.
type Definition struct {
	Subject Name
	// Format may be left to the subject, unless that is Custom.
	Format schema.Format
	Text   string
	Digest TextDigest
}

func (d Definition) sight() Sight { return d.Format != "" }

// Find returns the live version of a subject in s that means the same as a
// definition: see [workbench.matchDefinition]. It fails as SubjectNotFound, as
// SchemaNotFound, as WrongFormat, or because the text cannot be read.
func (r *Registry) Find(ctx context.Context, s *Snapshot, wanted Definition) (*Version, error) {
	s = s.For(ctx)
	name, format, err := s.locate(wanted.Subject, wanted.sight())
	if err != nil {
		return nil, cmp.Or(s.requireContextTakesAny(wanted), err)
	}
	work := r.newWorkbench(ctx)
	work.digested = wanted.Digest
	sub, err := work.submitDefinition(s, name, format, wanted, schema.Stored)
	if err != nil {
		return nil, err
	}
	v, err := work.matchDefinition(s, sub)
	if v == nil && err == nil {
		err = refuse(SchemaNotFound, "No version of subject '%s' has this definition.", name)
	}
	return v, err
}

func (s *Snapshot) requireContextTakesAny(d Definition) error {
	if d.Format == "" {
		return nil
	}
	return s.requireContextTakes(d.Subject.Context, d.Format)
}

// submitDefinition takes the format that the subject has, if it exists.
func (w *workbench) submitDefinition(s *Snapshot, name Name, format schema.Format, d Definition, strictness schema.Strictness) (submission, error) {
	if d.Format != "" && format != "" && d.Format != format {
		return submission{}, refuse(WrongFormat, "Subject '%s' holds %s schemas, and this one is %s.", name, format, d.Format)
	}
	return w.submit(s, name, Content{Format: cmp.Or(format, d.Format), Text: d.Text}, false, strictness)
}

// Validate tells whether a text would be taken as the first version of a subject
// with no config. It fails as InvalidSchema or SchemaTooLarge.
func (r *Registry) Validate(ctx context.Context, format schema.Format, text string) error {
	s, work := r.snapshot(), r.newWorkbench(ctx)
	if caller := s.callerIn(ctx); !caller.seesScope(globalScope) {
		return caller.forbid("check a schema", Reader)
	}
	sub, err := work.submit(s, defaultScope, Content{Format: format, Text: text}, false, schema.New)
	if err == nil && format != Custom {
		_, err = work.validate(s, sub)
	}
	return err
}

// Proposal asks for a definition to be a version of a subject, in a context that exists.
type Proposal struct {
	Definition
	Origin
	// Create allows a subject that does not exist yet. It needs a Format.
	Create bool
	// KeepFailure turns a refusal as Incompatible into a stored [FailedVersion].
	KeepFailure bool
}

// Defined is the outcome of a proposal: either a Version or, if asked for, Failed.
type Defined struct {
	Version *Version
	Failed  *FailedVersion
}

func (Defined) isFinding() {}

// Define adds a version, unless [Registry.Find] would find one.
func (r *Registry) Define(ctx context.Context, request Proposal) (Defined, error) {
	return write(ctx, r, onSubject(Writer, registering, request.Subject), func(s *Snapshot, work *workbench) (Defined, []change, error) {
		work.takeDigest(&request.Digest)
		return s.define(request, work)
	})
}

func (s *Snapshot) define(request Proposal, work *workbench) (Defined, []change, error) {
	name, format, err := s.locate(request.Subject, request.sight())
	if err != nil && request.Create && request.Format != "" {
		if name, err = s.admit(request.Subject); err == nil {
			err = s.requireContextTakes(name.Context, request.Format)
		}
	}
	if err != nil {
		return Defined{}, nil, err
	}
	sub, err := work.submitDefinition(s, name, format, request.Definition, s.EffectiveConfig(name).strictness())
	if err != nil {
		return Defined{}, nil, err
	}
	if known, err := work.matchDefinition(s, sub); err != nil || known != nil {
		return Defined{Version: known}, nil, err
	}
	if sub.Format == Custom {
		v, changes, err := s.addCustom(sub, request.Origin, work)
		return Defined{Version: v}, append(changes, s.enterContext(name.Context, work.stamped().millis)...), err
	}
	if err := work.requireStillEncrypted(s, sub); err != nil {
		return Defined{}, nil, err
	}
	registered, changes, err := s.register(Registration{Subject: name, Content: sub.Content, Origin: request.Origin}, work)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Kind == Incompatible && request.KeepFailure {
		failed, changes := s.addFailure(sub, refusal.Verdict, work)
		return Defined{Failed: failed}, changes, nil
	}
	return Defined{Version: registered.Version}, changes, err
}
