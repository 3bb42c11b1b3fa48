package schema

// Protobuf rules that ask whether the reader gets the writer's values. As in
// Confluent's names, "added" means that the reader has it and the writer does not.
const (
	// FieldKindChanged is a change between scalar, message and map that the
	// reader cannot follow.
	FieldKindChanged Rule = "FIELD_KIND_CHANGED"
	// FieldScalarKindChanged is a change to a scalar with another encoding.
	FieldScalarKindChanged Rule = "FIELD_SCALAR_KIND_CHANGED"
	// FieldTypeNarrowed is a change to a scalar with the same encoding that
	// lacks some of the writer's values, as from int64 to int32 or bytes to string.
	FieldTypeNarrowed Rule = "FIELD_TYPE_NARROWED"
	// FieldNamedTypeChanged is a change to a message or enum of another name
	// whose shape does not fit.
	FieldNamedTypeChanged Rule = "FIELD_NAMED_TYPE_CHANGED"
	// FieldEncodingChanged is a change between a group, or delimited message,
	// and a length-prefixed message.
	FieldEncodingChanged Rule = "FIELD_ENCODING_CHANGED"
	// FieldNumericLabelChanged is a number, bool or enum that only the writer
	// repeats or only the reader requires.
	FieldNumericLabelChanged Rule = "FIELD_NUMERIC_LABEL_CHANGED"
	// FieldStringOrBytesLabelChanged is the same for a string or bytes.
	FieldStringOrBytesLabelChanged Rule = "FIELD_STRING_OR_BYTES_LABEL_CHANGED"
	// FieldMessageLabelChanged is the same for a message or group.
	FieldMessageLabelChanged Rule = "FIELD_MESSAGE_LABEL_CHANGED"
	// FieldNumberChanged is a field that keeps its name under another number.
	FieldNumberChanged Rule = "FIELD_NUMBER_CHANGED"
	// FieldDefaultChanged is an absent field that stands for another value,
	// whether the default is declared or is an enum's first value.
	FieldDefaultChanged Rule = "FIELD_DEFAULT_CHANGED"
	// RequiredFieldAdded is a required field that the writer does not have.
	RequiredFieldAdded Rule = "REQUIRED_FIELD_ADDED"
	// OneofFieldRemoved is a oneof member whose number the reader lacks, unless
	// it lacks the whole oneof.
	OneofFieldRemoved Rule = "ONEOF_FIELD_REMOVED"
	// MultipleFieldsMovedToOneof is two or more plain fields in one oneof of the reader.
	MultipleFieldsMovedToOneof Rule = "MULTIPLE_FIELDS_MOVED_TO_ONEOF"
	// FieldMovedToExistingOneof is any other joining of fields that the writer
	// can set together.
	FieldMovedToExistingOneof Rule = "FIELD_MOVED_TO_EXISTING_ONEOF"
	// EnumConstRemoved is a value that the reader's closed enum lacks.
	EnumConstRemoved Rule = "ENUM_CONST_REMOVED"
	// EnumConstNumberChanged is an enum value that keeps its name under another number.
	EnumConstNumberChanged Rule = "ENUM_CONST_NUMBER_CHANGED"
	// EnumClosed is an enum that is open for the writer and closed for the reader.
	EnumClosed Rule = "ENUM_CLOSED"
)

// Protobuf rules that run from old to new, whatever the direction of the level.
const (
	// PackageChanged is a change of the file's own package.
	PackageChanged Rule = "PACKAGE_CHANGED"
	// MessageRemoved is a message that the file no longer declares.
	MessageRemoved Rule = "MESSAGE_REMOVED"
	// ReservedNumberReused is a field or enum value on a number that a compared
	// version reserves, unless it is put back as it was.
	ReservedNumberReused Rule = "RESERVED_NUMBER_REUSED"
	// NumberReused is a new field or enum value on the number of a removed one
	// that a compared version still has.
	NumberReused Rule = "NUMBER_REUSED"
)

// Protobuf rules that only warn.
const (
	// EarlierNumberReused is a new meaning for a number that was used or
	// reserved in a version that the level does not cover.
	EarlierNumberReused Rule = "EARLIER_NUMBER_REUSED"
	// ReservationRemoved is a number that is neither reserved any longer nor used.
	ReservationRemoved Rule = "RESERVATION_REMOVED"
	// FieldRemoved is a removed field whose number is not reserved.
	FieldRemoved Rule = "FIELD_REMOVED"
	// EnumConstNotReserved is a value removed from an open enum whose number is
	// not reserved.
	EnumConstNotReserved Rule = "ENUM_CONST_NOT_RESERVED"
	// FieldNameChanged is a new name for a field number.
	FieldNameChanged Rule = "FIELD_NAME_CHANGED"
	// EnumConstChanged is a new name for an enum number.
	EnumConstChanged Rule = "ENUM_CONST_CHANGED"
	// FieldReinterpreted is a new type that loses nothing but may mean something
	// else, as from bool to int32 or from Timestamp to Duration.
	FieldReinterpreted Rule = "FIELD_REINTERPRETED"
	// UTF8ValidationAdded is a string that only the reader checks for UTF-8. A
	// string is UTF-8 by definition, so no valid message fails.
	UTF8ValidationAdded Rule = "UTF8_VALIDATION_ADDED"
	// UnusedEnumChanged is a breaking change to an enum that no message in the
	// file uses, though files that import it may.
	UnusedEnumChanged Rule = "UNUSED_ENUM_CHANGED"
)

var protobufRules = ruleTable{
	FieldKindChanged:               alwaysRefused,
	FieldScalarKindChanged:         alwaysRefused,
	FieldTypeNarrowed:              alwaysRefused,
	FieldNamedTypeChanged:          alwaysRefused,
	FieldEncodingChanged:           alwaysRefused,
	FieldNumericLabelChanged:       alwaysRefused,
	RequiredFieldAdded:             alwaysRefused,
	OneofFieldRemoved:              alwaysRefused,
	MultipleFieldsMovedToOneof:     alwaysRefused,
	FieldMovedToExistingOneof:      alwaysRefused,
	PackageChanged:                 alwaysRefused,
	MessageRemoved:                 alwaysRefused,
	FieldStringOrBytesLabelChanged: warnsWhenLenient,
	FieldMessageLabelChanged:       warnsWhenLenient,
	FieldNumberChanged:             warnsWhenLenient,
	FieldDefaultChanged:            warnsWhenLenient,
	EnumConstRemoved:               warnsWhenLenient,
	EnumConstNumberChanged:         warnsWhenLenient,
	EnumClosed:                     warnsWhenLenient,
	ReservedNumberReused:           warnsWhenLenient,
	NumberReused:                   warnsWhenLenient,
	EarlierNumberReused:            alwaysWarns,
	ReservationRemoved:             alwaysWarns,
	FieldRemoved:                   alwaysWarns,
	EnumConstNotReserved:           alwaysWarns,
	FieldNameChanged:               alwaysWarns,
	EnumConstChanged:               alwaysWarns,
	FieldReinterpreted:             alwaysWarns,
	UTF8ValidationAdded:            alwaysWarns,
	UnusedEnumChanged:              alwaysWarns,
}
