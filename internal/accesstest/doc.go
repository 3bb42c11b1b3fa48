// Package accesstest runs every route of every API for every kind of caller,
// inside and outside its grants. A new route needs a line in table_test.go.
package accesstest
