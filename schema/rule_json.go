package schema

// JSON Schema rules that refuse under every policy. Their names go from writer
// to reader: what is added, only the reader has.
const (
	// JSONTypeChanged is a type that the reader does not take.
	JSONTypeChanged Rule = "TYPE_CHANGED"
	// JSONTypeNarrowed is a reader that takes only some of the writer's types.
	JSONTypeNarrowed Rule = "TYPE_NARROWED"
	// JSONEnumArrayAdded is an enum or a const where the writer lists no values.
	JSONEnumArrayAdded Rule = "ENUM_ARRAY_ADDED"
	// JSONEnumArrayNarrowed is a listed value that the reader's enum lacks.
	JSONEnumArrayNarrowed Rule = "ENUM_ARRAY_NARROWED"
	// JSONEnumArrayChanged is the same, where the reader also lists new values.
	JSONEnumArrayChanged Rule = "ENUM_ARRAY_CHANGED"
	// JSONPatternAdded is a pattern where the writer has none.
	JSONPatternAdded Rule = "PATTERN_ADDED"
	// JSONPatternChanged is a pattern that some of the writer's strings do not
	// match.
	JSONPatternChanged Rule = "PATTERN_CHANGED"
	// JSONMultipleOfAdded is a multipleOf where the writer has none.
	JSONMultipleOfAdded Rule = "MULTIPLE_OF_ADDED"
	// JSONMultipleOfExpanded is a multipleOf that is a multiple of the writer's.
	JSONMultipleOfExpanded Rule = "MULTIPLE_OF_EXPANDED"
	// JSONMultipleOfChanged is any other multipleOf that does not divide the
	// writer's.
	JSONMultipleOfChanged Rule = "MULTIPLE_OF_CHANGED"
	// JSONUniqueItemsAdded is uniqueItems where the writer may repeat an item.
	JSONUniqueItemsAdded Rule = "UNIQUE_ITEMS_ADDED"
	// JSONRequiredAttributeAdded is a property of both sides that only the reader
	// requires.
	JSONRequiredAttributeAdded Rule = "REQUIRED_ATTRIBUTE_ADDED"
	// JSONRequiredPropertyAddedToOpen is a required property that only the reader
	// declares.
	JSONRequiredPropertyAddedToOpen Rule = "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL"
	// JSONRequiredPropertyAddedToUnopen is the same, where the writer limits
	// additional properties.
	JSONRequiredPropertyAddedToUnopen Rule = "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL"
	// JSONDependencyArrayAdded is a property that needs others only for the
	// reader.
	JSONDependencyArrayAdded Rule = "DEPENDENCY_ARRAY_ADDED"
	// JSONDependencyArrayExtended is a property that needs more others for the
	// reader.
	JSONDependencyArrayExtended Rule = "DEPENDENCY_ARRAY_EXTENDED"
	// JSONDependencyArrayChanged is a property that needs different others for the
	// reader.
	JSONDependencyArrayChanged Rule = "DEPENDENCY_ARRAY_CHANGED"
	// JSONDependencySchemaAdded is a property that brings in a schema only for the
	// reader.
	JSONDependencySchemaAdded Rule = "DEPENDENCY_SCHEMA_ADDED"
	// JSONSchemaAdded is a schema for items that the writer leaves free.
	JSONSchemaAdded Rule = "SCHEMA_ADDED"
	// JSONItemAddedToOpen is a schema for a position that the writer leaves free.
	JSONItemAddedToOpen Rule = "ITEM_ADDED_TO_OPEN_CONTENT_MODEL"
	// JSONItemRemovedFromClosed is a position of the writer's tuple that the
	// reader forbids.
	JSONItemRemovedFromClosed Rule = "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL"
	// JSONAdditionalItemsRemoved is a tuple that only the reader closes.
	JSONAdditionalItemsRemoved Rule = "ADDITIONAL_ITEMS_REMOVED"
	// JSONAdditionalItemsNarrowed is a schema for the items after a tuple, which
	// the writer leaves free.
	JSONAdditionalItemsNarrowed Rule = "ADDITIONAL_ITEMS_NARROWED"
	// JSONUnevaluatedItemsRemoved is an array that the reader closes with
	// unevaluatedItems.
	JSONUnevaluatedItemsRemoved Rule = "UNEVALUATED_ITEMS_REMOVED"
	// JSONUnevaluatedItemsNarrowed is an unevaluatedItems schema for items that
	// the writer leaves free.
	JSONUnevaluatedItemsNarrowed Rule = "UNEVALUATED_ITEMS_NARROWED"
	// JSONNotTypeExtended is a not that excludes some of the writer's values.
	JSONNotTypeExtended Rule = "NOT_TYPE_EXTENDED"
	// JSONSumTypeNarrowed is a value that no branch of the reader's anyOf or oneOf
	// takes.
	JSONSumTypeNarrowed Rule = "SUM_TYPE_NARROWED"
)

