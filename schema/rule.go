package schema

import (
	"maps"
	"slices"
)

// Rule names a kind of change. Where Confluent has a name for it, this is it.
type Rule string

// Severity says whether a finding refuses the change.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Rules of all formats.
const (
	// FormatChanged is a candidate in another schema language.
	FormatChanged Rule = "SCHEMA_TYPE_CHANGED"
	// Undecided is a pair that the checker could not settle.
	Undecided Rule = "UNDECIDED"
	// VersioningDisabled is a new version of a subject that takes none.
	VersioningDisabled Rule = "VERSIONING_DISABLED"
	// ReservedNameDropped is a name that left the confluent:reserved property.
	ReservedNameDropped Rule = "RESERVED_FIELD_REMOVED"
	// ReservedNameUsed is a top-level field that confluent:reserved names.
	ReservedNameUsed Rule = "FIELD_CONFLICTS_WITH_RESERVED_FIELD"
)

// tolerance names the policies under which a rule only warns.
type tolerance int

const (
	alwaysRefused tolerance = iota
	warnsWhenLenient
	warnsUnlessStrict
	alwaysWarns
)

type ruleTable map[Rule]tolerance

var commonRules = ruleTable{
	FormatChanged:       alwaysRefused,
	Undecided:           warnsWhenLenient,
	VersioningDisabled:  alwaysRefused,
	ReservedNameDropped: alwaysRefused,
	ReservedNameUsed:    alwaysRefused,
}

var allRules = func() ruleTable {
	all := ruleTable{}
	for _, table := range []ruleTable{commonRules, avroRules, protobufRules, jsonRules} {
		maps.Copy(all, table)
	}
	return all
}()

// Rules lists every rule, sorted by name.
func Rules() []Rule {
	return slices.Sorted(maps.Keys(allRules))
}

// Severity returns the weight of the rule under a policy.
func (r Rule) Severity(policy Policy) Severity {
	switch tolerated := allRules[r]; {
	case tolerated == alwaysWarns,
		tolerated == warnsUnlessStrict && policy != Strict,
		tolerated == warnsWhenLenient && policy == Lenient:
		return Warning
	default:
		return Error
	}
}
