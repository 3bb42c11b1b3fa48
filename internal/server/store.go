package server

import (
	"context"
	"errors"
	"strings"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgres"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
)

// validateStore never quotes the address, which may hold a password.
func validateStore(address string) error {
	const choices = "give the path of a SQLite file, or a URL that starts with postgres://"
	lower := strings.ToLower(address)
	switch {
	case address == "":
		return errors.New("store is empty: " + choices)
	case postgres.IsURL(address):
		return nil
	case strings.Contains(lower, "://"), strings.HasPrefix(lower, "postgres:"), strings.HasPrefix(lower, "postgresql:"),
		strings.Contains(lower, "host="), strings.Contains(lower, "dbname="), strings.Contains(lower, "password="):
		// Taken for a path, it would quietly give this node an empty store of its own.
		return errors.New("store is an address of an unknown form: " + choices)
	}
	return nil
}

// openStore also returns a name for the store that has no secret in it.
func openStore(ctx context.Context, address string) (_ store.Store, name string, _ error) {
	if !postgres.IsURL(address) {
		data, err := sqlite.Open(ctx, address)
		return data, address, err
	}
	data, err := postgres.Open(ctx, address)
	if err != nil {
		return nil, "", err
	}
	return data, data.String(), nil
}