// JSON Schema rules for a limit that only the reader has, or that is tighter
// than the writer's. They refuse under every policy.
const (
	JSONMaxLengthAdded            Rule = "MAX_LENGTH_ADDED"
	JSONMaxLengthDecreased        Rule = "MAX_LENGTH_DECREASED"
	JSONMaximumAdded              Rule = "MAXIMUM_ADDED"
	JSONMaximumDecreased          Rule = "MAXIMUM_DECREASED"
	JSONExclusiveMaximumAdded     Rule = "EXCLUSIVE_MAXIMUM_ADDED"
	JSONExclusiveMaximumDecreased Rule = "EXCLUSIVE_MAXIMUM_DECREASED"
	JSONMaxItemsAdded             Rule = "MAX_ITEMS_ADDED"
	JSONMaxItemsDecreased         Rule = "MAX_ITEMS_DECREASED"
	JSONMaxPropertiesAdded        Rule = "MAX_PROPERTIES_ADDED"
	JSONMaxPropertiesDecreased    Rule = "MAX_PROPERTIES_DECREASED"
	JSONMaxContainsAdded          Rule = "MAX_CONTAINS_ADDED"
	JSONMaxContainsDecreased      Rule = "MAX_CONTAINS_DECREASED"
	JSONMinLengthAdded            Rule = "MIN_LENGTH_ADDED"
	JSONMinLengthIncreased        Rule = "MIN_LENGTH_INCREASED"
	JSONMinimumAdded              Rule = "MINIMUM_ADDED"
	JSONMinimumIncreased          Rule = "MINIMUM_INCREASED"
	JSONExclusiveMinimumAdded     Rule = "EXCLUSIVE_MINIMUM_ADDED"
	JSONExclusiveMinimumIncreased Rule = "EXCLUSIVE_MINIMUM_INCREASED"
	JSONMinItemsAdded             Rule = "MIN_ITEMS_ADDED"
	JSONMinItemsIncreased         Rule = "MIN_ITEMS_INCREASED"
	JSONMinPropertiesAdded        Rule = "MIN_PROPERTIES_ADDED"
	JSONMinPropertiesIncreased    Rule = "MIN_PROPERTIES_INCREASED"
	JSONMinContainsAdded          Rule = "MIN_CONTAINS_ADDED"
	JSONMinContainsIncreased      Rule = "MIN_CONTAINS_INCREASED"
)

// JSON Schema rules about a property that the writer leaves unconstrained, or
// that the reader forbids as additional. They only warn under LENIENT.
const (
	// JSONOptionalPropertyAddedToOpen is a property that only the reader declares,
	// so that the writer may give it any value.
	JSONOptionalPropertyAddedToOpen Rule = "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL"
	// JSONUnconstrainedPropertyNarrowed is a schema for a property that the writer
	// declares with none.
	JSONUnconstrainedPropertyNarrowed Rule = "UNCONSTRAINED_PROPERTY_NARROWED"
	// JSONPropertyRemovedFromClosed is a property of the writer's that the reader
	// forbids as additional or unevaluated.
	JSONPropertyRemovedFromClosed Rule = "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"
	// JSONAdditionalPropertiesRemoved is an object that only the reader closes.
	JSONAdditionalPropertiesRemoved Rule = "ADDITIONAL_PROPERTIES_REMOVED"
	// JSONAdditionalPropertiesNarrowed is a schema for additional properties that
	// the writer leaves free.
	JSONAdditionalPropertiesNarrowed Rule = "ADDITIONAL_PROPERTIES_NARROWED"
	// JSONUnevaluatedPropertiesRemoved is an object that the reader closes with
	// unevaluatedProperties.
	JSONUnevaluatedPropertiesRemoved Rule = "UNEVALUATED_PROPERTIES_REMOVED"
	// JSONUnevaluatedPropertiesNarrowed is an unevaluatedProperties schema for
	// properties that the writer leaves free.
	JSONUnevaluatedPropertiesNarrowed Rule = "UNEVALUATED_PROPERTIES_NARROWED"
)

