package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
	"github.com/stempel-registry/stempel/schema"
)

// Registry is a source that speaks Confluent's API. Another Stempel is read
// through its export, which also has UUIDs, authors and the texts as submitted.
type Registry struct {
	name   string
	root   *client.Client
	export exporter
	// routed has the contexts for which /contexts/NAME has worked.
	routed map[string]bool
	// exports is set once an export has worked, and walks once one was refused.
	exports, walks bool
	notes          []string
	// earlier is the last reading. It spares the requests for single versions.
	earlier holdings
}

// NewRegistry makes no request. The caller closes it.
func NewRegistry(options client.Options) (*Registry, error) {
	if slices.ContainsFunc(options.URLs, func(address string) bool { return strings.Contains(address, "/contexts/") }) {
		return nil, errors.New("give the source's URL without /contexts/NAME: all its contexts are copied")
	}
	root, err := client.New(options)
	if err != nil {
		return nil, err
	}
	return &Registry{name: root.String(), root: root, routed: map[string]bool{}}, nil
}

func (r *Registry) String() string { return r.name }

// Close closes idle connections.
func (r *Registry) Close() { r.root.Close() }

// reach returns whom to ask for a subject, and by which name: not every make
// reads a qualified name in a path.
func (r *Registry) reach(subject string) (*client.Client, string) {
	context := client.ContextOf(subject)
	if name := strings.TrimPrefix(subject, context); r.routed[context] && client.ContextOf(name) == "" {
		return contexts.Within(r.root, context), name
	}
	return r.root, subject
}

// Read implements [Source].
func (r *Registry) Read(ctx context.Context, progress func(versions int)) (State, error) {
	if !r.walks {
		state, err := r.export.read(ctx, r.root, progress)
		switch {
		case err == nil && len(state.Records) > 0:
			r.exports = true
			return r.withDefaultLevel(ctx, state)
		case r.exports, errors.Is(err, client.ErrUnavailable), ctx.Err() != nil:
			return state, errors.Join(err, ctx.Err())
		case errors.Is(err, client.ErrForbidden):
			r.notes = []string{"The source's credentials are not an admin's, so only what they show was copied."}
		}
		r.walks = true
	}
	state, err := r.walk(ctx, progress)
	if err == nil {
		err = r.readKeys(ctx, &state)
	}
	if err == nil {
		r.earlier = hold(state.Records)
	}
	return state, err
}

// withDefaultLevel adds a level that the source has as a setting of its server.
func (r *Registry) withDefaultLevel(ctx context.Context, state State) (State, error) {
	key := client.RecordKey{Kind: client.ConfigKind, Subject: contexts.Every}
	if slices.ContainsFunc(state.Records, func(record client.Record) bool { return record.RecordKey == key }) {
		return state, nil
	}
	config, err := r.root.Config(ctx, client.ScopeRequest{Subject: contexts.Every})
	if err == nil && config.Level != schema.Backward {
		state.Records = append(state.Records, client.Record{RecordKey: key, Config: &client.ConfigRecord{Config: config}})
		state.Revision += " " + string(config.Level)
	}
	return state, err
}

// Gone implements [Source]. Only the registry's own word counts, not a proxy's bare 404.
func (r *Registry) Gone(ctx context.Context, key client.RecordKey) (bool, error) {
	switch {
	case r.exports:
		// An export goes by key, so it skips nothing that was there before it began.
		return true, nil
	case key.KEK != "":
		return r.keyGone(ctx, key)
	case key.Kind == client.VersionKind:
		registry, name := r.reach(key.Subject)
		_, err := registry.Version(ctx, client.VersionRequest{Subject: name, Version: key.Version, Deleted: true})
		if denies(err) {
			return true, nil
		}
		return false, unlessMissing(err)
	case key.Kind != client.ConfigKind && key.Kind != client.ModeKind:
		return false, nil
	}
	read := r.subjectSettings
	if client.ContextOf(key.Subject) == key.Subject {
		read = r.contextSettings
	}
	found, err := read(ctx, key.Subject)
	if err != nil || hold(found).get(key) != nil {
		return false, err
	}
	// A proxy with no registry behind it has no setting either.
	if _, err := r.root.Config(ctx, client.ScopeRequest{}); err != nil {
		return false, fmt.Errorf("the source does not answer as a registry: %w", err)
	}
	return true, nil
}

// denies tells whether a registry says that it has no such subject or version.
func denies(err error) bool {
	return errors.Is(err, client.ErrSubjectNotFound) || errors.Is(err, client.ErrVersionNotFound)
}

func unlessMissing(err error) error {
	if contexts.Missing(err) {
		return nil
	}
	return err
}
