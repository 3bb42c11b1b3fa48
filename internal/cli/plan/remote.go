package plan

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Remote plans and applies against Stempel, or any registry with Confluent's API.
type Remote struct {
	Registry *client.Client
	// Settings are those of our checker, where the registry is of another make.
	Settings registry.Settings
	Note     func(format string, args ...any)
}

var noSuchRoute = []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}

// Apply is one request to Stempel. With another registry it checks everything
// first, and then writes subject by subject.
func (r Remote) Apply(ctx context.Context, request client.ApplyRequest) (client.Plan, error) {
	plan, err := r.Registry.Apply(ctx, request)
	if refusal, ok := errors.AsType[*client.Error](err); !ok || !slices.Contains(noSuchRoute, refusal.Status) {
		if err == nil && len(plan.Steps) < len(request.Subjects) {
			err = errors.New("the registry's answer is not a plan")
		}
		return plan, err
	}
	r.Note("This registry is not Stempel: the checks are made here with Stempel's checker, and an apply is not atomic.")
	sandbox, err := r.copyFor(ctx, request)
	if err != nil {
		return client.Plan{}, fmt.Errorf("reading the registry: %w", err)
	}
	if plan, err = planIn(ctx, sandbox, request); err != nil || plan.Refused || request.DryRun {
		return plan, err
	}
	w := writer{registry: r.Registry, latest: map[string]int{}}
	if err := w.write(ctx, request, plan.Steps); err != nil {
		for _, subject := range w.written {
			r.Note("Already changed: %s", subject)
		}
		return client.Plan{}, fmt.Errorf("%w\nThe apply stopped there, and what it changed before stays. Run it again to go on", err)
	}
	plan.Applied = true
	return plan, nil
}

// writer carries out a plan through Confluent's API.
type writer struct {
	registry *client.Client
	latest   map[string]int
	written  []string
}

func (w *writer) write(ctx context.Context, request client.ApplyRequest, steps []client.Step) error {
	for i, desired := range request.Subjects {
		if err := w.reach(ctx, desired, &steps[i]); err != nil {
			return fmt.Errorf("subject %s: %w", desired.Subject, err)
		}
	}
	// A subject can go only after those that refer to it.
	for going := steps[len(request.Subjects):]; len(going) > 0; {
		var waiting []client.Step
		for _, step := range going {
			_, err := w.registry.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: step.Subject})
			if err == nil {
				w.written = append(w.written, step.Subject)
			} else if waiting = append(waiting, step); !errors.Is(err, client.ErrReferenced) || len(waiting) == len(going) {
				return fmt.Errorf("deleting subject %s: %w", step.Subject, err)
			}
		}
		going = waiting
	}
	return nil
}

func (w *writer) reach(ctx context.Context, desired client.Desired, step *client.Step) error {
	if step.Level != "" {
		if _, err := w.registry.UpdateConfig(ctx, client.UpdateConfigRequest{Subject: step.Subject, Set: client.Config{Level: step.Level}}); err != nil {
			return err
		}
		w.written = append(w.written, "the level of "+step.Subject)
	}
	if w.latest[step.Subject] = step.Version; step.Action == client.ActionUnchanged {
		return nil
	}
	request := client.RegisterRequest{Subject: step.Subject, Content: desired.Content}
	if len(desired.Properties) > 0 && request.Metadata == nil && step.Action != client.ActionNew {
		latest, err := w.registry.Latest(ctx, step.Subject)
		if err != nil {
			return err
		}
		request.Metadata = latest.Metadata
	}
	request.Metadata = withProperties(request.Metadata, desired.Properties)
	request.References = slices.Clone(request.References)
	for i, reference := range request.References {
		if version, known := w.latest[targetOf(step.Subject, reference.Subject)]; known && reference.Version == client.Latest {
			request.References[i].Version = version
		}
	}
	if step.Action == client.ActionReverted {
		request.Version = client.Latest
	}
	registered, err := w.registry.Register(ctx, request)
	if err != nil {
		return err
	}
	latest, err := w.registry.Latest(ctx, step.Subject)
	if err != nil {
		return err
	}
	if name := registry.ParseName(latest.Subject).Subject; name != "" && name != registry.ParseName(step.Subject).Subject {
		return fmt.Errorf("the registry misread the name, and stored the file under %q: give it a plainer subject in the manifest", latest.Subject)
	}
	if latest.ID != registered.ID {
		return fmt.Errorf("the registry holds the file as id %d, but did not make it the latest version", registered.ID)
	}
	step.Version, step.ID, w.latest[step.Subject] = latest.Version, latest.ID, latest.Version
	w.written = append(w.written, step.Subject)
	return nil
}