// JSON Schema rules for changes that Confluent lets through. They only warn
// under LENIENT.
const (
	// JSONTypeAdded is a type that the writer only implies by its other keywords.
	JSONTypeAdded Rule = "TYPE_ADDED"
	// JSONFormatAdded is a format where the writer has none.
	JSONFormatAdded Rule = "FORMAT_ADDED"
	// JSONFormatChanged is a format that some strings of the writer's format do
	// not have.
	JSONFormatChanged Rule = "FORMAT_CHANGED"
	// JSONRequiredAttributeWithDefaultAdded is a property of both sides that only
	// the reader requires, with a default. Validators do not fill defaults in.
	JSONRequiredAttributeWithDefaultAdded Rule = "REQUIRED_ATTRIBUTE_WITH_DEFAULT_ADDED"
	// JSONRequiredPropertyWithDefaultAddedToOpen is the same for a property that
	// only the reader declares.
	JSONRequiredPropertyWithDefaultAddedToOpen Rule = "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL"
	// JSONRequiredPropertyWithDefaultAddedToUnopen is the same, where the writer
	// limits additional properties.
	JSONRequiredPropertyWithDefaultAddedToUnopen Rule = "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_UNOPEN_CONTENT_MODEL"
	// JSONRequiredNameAdded is a name that the reader requires and gives no
	// schema.
	JSONRequiredNameAdded Rule = "REQUIRED_NAME_ADDED"
	// JSONPatternPropertyNarrowed is a member that the reader's patternProperties
	// refuses.
	JSONPatternPropertyNarrowed Rule = "PATTERN_PROPERTY_NARROWED"
	// JSONPropertyNamesNarrowed is a name that the reader's propertyNames refuses.
	JSONPropertyNamesNarrowed Rule = "PROPERTY_NAMES_NARROWED"
	// JSONContainsNarrowed is an array that lacks the item that the reader asks
	// for.
	JSONContainsNarrowed Rule = "CONTAINS_NARROWED"
	// JSONConditionalNarrowed is a value that the reader's then or else refuses.
	JSONConditionalNarrowed Rule = "CONDITIONAL_NARROWED"
	// JSONOneOfBranchesOverlap is a value that several branches of the reader's
	// oneOf take.
	JSONOneOfBranchesOverlap Rule = "ONE_OF_BRANCHES_OVERLAP"
)

// The JSON Schema rule that refuses only under STRICT.
const (
	// JSONOptionalPropertyWithDefaultAddedToOpen is an optional property with a
	// default that only the reader declares, where the writer says nothing of
	// additional properties.
	JSONOptionalPropertyWithDefaultAddedToOpen Rule = "OPTIONAL_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL"
)

