package schema

var jsonRules = ruleTable{}
