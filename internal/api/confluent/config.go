package confluent

import (
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

type configPatch struct {
	Alias              optional[string]           `json:"alias"`
	AliasForDeks       optional[string]           `json:"aliasForDeks"`
	Normalize          optional[*bool]            `json:"normalize"`
	ValidateFields     optional[*bool]            `json:"validateFields"`
	ValidateNewSchemas optional[*bool]            `json:"validateNewSchemas"`
	ValidateRules      optional[*bool]            `json:"validateRules"`
	Level              optional[*schema.Level]    `json:"compatibility"`
	Policy             optional[schema.Policy]    `json:"compatibilityPolicy"`
	Group              optional[string]           `json:"compatibilityGroup"`
	DefaultMetadata    optional[*schema.Metadata] `json:"defaultMetadata"`
	OverrideMetadata   optional[*schema.Metadata] `json:"overrideMetadata"`
	DefaultRules       optional[*schema.RuleSet]  `json:"defaultRuleSet"`
	OverrideRules      optional[*schema.RuleSet]  `json:"overrideRuleSet"`
}

func (p *configPatch) applyTo(config *registry.Config) {
	p.Alias.patch(&config.Alias)
	p.AliasForDeks.patch(&config.AliasForDeks)
	p.Normalize.patch(&config.Normalize)
	p.ValidateFields.patch(&config.ValidateFields)
	p.ValidateNewSchemas.patch(&config.ValidateNewSchemas)
	p.ValidateRules.patch(&config.ValidateRules)
	p.Policy.patch(&config.Policy)
	p.Group.patch(&config.Group)
	p.DefaultMetadata.patch(&config.DefaultMetadata)
	p.OverrideMetadata.patch(&config.OverrideMetadata)
	p.DefaultRules.patch(&config.DefaultRules)
	p.OverrideRules.patch(&config.OverrideRules)
	if p.Level.value != nil {
		config.Level = *p.Level.value
	} else if p.Level.given {
		config.Level = ""
	}
}

// shown leaves out what these clients have no word for: DISABLED is NONE to them.
func shown(config registry.Config) registry.Config {
	config.Disabled = false
	return config
}

func (c *call) config() error {
	config, err := c.View().Config(c.subject(), c.flag("defaultToGlobal"))
	if err != nil {
		return err
	}
	return reply(c, shown(config))
}

func (c *call) updateConfig() error {
	patch, err := decodeBody[configPatch](c)
	if err != nil {
		return err
	}
	if level := patch.Level.value; level != nil && *level == "" {
		// Only null clears the level; this is more likely an unset shell variable.
		return &registry.Error{Kind: registry.InvalidLevel, Message: "Invalid compatibility level: it is empty."}
	}
	config, err := c.Registry.UpdateConfig(c.Context(), c.subject(), patch.applyTo)
	if err != nil {
		return err
	}
	// This answer alone has the level under the key that the request uses.
	level := config.Level
	config.Level = ""
	return reply(c, struct {
		registry.Config
		Compatibility schema.Level `json:"compatibility,omitzero"`
	}{shown(config), level})
}

func (c *call) deleteConfig() error {
	previous, err := c.Registry.DeleteConfig(c.Context(), c.subject())
	if err != nil {
		return err
	}
	return reply(c, shown(previous))
}
