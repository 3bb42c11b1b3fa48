package migrate

import (
	"cmp"
	"context"
	"errors"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
	"github.com/stempel-registry/stempel/schema"
)

// settings are a scope's records, with none for a zero config or mode.
func settings(scope string, config client.Config, mode client.Mode) (records []client.Record) {
	if config != (client.Config{}) {
		records = append(records, client.Record{RecordKey: client.RecordKey{Kind: client.ConfigKind, Subject: scope}, Config: &client.ConfigRecord{Config: config}})
	}
	if mode != "" {
		records = append(records, client.Record{RecordKey: client.RecordKey{Kind: client.ModeKind, Subject: scope}, Mode: mode})
	}
	return records
}

func ask(ctx context.Context, registry *client.Client, scope client.ScopeRequest) (client.Config, client.Mode, error) {
	config, configErr := registry.Config(ctx, scope)
	mode, modeErr := registry.Mode(ctx, scope)
	return config, mode, cmp.Or(unlessUnset(configErr), unlessUnset(modeErr))
}

// unlessUnset also lets pass a registry that takes the scope for an invalid name.
func unlessUnset(err error) error {
	if errors.Is(err, client.ErrInvalidSubject) {
		return nil
	}
	return unlessMissing(err)
}

func (r *Registry) subjectSettings(ctx context.Context, subject string) ([]client.Record, error) {
	registry, name := r.reach(subject)
	config, mode, err := ask(ctx, registry, client.ScopeRequest{Subject: name})
	return settings(subject, config, mode), err
}

// contextSettings leaves out what a context only inherits. Registries answer for
// one that has no record with their defaults, or with a 404.
func (r *Registry) contextSettings(ctx context.Context, context string) ([]client.Record, error) {
	topConfig, topMode, err := ask(ctx, r.root, client.ScopeRequest{Subject: contexts.Every})
	if err != nil {
		return nil, err
	}
	config, mode := topConfig, topMode
	inheritedConfig, inheritedMode := client.Config{Level: schema.Backward}, client.ReadWrite
	if context != contexts.Every {
		if config, mode, err = ask(ctx, contexts.Within(r.root, context), client.ScopeRequest{Effective: true}); err != nil {
			return nil, err
		}
		inheritedConfig, inheritedMode = cmp.Or(topConfig, inheritedConfig), cmp.Or(topMode, inheritedMode)
	}
	if alike(withoutDefaults(config), withoutDefaults(inheritedConfig)) {
		config = client.Config{}
	}
	if mode == inheritedMode {
		mode = ""
	}
	return settings(context, config, mode), nil
}

// withoutDefaults unsets the switches that say what holds anyway.
func withoutDefaults(config client.Config) client.Config {
	for flag, usual := range map[**bool]bool{
		&config.Normalize: false, &config.ValidateFields: false, &config.ValidateRules: false, &config.ValidateNewSchemas: true,
	} {
		if *flag != nil && **flag == usual {
			*flag = nil
		}
	}
	return config
}
