package clients

import (
	"reflect"
	"testing"
)

const (
	first    = `{"type":"record","name":"R","fields":[{"name":"a","type":"int"}]}`
	second   = `{"type":"record","name":"R","fields":[{"name":"a","type":"int"},{"name":"b","type":"int","default":0}]}`
	breaking = `{"type":"record","name":"R","fields":[{"name":"a","type":"int"},{"name":"c","type":"int"}]}`
	referrer = `{"type":"record","name":"Outer","fields":[{"name":"r","type":"R"}]}`

	jsonSchema = `{"type":"string","title":"T"}`
	reordered  = `{"title":"T","type":"string"}`
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }
