// Package contexts reads a registry of any make context by context. It asks for
// each by its path, the one way that all of them know.
//
// A context is written ":.name:", and the default one "".
package contexts

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/stempel-registry/stempel/client"
)

// Every is the scope above all contexts, which holds settings only.
const Every = ":.__GLOBAL:"

// List returns the default context, and then those that the registry names.
func List(ctx context.Context, registry *client.Client) ([]string, error) {
	named, err := registry.Contexts(ctx)
	if err != nil && !Missing(err) {
		return nil, err
	}
	all := []string{""}
	for _, name := range named {
		if scope := Qualify(":"+name+":", ""); client.ContextOf(scope) == scope && scope != "" && scope != Every {
			all = append(all, scope)
		}
	}
	return all, nil
}

// Within returns a client whose plain names lie in a context.
func Within(registry *client.Client, scope string) *client.Client {
	if scope == "" {
		return registry
	}
	return registry.InContext(strings.Trim(scope, ":"))
}

// Versions yields what a context lists, with qualified subjects.
func Versions(ctx context.Context, registry *client.Client, scope string, request client.SchemasRequest) iter.Seq2[client.Schema, error] {
	return func(yield func(client.Schema, error) bool) {
		for row, err := range Within(registry, scope).Schemas(ctx, request) {
			if row.Subject = Qualify(row.Subject, scope); !yield(row, err) {
				return
			}
		}
	}
}

// Qualify puts a plain name into a context, and writes the default context as nothing.
func Qualify(name, scope string) string {
	switch named := client.ContextOf(name); named {
	case "":
		return scope + name
	case ":.:":
		return name[min(len(named), len(name)):]
	}
	return name
}

// Missing tells whether a registry lacks the thing, or the whole endpoint.
func Missing(err error) bool {
	const methodNotAllowed, notImplemented client.Code = 405, 501
	return errors.Is(err, client.ErrNotFound) || errors.Is(err, methodNotAllowed) || errors.Is(err, notImplemented)
}
