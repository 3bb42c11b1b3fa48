package folder

import "github.com/stempel-registry/stempel/schema"

// These are the schema package's types with names for YAML. The conversions
// stop compiling if the two drift apart.

type metadata struct {
	Tags       map[string][]string `yaml:"tags,omitempty"`
	Properties map[string]string   `yaml:"properties,omitempty"`
	Sensitive  []string            `yaml:"sensitive,omitempty"`
}

type ruleSet struct {
	MigrationRules []dataRule `yaml:"migrationRules,omitempty"`
	DomainRules    []dataRule `yaml:"domainRules,omitempty"`
	EncodingRules  []dataRule `yaml:"encodingRules,omitempty"`
	EnableAt       string     `yaml:"enableAt,omitempty"`
}

type dataRule struct {
	Name      string            `yaml:"name,omitempty"`
	Doc       string            `yaml:"doc,omitempty"`
	Kind      string            `yaml:"kind,omitempty"`
	Mode      string            `yaml:"mode,omitempty"`
	Type      string            `yaml:"type,omitempty"`
	Tags      []string          `yaml:"tags,omitempty"`
	Params    map[string]string `yaml:"params,omitempty"`
	Expr      string            `yaml:"expr,omitempty"`
	OnSuccess string            `yaml:"onSuccess,omitempty"`
	OnFailure string            `yaml:"onFailure,omitempty"`
	Disabled  bool              `yaml:"disabled,omitempty"`
}

func (s *ruleSet) public() *schema.RuleSet {
	if s == nil {
		return nil
	}
	convert := func(rules []dataRule) (converted []schema.DataRule) {
		for _, rule := range rules {
			converted = append(converted, schema.DataRule(rule))
		}
		return converted
	}
	return &schema.RuleSet{
		MigrationRules: convert(s.MigrationRules), DomainRules: convert(s.DomainRules), EncodingRules: convert(s.EncodingRules), EnableAt: s.EnableAt,
	}
}

func ruleSetOf(s *schema.RuleSet) *ruleSet {
	if s == nil {
		return nil
	}
	convert := func(rules []schema.DataRule) (converted []dataRule) {
		for _, rule := range rules {
			converted = append(converted, dataRule(rule))
		}
		return converted
	}
	return &ruleSet{convert(s.MigrationRules), convert(s.DomainRules), convert(s.EncodingRules), s.EnableAt}
}
