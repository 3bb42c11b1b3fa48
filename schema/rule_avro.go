package schema

// Avro rules under Confluent's names. They refuse under every policy.
const (
	// AvroTypeMismatch is a type that the reader's neither equals nor promotes.
	AvroTypeMismatch Rule = "TYPE_MISMATCH"
	// AvroNameMismatch is a record, enum or fixed that the reader knows under
	// another name, with no alias for the writer's.
	AvroNameMismatch Rule = "NAME_MISMATCH"
	// AvroFixedSizeMismatch is a fixed of another size.
	AvroFixedSizeMismatch Rule = "FIXED_SIZE_MISMATCH"
	// AvroMissingEnumSymbols is a symbol that the reader's enum lacks, where that
	// enum has no default.
	AvroMissingEnumSymbols Rule = "MISSING_ENUM_SYMBOLS"
	// AvroMissingDefault is a field that only the reader has, with no default.
	AvroMissingDefault Rule = "READER_FIELD_MISSING_DEFAULT_VALUE"
	// AvroMissingUnionBranch is a type that no branch of the reader's union takes.
	AvroMissingUnionBranch Rule = "MISSING_UNION_BRANCH"
)

// AvroAliasMatchesTwoFields is a reader's field whose name and aliases match
// several of the writer's. Confluent refuses it too, but has no name for it.
const AvroAliasMatchesTwoFields Rule = "ALIAS_MATCHES_TWO_FIELDS"

// Avro rules that Confluent lacks. They only warn under LENIENT.
const (
	// AvroAliasTakesField is a written field that two of the reader's fields
	// claim. A decoder gives it to only one.
	AvroAliasTakesField Rule = "ALIAS_TAKES_FIELD"
	// AvroNamespaceNeedsAlias is a type in another namespace where Avro for Java
	// goes by full names: to apply field aliases, and to find an enum or a fixed
	// in a union.
	AvroNamespaceNeedsAlias Rule = "NAMESPACE_CHANGE_NEEDS_ALIAS"
	// AvroUnusableDefault is a field that only the reader has, with a default
	// that is no value of its type.
	AvroUnusableDefault Rule = "READER_FIELD_UNUSABLE_DEFAULT_VALUE"
	// AvroBytesToString is bytes read as a string, though they may not be UTF-8.
	AvroBytesToString Rule = "BYTES_READ_AS_STRING"
	// AvroLogicalTypeChanged is a value read with another unit or meaning.
	AvroLogicalTypeChanged Rule = "LOGICAL_TYPE_CHANGED"
	// AvroLogicalTypeNarrows is a plain value read as a logical type that only
	// some values fit: a decimal, a time of day, or a UUID in a string.
	AvroLogicalTypeNarrows Rule = "LOGICAL_TYPE_NARROWS"
	// AvroDecimalScaleChanged is a decimal whose point moves.
	AvroDecimalScaleChanged Rule = "DECIMAL_SCALE_CHANGED"
	// AvroDecimalPrecisionDecreased is a decimal read with fewer digits.
	AvroDecimalPrecisionDecreased Rule = "DECIMAL_PRECISION_DECREASED"
)

// Avro rules that always only warn.
const (
	// AvroLogicalTypeAdded is a plain value read as a logical type that every
	// value fits, such as a long as a timestamp.
	AvroLogicalTypeAdded Rule = "LOGICAL_TYPE_ADDED"
	// AvroLogicalTypeRemoved is a logical type read as the plain value under it.
	AvroLogicalTypeRemoved Rule = "LOGICAL_TYPE_REMOVED"
	// AvroPromotionRounds is an integer read as a float or a double that cannot
	// hold all of its values exactly.
	AvroPromotionRounds Rule = "PROMOTION_ROUNDS"
	// AvroEnumDefaultUsed is a symbol that the reader takes for its enum's default.
	AvroEnumDefaultUsed Rule = "ENUM_SYMBOLS_READ_AS_DEFAULT"
)

var avroRules = ruleTable{
	AvroTypeMismatch:          alwaysRefused,
	AvroNameMismatch:          alwaysRefused,
	AvroFixedSizeMismatch:     alwaysRefused,
	AvroMissingEnumSymbols:    alwaysRefused,
	AvroMissingDefault:        alwaysRefused,
	AvroMissingUnionBranch:    alwaysRefused,
	AvroAliasMatchesTwoFields: alwaysRefused,

	AvroAliasTakesField:           warnsWhenLenient,
	AvroNamespaceNeedsAlias:       warnsWhenLenient,
	AvroUnusableDefault:           warnsWhenLenient,
	AvroBytesToString:             warnsWhenLenient,
	AvroLogicalTypeChanged:        warnsWhenLenient,
	AvroLogicalTypeNarrows:        warnsWhenLenient,
	AvroDecimalScaleChanged:       warnsWhenLenient,
	AvroDecimalPrecisionDecreased: warnsWhenLenient,

	AvroLogicalTypeAdded:   alwaysWarns,
	AvroLogicalTypeRemoved: alwaysWarns,
	AvroPromotionRounds:    alwaysWarns,
	AvroEnumDefaultUsed:    alwaysWarns,
}
