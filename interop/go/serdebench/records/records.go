// Package records holds the benchmark's records of 10 and 200 fields.
package records

import (
	"fmt"
	"reflect"
)

//go:generate go run ../generate

// Filled returns a record with every field set. A struct and a message of the
// same size get the same values.
func Filled[T any]() *T {
	record, i := new(T), 0
	for _, field := range reflect.ValueOf(record).Elem().Fields() {
		if !field.CanSet() {
			continue
		}
		switch i++; field.Kind() {
		case reflect.Int64:
			field.SetInt(1_700_000_000_000 + int64(i))
		case reflect.Int32:
			field.SetInt(int64(37 * i))
		case reflect.Float64:
			field.SetFloat(float64(i) + 0.95)
		case reflect.Bool:
			field.SetBool(true)
		default:
			field.SetString(fmt.Sprintf("customer number %d", i))
		}
	}
	return record
}
