package serde

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// history is a subject's versions, lowest first.
type history []client.Schema

// refuseMigration fails if a rule lies between the writer's version and one that
// has the reader's schema. A schema that is not registered could be at either end.
func (r *registry) refuseMigration(ctx context.Context, written found, subject string, isOwn func(schema.Format, schema.Source) bool) error {
	versions, from, err := r.historyOf(ctx, written, subject)
	if err != nil {
		return fmt.Errorf("looking for migration rules: %w", err)
	}
	if versions == nil {
		// All that is known is the step down from the writer's schema.
		return refuseStep(written.RuleSet, "UPGRADE", "the writer's schema")
	}
	anywhere := errors.Join(versions.refuse(from, versions[0].Version), versions.refuse(from, math.MaxInt))
	if anywhere == nil {
		return nil
	}
	isRegistered := false
	for _, version := range versions {
		source, err := r.client.Resolve(ctx, version)
		if err != nil {
			return fmt.Errorf("looking for migration rules: %w", err)
		}
		if !isOwn(version.Format, source) {
			continue
		}
		isRegistered = true
		if err := versions.refuse(from, version.Version); err != nil {
			return err
		}
	}
	if isRegistered {
		return nil
	}
	return fmt.Errorf("the reader's schema is no version of subject %q, so it may need any migration: %w", versions[0].Subject, anywhere)
}

// historyOf also returns the writer's version. The history is nil if the registry does not show it.
func (r *registry) historyOf(ctx context.Context, written found, subject string) (history, int, error) {
	for _, name := range slices.Compact([]string{subject, written.Subject}) {
		if name == client.ContextOf(name) {
			continue
		}
		var versions history
		from := 0
		for version, err := range r.client.Schemas(ctx, client.SchemasRequest{Prefix: name, Deleted: true}) {
			if refusal := new(client.Error); errors.As(err, &refusal) && !errors.Is(err, client.ErrUnavailable) {
				return nil, 0, nil
			} else if err != nil {
				return nil, 0, err
			}
			if version.Subject != strings.TrimPrefix(name, ":.:") {
				continue
			}
			versions = append(versions, version)
			if id, ok := written.id.ID(); ok && id == version.ID || !ok && written.id == GUID(version.GUID) {
				from = version.Version
			}
		}
		if from != 0 {
			return versions, from, nil
		}
	}
	return nil, 0, nil
}

// refuse checks the steps between two versions. Each has the rules of its higher one.
func (h history) refuse(from, to int) error {
	opposite := "DOWNGRADE"
	if to < from {
		opposite = "UPGRADE"
	}
	for _, step := range h {
		if step.Version <= min(from, to) || step.Version > max(from, to) {
			continue
		}
		if err := refuseStep(step.RuleSet, opposite, fmt.Sprintf("version %d", step.Version)); err != nil {
			return err
		}
	}
	return nil
}

func refuseStep(rules *schema.RuleSet, sparedMode, owner string) error {
	if !isForClients(rules) {
		return nil
	}
	for _, rule := range rules.MigrationRules {
		if !rule.Disabled && rule.Mode != sparedMode {
			return fmt.Errorf("%w: migration %q of %s is enabled", ErrRule, rule.Name, owner)
		}
	}
	return nil
}
