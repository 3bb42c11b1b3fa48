// Package records holds the benchmark's records: of 10 fields, of 200, and a batch of ten such.
package records

import (
	"fmt"
	"reflect"
)

//go:generate go run ../generate

// Batch is the struct for a [BatchMessage].
type Batch struct {
	Records []Large `avro:"records" json:"records"`
}

const batchSize = 10

// Filled returns a record with every field set. A struct and a message of the
// same size get the same values.
func Filled[T any]() *T {
	record := new(T)
	fill(reflect.ValueOf(record).Elem(), 0)
	return record
}

// fill is given the place of a field in its record, from 1.
func fill(value reflect.Value, place int) {
	switch value.Kind() {
	case reflect.Struct:
		place = 0
		for _, field := range value.Fields() {
			if field.CanSet() {
				place++
				fill(field, place)
			}
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), batchSize, batchSize))
		for i := range batchSize {
			fill(value.Index(i), place)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), place)
	case reflect.Int64:
		value.SetInt(1_700_000_000_000 + int64(place))
	case reflect.Int32:
		value.SetInt(int64(37 * place))
	case reflect.Float64:
		value.SetFloat(float64(place) + 0.95)
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.SetString(fmt.Sprintf("customer number %d", place))
	}
}
