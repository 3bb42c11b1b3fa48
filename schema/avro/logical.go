package avro

import (
	"fmt"
	"math"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// logicalType is a well-formed logical type, or the zero value.
type logicalType struct {
	name             string
	precision, scale int32
}

const (
	logicalDecimal    = "decimal"
	logicalBigDecimal = "big-decimal"
	logicalUUID       = "uuid"
	logicalDuration   = "duration"
	logicalTimeMillis = "time-millis"
	logicalTimeMicros = "time-micros"
)

func (l logicalType) String() string {
	if l.name == logicalDecimal {
		return fmt.Sprintf("decimal(%d,%d)", l.precision, l.scale)
	}
	return l.name
}

// logicalTypeOf reads a type's properties. As the specification asks, a
// logical type that is unknown or ill-formed counts as absent.
func logicalTypeOf(t *node) logicalType {
	written := t.props.get("logicalType")
	if !written.Is(jsontree.String) {
		return logicalType{}
	}
	const uuidSize, durationSize = 16, 12
	fits := false
	switch written.Text {
	case logicalDecimal:
		return decimalOf(t)
	case logicalBigDecimal:
		fits = t.kind == kindBytes
	case logicalUUID:
		fits = t.kind == kindString || t.kind == kindFixed && t.size == uuidSize
	case logicalDuration:
		fits = t.kind == kindFixed && t.size == durationSize
	case "date", logicalTimeMillis:
		fits = t.kind == kindInt
	case logicalTimeMicros, "timestamp-millis", "timestamp-micros", "timestamp-nanos",
		"local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos":
		fits = t.kind == kindLong
	}
	if !fits {
		return logicalType{}
	}
	return logicalType{name: written.Text}
}

// isStandardLogical reports whether the specification defines a logical type.
func isStandardLogical(name string) bool {
	switch name {
	case logicalDecimal, logicalBigDecimal, logicalUUID, logicalDuration, "date", logicalTimeMillis, logicalTimeMicros:
		return true
	}
	return strings.HasPrefix(strings.TrimPrefix(name, "local-"), "timestamp-")
}

func decimalOf(t *node) logicalType {
	var mostDigits int64
	switch t.kind {
	case kindBytes:
		mostDigits = math.MaxInt32
	case kindFixed:
		mostDigits = int64(math.Log10(2) * (8*float64(t.size) - 1))
	}
	precision, ok := integerOf(t.props.get("precision"), 32)
	var scale int64
	if written := t.props.get("scale"); ok && written != nil {
		scale, ok = integerOf(written, 32)
	}
	if !ok || precision < 1 || precision > mostDigits || scale < 0 || scale > precision {
		return logicalType{}
	}
	return logicalType{name: logicalDecimal, precision: int32(precision), scale: int32(scale)}
}

// restricts reports whether some value of the underlying type is no value of
// the logical type.
func (n *node) restricts() bool {
	switch n.logical.name {
	case logicalDecimal, logicalBigDecimal, logicalTimeMillis, logicalTimeMicros:
		return true
	default:
		return n.logical.name == logicalUUID && n.kind == kindString
	}
}
