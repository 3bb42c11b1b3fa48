package registry

import (
	"cmp"
	"context"

	"github.com/stempel-registry/stempel/schema"
)

// Terms are the three settings that decide which versions a scope takes.
type Terms struct {
	Level  schema.Level
	Policy schema.Policy
	Mode   Mode
}

// TermsOf returns what a scope sets itself, and what holds in it.
func (s *Snapshot) TermsOf(scope Name) (own, holding Terms) {
	if record := s.configs.get(scope.String()); record != nil {
		own.Level, own.Policy = record.Level, record.Policy
	}
	own.Mode = s.modes.get(scope.String()).mode
	config := s.EffectiveConfig(scope)
	return own, Terms{config.Level, cmp.Or(config.Policy, s.settings.Policy), s.EffectiveMode(scope)}
}

// recordFor returns a scope's own config. A first record hides those above it, so it starts
// with what the scope would stop inheriting: to choose a level is not to drop a policy or a rule.
func (s *Snapshot) recordFor(name Name) Config {
	if own := s.configs.get(name.String()); own != nil {
		return *own
	}
	inherited := s.EffectiveConfig(name)
	inherited.Level, inherited.Alias, inherited.AliasForDeks = "", "", ""
	if name.Context == DefaultContext && s.configs.get(defaultScope.String()) != nil {
		// A subject goes on following the rest of that record.
		return Config{
			DefaultMetadata: inherited.DefaultMetadata, OverrideMetadata: inherited.OverrideMetadata,
			DefaultRules: inherited.DefaultRules, OverrideRules: inherited.OverrideRules,
		}
	}
	return inherited
}

// ReviseConfig is [Registry.UpdateConfig], but removes a record that is left empty,
// since that would still hide the config of the scopes above.
func (r *Registry) ReviseConfig(ctx context.Context, scope Name, patch func(*Config)) error {
	_, err := write(ctx, r, Configuring.on(scope), func(s *Snapshot, _ *workbench) (Config, []change, error) {
		config, err := s.patchConfig(s.callerIn(ctx), scope, patch)
		if config == (Config{}) {
			return config, []change{setConfig{scope: scope}}, err
		}
		return config, []change{setConfig{scope, &config}}, err
	})
	return err
}
