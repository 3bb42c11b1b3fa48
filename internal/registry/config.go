package registry

import (
	"cmp"
	"context"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// Config is the record of a subject or a context. A zero field is not set.
// The JSON names are those of the stored form.
type Config struct {
	// Alias names the subject that stands in for this one.
	Alias              string           `json:"alias,omitzero"`
	AliasForDeks       string           `json:"aliasForDeks,omitzero"`
	Normalize          *bool            `json:"normalize,omitzero"`
	ValidateFields     *bool            `json:"validateFields,omitzero"`
	ValidateNewSchemas *bool            `json:"validateNewSchemas,omitzero"`
	ValidateRules      *bool            `json:"validateRules,omitzero"`
	Level              schema.Level     `json:"compatibilityLevel,omitzero"`
	Policy             schema.Policy    `json:"compatibilityPolicy,omitzero"`
	Group              string           `json:"compatibilityGroup,omitzero"`
	DefaultMetadata    *schema.Metadata `json:"defaultMetadata,omitzero"`
	OverrideMetadata   *schema.Metadata `json:"overrideMetadata,omitzero"`
	DefaultRules       *schema.RuleSet  `json:"defaultRuleSet,omitzero"`
	OverrideRules      *schema.RuleSet  `json:"overrideRuleSet,omitzero"`
	// Disabled, on a subject whose Level is NONE, refuses every version after the first.
	Disabled bool `json:"disabled,omitzero"`
}

func isOn(flag *bool) bool { return flag != nil && *flag }

func (c Config) hasLayers() bool {
	return c.DefaultMetadata != nil || c.OverrideMetadata != nil || c.DefaultRules != nil || c.OverrideRules != nil
}

// strictness is what a schema that is new to the subject is held to.
func (c Config) strictness() schema.Strictness {
	switch {
	case c.ValidateNewSchemas != nil && !*c.ValidateNewSchemas:
		return schema.Stored
	case isOn(c.ValidateFields):
		return schema.Pedantic
	default:
		return schema.New
	}
}

// lineOf lists the scopes that a scope inherits from, itself first.
func lineOf(scope Name) [3]Name { return [...]Name{scope, scope.scope(), globalScope} }

// LevelSource returns a scope's level, and the scope whose config gives it. That is
// the zero Name for the server's default.
func (s *Snapshot) LevelSource(scope Name) (schema.Level, Name) {
	for _, ancestor := range lineOf(scope) {
		if record := s.configs.get(ancestor.String()); record != nil && record.Level != "" {
			return record.Level, ancestor
		}
	}
	return s.settings.Level, Name{}
}

func (s *Snapshot) level(scope Name) schema.Level {
	level, _ := s.LevelSource(scope)
	return level
}

// EffectiveConfig returns the config that writes to a scope obey: the nearest
// record, with the nearest level. A subject's own record also takes its
// switches, policy and group from that of the default context.
func (s *Snapshot) EffectiveConfig(scope Name) Config {
	var config Config
	for _, ancestor := range lineOf(scope) {
		record := s.configs.get(ancestor.String())
		if record == nil {
			continue
		}
		config = *record
		if top := s.configs.get(defaultScope.String()); top != nil && !ancestor.isContext() {
			config.Normalize = cmp.Or(config.Normalize, top.Normalize)
			config.ValidateFields = cmp.Or(config.ValidateFields, top.ValidateFields)
			config.ValidateNewSchemas = cmp.Or(config.ValidateNewSchemas, top.ValidateNewSchemas)
			config.ValidateRules = cmp.Or(config.ValidateRules, top.ValidateRules)
			config.Policy = cmp.Or(config.Policy, top.Policy)
			config.Group = cmp.Or(config.Group, top.Group)
		}
		if config.Level == "" {
			config.Level = s.level(scope)
		}
		return config
	}
	config.Level = s.settings.Level
	return config
}

// Config returns a scope's own record, with the level that it has or inherits.
func (s *Snapshot) Config(scope Name) (Config, error) {
	var config Config
	if record := s.configs.get(scope.String()); record != nil {
		config = *record
	} else if scope != defaultScope && scope != globalScope {
		return config, refuse(ConfigNotSet, "Subject '%s' does not have subject-level compatibility configured", scope)
	}
	config.Level = s.level(scope)
	return config, nil
}

// resolve follows a subject's alias, one hop only.
func (s *Snapshot) resolve(name Name) Name {
	if record := s.configs.get(name.String()); record != nil && record.Alias != "" && !name.isContext() {
		return parseNameIn(name.Context, record.Alias)
	}
	return name
}

// UpdateConfig patches a scope's record and returns it as stored. Patch may be
// called more than once, and must replace values, not change them in place. To set
// a level, even NONE, clears Disabled.
func (r *Registry) UpdateConfig(ctx context.Context, scope Name, patch func(*Config)) (Config, error) {
	return write(ctx, r, Configuring.on(scope), func(s *Snapshot, _ *workbench) (Config, []change, error) {
		caller := s.callerIn(ctx)
		config, err := s.patchConfig(caller, scope, patch)
		return caller.shownConfig(scope, config), []change{setConfig{scope, &config}}, err
	})
}

func (s *Snapshot) patchConfig(caller *Caller, scope Name, patch func(*Config)) (config Config, err error) {
	if record := s.configs.get(scope.String()); record != nil {
		config = *record
	}
	var named Config
	patch(&named)
	disabled := config.Disabled && named.Level == ""
	patch(&config)
	config.Disabled = disabled && config.Level == schema.None
	err = cmp.Or(s.authorizeAliases(caller, scope, named), config.tidy(scope, s.settings.Limits), validateTerms(config.DefaultMetadata, config.OverrideMetadata),
		scope.validateScope(s.settings.Limits), s.requireWritable(scope))
	return config, err
}

func (c *Config) tidy(scope Name, limits Limits) (err error) {
	if c.Level != "" {
		if c.Level, err = schema.ParseLevel(string(c.Level)); err != nil {
			return refuse(InvalidLevel, "Invalid compatibility level: %v.", err)
		}
	}
	if strings.EqualFold(string(c.Policy), "LOGICAL") {
		return refuse(InvalidPolicy, "The compatibility policy LOGICAL is not supported: use STRICT, STANDARD or LENIENT.")
	}
	if c.Policy != "" {
		if c.Policy, err = schema.ParsePolicy(string(c.Policy)); err != nil {
			return refuse(InvalidPolicy, "Invalid compatibility policy: %v.", err)
		}
	}
	if c.Alias != "" {
		if err := parseNameIn(scope.Context, c.Alias).validateScope(limits); err != nil {
			return err
		}
	}
	c.DefaultMetadata, c.OverrideMetadata = overlayMetadata(c.DefaultMetadata), overlayMetadata(c.OverrideMetadata)
	if c.DefaultRules, err = tidyRules(c.DefaultRules); err != nil {
		return err
	}
	c.OverrideRules, err = tidyRules(c.OverrideRules)
	return err
}

// DeleteConfig removes a scope's record and returns what [Snapshot.Config] gave.
func (r *Registry) DeleteConfig(ctx context.Context, scope Name) (Config, error) {
	return write(ctx, r, onScope("delete the config of", scope), func(s *Snapshot, _ *workbench) (Config, []change, error) {
		previous, err := s.Config(scope)
		if err != nil {
			return previous, nil, subjectNotFound(scope)
		}
		return s.callerIn(ctx).shownConfig(scope, previous), []change{setConfig{scope: scope}}, s.requireWritable(scope)
	})
}
