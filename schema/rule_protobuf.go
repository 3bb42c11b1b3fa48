package schema

var protobufRules = ruleTable{}
