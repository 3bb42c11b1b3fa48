package schema

var avroRules = ruleTable{}