var jsonRules = ruleTable{
	JSONTypeChanged:                   alwaysRefused,
	JSONTypeNarrowed:                  alwaysRefused,
	JSONEnumArrayAdded:                alwaysRefused,
	JSONEnumArrayNarrowed:             alwaysRefused,
	JSONEnumArrayChanged:              alwaysRefused,
	JSONPatternAdded:                  alwaysRefused,
	JSONPatternChanged:                alwaysRefused,
	JSONMultipleOfAdded:               alwaysRefused,
	JSONMultipleOfExpanded:            alwaysRefused,
	JSONMultipleOfChanged:             alwaysRefused,
	JSONUniqueItemsAdded:              alwaysRefused,
	JSONRequiredAttributeAdded:        alwaysRefused,
	JSONRequiredPropertyAddedToOpen:   alwaysRefused,
	JSONRequiredPropertyAddedToUnopen: alwaysRefused,
	JSONDependencyArrayAdded:          alwaysRefused,
	JSONDependencyArrayExtended:       alwaysRefused,
	JSONDependencyArrayChanged:        alwaysRefused,
	JSONDependencySchemaAdded:         alwaysRefused,
	JSONSchemaAdded:                   alwaysRefused,
	JSONItemAddedToOpen:               alwaysRefused,
	JSONItemRemovedFromClosed:         alwaysRefused,
	JSONAdditionalItemsRemoved:        alwaysRefused,
	JSONAdditionalItemsNarrowed:       alwaysRefused,
	JSONUnevaluatedItemsRemoved:       alwaysRefused,
	JSONUnevaluatedItemsNarrowed:      alwaysRefused,
	JSONNotTypeExtended:               alwaysRefused,
	JSONSumTypeNarrowed:               alwaysRefused,

	JSONMaxLengthAdded:            alwaysRefused,
	JSONMaxLengthDecreased:        alwaysRefused,
	JSONMaximumAdded:              alwaysRefused,
	JSONMaximumDecreased:          alwaysRefused,
	JSONExclusiveMaximumAdded:     alwaysRefused,
	JSONExclusiveMaximumDecreased: alwaysRefused,
	JSONMaxItemsAdded:             alwaysRefused,
	JSONMaxItemsDecreased:         alwaysRefused,
	JSONMaxPropertiesAdded:        alwaysRefused,
	JSONMaxPropertiesDecreased:    alwaysRefused,
	JSONMaxContainsAdded:          alwaysRefused,
	JSONMaxContainsDecreased:      alwaysRefused,
	JSONMinLengthAdded:            alwaysRefused,
	JSONMinLengthIncreased:        alwaysRefused,
	JSONMinimumAdded:              alwaysRefused,
	JSONMinimumIncreased:          alwaysRefused,
	JSONExclusiveMinimumAdded:     alwaysRefused,
	JSONExclusiveMinimumIncreased: alwaysRefused,
	JSONMinItemsAdded:             alwaysRefused,
	JSONMinItemsIncreased:         alwaysRefused,
	JSONMinPropertiesAdded:        alwaysRefused,
	JSONMinPropertiesIncreased:    alwaysRefused,
	JSONMinContainsAdded:          alwaysRefused,
	JSONMinContainsIncreased:      alwaysRefused,

	JSONOptionalPropertyAddedToOpen:   warnsWhenLenient,
	JSONUnconstrainedPropertyNarrowed: warnsWhenLenient,
	JSONPropertyRemovedFromClosed:     warnsWhenLenient,
	JSONAdditionalPropertiesRemoved:   warnsWhenLenient,
	JSONAdditionalPropertiesNarrowed:  warnsWhenLenient,
	JSONUnevaluatedPropertiesRemoved:  warnsWhenLenient,
	JSONUnevaluatedPropertiesNarrowed: warnsWhenLenient,

	JSONTypeAdded:                                warnsWhenLenient,
	JSONFormatAdded:                              warnsWhenLenient,
	JSONFormatChanged:                            warnsWhenLenient,
	JSONRequiredAttributeWithDefaultAdded:        warnsWhenLenient,
	JSONRequiredPropertyWithDefaultAddedToOpen:   warnsWhenLenient,
	JSONRequiredPropertyWithDefaultAddedToUnopen: warnsWhenLenient,
	JSONRequiredNameAdded:                        warnsWhenLenient,
	JSONPatternPropertyNarrowed:                  warnsWhenLenient,
	JSONPropertyNamesNarrowed:                    warnsWhenLenient,
	JSONContainsNarrowed:                         warnsWhenLenient,
	JSONConditionalNarrowed:                      warnsWhenLenient,
	JSONOneOfBranchesOverlap:                     warnsWhenLenient,

	JSONOptionalPropertyWithDefaultAddedToOpen: warnsUnlessStrict,
}
