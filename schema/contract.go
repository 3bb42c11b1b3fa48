package schema

// Metadata describes a schema beyond its text. Metadata that is present but
// empty differs from none: it stops inheritance from the latest version.
type Metadata struct {
	// Tags maps a path in the schema to the tags on it.
	Tags       map[string][]string `json:"tags,omitempty"`
	Properties map[string]string   `json:"properties,omitempty"`
	// Sensitive names the properties that hold secrets.
	Sensitive []string `json:"sensitive,omitempty"`
}

// Property returns a property's value. A nil Metadata has none.
func (m *Metadata) Property(name string) (value string, ok bool) {
	if m != nil {
		value, ok = m.Properties[name]
	}
	return value, ok
}

// RuleSet holds the rules that clients run on messages.
type RuleSet struct {
	MigrationRules []DataRule `json:"migrationRules,omitempty"`
	DomainRules    []DataRule `json:"domainRules,omitempty"`
	EncodingRules  []DataRule `json:"encodingRules,omitempty"`
	// EnableAt is ALL, CLIENT, GATEWAY, SERVER or NONE.
	EnableAt string `json:"enableAt,omitempty"`
}

// All returns the migration, domain and encoding rules, in that order. A nil
// RuleSet has none.
func (s *RuleSet) All() []DataRule {
	if s == nil {
		return nil
	}
	return append(append(append([]DataRule(nil), s.MigrationRules...), s.DomainRules...), s.EncodingRules...)
}

// DataRule is a condition on messages, or a transformation of them.
type DataRule struct {
	Name string `json:"name,omitempty"`
	Doc  string `json:"doc,omitempty"`
	// Kind is TRANSFORM, the default, or CONDITION.
	Kind string `json:"kind,omitempty"`
	// Mode is WRITEREAD, the default, WRITE or READ; for a migration rule it is
	// UPGRADE, DOWNGRADE or UPDOWN.
	Mode      string            `json:"mode,omitempty"`
	Type      string            `json:"type,omitempty"`
	Tags      []string          `json:"tags,omitempty"`
	Params    map[string]string `json:"params,omitempty"`
	Expr      string            `json:"expr,omitempty"`
	OnSuccess string            `json:"onSuccess,omitempty"`
	OnFailure string            `json:"onFailure,omitempty"`
	Disabled  bool              `json:"disabled"`
}

// IsCondition reports whether the rule judges a message instead of changing it.
func (r DataRule) IsCondition() bool { return r.Kind == "CONDITION" }
