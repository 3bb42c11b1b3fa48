package client

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
)

// Config holds the settings of a subject or a context. A zero field is not set.
type Config struct {
	Level  schema.Level  `json:"compatibilityLevel,omitzero"`
	Policy schema.Policy `json:"compatibilityPolicy,omitzero"`
	// Group names a metadata property: only versions with the same value of it are compared.
	Group string `json:"compatibilityGroup,omitzero"`
	// Alias is the subject that this one stands for.
	Alias              string           `json:"alias,omitzero"`
	AliasForDeks       string           `json:"aliasForDeks,omitzero"`
	Normalize          *bool            `json:"normalize,omitzero"`
	ValidateFields     *bool            `json:"validateFields,omitzero"`
	ValidateNewSchemas *bool            `json:"validateNewSchemas,omitzero"`
	ValidateRules      *bool            `json:"validateRules,omitzero"`
	DefaultMetadata    *schema.Metadata `json:"defaultMetadata,omitzero"`
	OverrideMetadata   *schema.Metadata `json:"overrideMetadata,omitzero"`
	DefaultRuleSet     *schema.RuleSet  `json:"defaultRuleSet,omitzero"`
	OverrideRuleSet    *schema.RuleSet  `json:"overrideRuleSet,omitzero"`
}

// ConfigField names a field of [Config] in an update.
type ConfigField string

// The fields of a config.
const (
	LevelField              ConfigField = "compatibility"
	PolicyField             ConfigField = "compatibilityPolicy"
	GroupField              ConfigField = "compatibilityGroup"
	AliasField              ConfigField = "alias"
	AliasForDeksField       ConfigField = "aliasForDeks"
	NormalizeField          ConfigField = "normalize"
	ValidateFieldsField     ConfigField = "validateFields"
	ValidateNewSchemasField ConfigField = "validateNewSchemas"
	ValidateRulesField      ConfigField = "validateRules"
	DefaultMetadataField    ConfigField = "defaultMetadata"
	OverrideMetadataField   ConfigField = "overrideMetadata"
	DefaultRuleSetField     ConfigField = "defaultRuleSet"
	OverrideRuleSetField    ConfigField = "overrideRuleSet"
)

// ScopeRequest asks for a config or a mode.
type ScopeRequest struct {
	// Subject is a subject, or a context as ":.context:". If empty, it is the default context.
	Subject string
	// Effective gives what is in force, inherited or not. Without it, a scope that
	// has none of its own gives [ErrConfigNotSet] or [ErrModeNotSet].
	Effective bool
}

func scoped(resource, subject string) []string {
	if subject == "" {
		return []string{resource}
	}
	return []string{resource, subject}
}

// Config returns the settings of a subject or a context.
func (c *Client) Config(ctx context.Context, r ScopeRequest) (Config, error) {
	return fetch[Config](ctx, c, get(query(flags{"defaultToGlobal": r.Effective}, nil), scoped("config", r.Subject)...))
}

// UpdateConfigRequest changes some settings and leaves the others.
type UpdateConfigRequest struct {
	// Subject is as in [ScopeRequest].
	Subject string
	// Set holds the fields to change. In Confluent's registry a config with no
	// level stops inheriting one, so give a level when you create a config.
	Set Config
	// Clear names the fields to unset.
	Clear []ConfigField
}

// configUpdate has the level under the key that only updates and their answers use.
type configUpdate struct {
	Config
	Compatibility schema.Level   `json:"compatibility,omitzero"`
	Cleared       jsontext.Value `json:",embed"`
}

// UpdateConfig returns the scope's own settings after the change; older
// registries return only those that changed.
func (c *Client) UpdateConfig(ctx context.Context, r UpdateConfigRequest) (Config, error) {
	nulls := map[ConfigField]*struct{}{}
	for _, field := range r.Clear {
		nulls[field] = nil
	}
	cleared, err := json.Marshal(nulls)
	if err != nil {
		return Config{}, err
	}
	update := configUpdate{r.Set, r.Set.Level, cleared}
	update.Level = ""
	answer, err := exchange[configUpdate](ctx, c, call{method: http.MethodPut, path: scoped("config", r.Subject), repeatable: true}, update)
	answer.Level = cmp.Or(answer.Compatibility, answer.Level)
	return answer.Config, err
}

// DeleteConfig makes a scope inherit its settings again. The subject is as in [ScopeRequest].
func (c *Client) DeleteConfig(ctx context.Context, subject string) error {
	_, err := fetch[jsontext.Value](ctx, c, remove(nil, scoped("config", subject)...))
	return err
}
