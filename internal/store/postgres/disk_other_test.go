//go:build !linux

package postgres

import "testing"

func limitFiles(t *testing.T, _, _ int) { t.Skip("only Linux can limit another process") }
