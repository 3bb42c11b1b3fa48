package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const requestsAtOnce = 8

// copier fills a sandbox with the part of another registry that bears on a request.
type copier struct {
	from    *client.Client
	sandbox *registry.Sandbox
	// versions has each subject's live ones, oldest first.
	versions map[string][]client.Schema
	held     map[client.SubjectVersion]bool
}

func (r Remote) copyFor(ctx context.Context, request client.ApplyRequest) (*registry.Sandbox, error) {
	c := copier{r.Registry, registry.NewSandbox(r.Settings), map[string][]client.Schema{}, map[client.SubjectVersion]bool{}}
	named, policies := slices.Clone(request.Delete), map[string]schema.Policy{}
	for _, desired := range request.Subjects {
		named, policies[desired.Subject] = append(named, desired.Subject), desired.Policy
	}
	if err := c.list(ctx, named); err != nil {
		return nil, err
	}
	subjects := c.withUsers(named)
	aliased, err := c.copySettings(ctx, subjects, policies)
	if err == nil {
		_, err = c.copySettings(ctx, aliased, policies)
	}
	if err != nil {
		return nil, err
	}
	for _, subject := range append(subjects, aliased...) {
		for _, version := range c.versions[subject] {
			if err := c.copy(ctx, subject, version.Version); err != nil {
				return nil, err
			}
		}
	}
	for _, desired := range request.Subjects {
		for _, reference := range desired.References {
			if err := c.copy(ctx, targetOf(desired.Subject, reference.Subject), reference.Version); err != nil {
				return nil, err
			}
		}
	}
	return c.sandbox, nil
}

func (c *copier) list(ctx context.Context, named []string) error {
	scopes, err := contexts.List(ctx, c.from)
	if err != nil {
		return err
	}
	for _, subject := range named {
		scopes = append(scopes, client.ContextOf(registry.ParseName(subject).String()))
	}
	slices.Sort(scopes)
	for _, scope := range slices.Compact(scopes) {
		for row, err := range contexts.Versions(ctx, c.from, scope, client.SchemasRequest{}) {
			if err != nil {
				return err
			}
			if client.ContextOf(row.Subject) == scope {
				c.versions[row.Subject] = append(c.versions[row.Subject], row)
			}
		}
	}
	for _, versions := range c.versions {
		slices.SortFunc(versions, func(a, b client.Schema) int { return a.Version - b.Version })
	}
	return nil
}

func (c *copier) withUsers(subjects []string) []string {
	users, found := map[string][]string{}, map[string]bool{}
	for subject, versions := range c.versions {
		for _, version := range versions {
			for _, reference := range version.References {
				target := targetOf(subject, reference.Subject)
				users[target] = append(users[target], subject)
			}
		}
	}
	for waiting := slices.Clone(subjects); len(waiting) > 0; waiting = waiting[1:] {
		if !found[waiting[0]] {
			found[waiting[0]], waiting = true, append(waiting, users[waiting[0]]...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// copy leaves out a version that the registry lacks, for the plan to name.
func (c *copier) copy(ctx context.Context, subject string, number int) error {
	versions := c.versions[subject]
	if number == client.Latest {
		if len(versions) == 0 {
			return nil
		}
		number = versions[len(versions)-1].Version
	}
	key := client.SubjectVersion{Subject: subject, Version: number}
	if c.held[key] {
		return nil
	}
	c.held[key] = true
	var version client.Schema
	var err error
	if i, listed := slices.BinarySearchFunc(versions, number, func(v client.Schema, number int) int { return v.Version - number }); listed {
		version = versions[i]
	} else if version, err = c.from.Version(ctx, client.VersionRequest{Subject: subject, Version: number, Deleted: true}); errors.Is(err, client.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	for _, reference := range version.References {
		if err := c.copy(ctx, targetOf(subject, reference.Subject), reference.Version); err != nil {
			return err
		}
	}
	if err := hold(ctx, c.sandbox, subject, number, version.Content); err != nil {
		return fmt.Errorf("version %d of subject %s: %w", number, subject, err)
	}
	return nil
}

// copySettings returns the subjects that aliases stand for. A manifest's policy is
// for our checker alone, since other registries mean other things by it.
func (c *copier) copySettings(ctx context.Context, subjects []string, policies map[string]schema.Policy) (aliased []string, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	for _, subject := range subjects {
		group.Go(func() error {
			config, err := inForce(ctx, c.from.Config, subject)
			if err != nil {
				return err
			}
			// A mode only spares a write that would fail, and a key may be denied the sight of it.
			mode, _ := inForce(ctx, c.from.Mode, subject)
			if policies[subject] != "" {
				config.Policy = policies[subject]
			}
			mu.Lock()
			defer mu.Unlock()
			if config.Alias != "" {
				aliased = append(aliased, targetOf(subject, config.Alias))
			}
			c.sandbox.Configure(registry.ParseName(subject), configOf(config), registry.Mode(mode))
			return nil
		})
	}
	err = group.Wait()
	return aliased, err
}

// inForce falls back on the top level for registries that ignore defaultToGlobal.
func inForce[Setting any](ctx context.Context, read func(context.Context, client.ScopeRequest) (Setting, error), subject string) (Setting, error) {
	setting, err := read(ctx, client.ScopeRequest{Subject: subject, Effective: true})
	if errors.Is(err, client.ErrNotFound) {
		return read(ctx, client.ScopeRequest{})
	}
	return setting, err
}

func configOf(c client.Config) registry.Config {
	policy, err := schema.ParsePolicy(string(c.Policy))
	if err != nil {
		policy = ""
	}
	return registry.Config{
		Level: c.Level, Policy: policy, Group: c.Group, Alias: c.Alias,
		Normalize: c.Normalize, ValidateFields: c.ValidateFields, ValidateNewSchemas: c.ValidateNewSchemas,
		DefaultMetadata: c.DefaultMetadata, OverrideMetadata: c.OverrideMetadata, DefaultRules: c.DefaultRuleSet, OverrideRules: c.OverrideRuleSet,
	}
}
