package avroserde

import (
	"fmt"
	"reflect"
	"slices"

	library "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/serde"
)

func bindReader[T any](readerSchema string, b serde.Binding) (serde.Decoder[T], error) {
	written, err := compileRegistered(b)
	if err != nil {
		return nil, err
	}
	codec := written.codec
	if readerSchema != "" {
		own, err := compileOwn(readerSchema, b.Imports)
		if err != nil {
			return nil, err
		}
		if err := b.RefuseMigration(func(version serde.Binding) bool {
			other, err := compileRegistered(version)
			return err == nil && other.parsed.Normalized() == own.parsed.Normalized() && slices.Equal(b.Imports, version.Registered.Imports)
		}); err != nil {
			return nil, err
		}
		if codec, err = resolve(written, own); err != nil {
			return nil, err
		}
	} else if path := unknownField(reflect.TypeFor[T](), written.root, true); path != "" {
		return nil, fmt.Errorf("%w: it has no field %s; make that a pointer, or give a reader's schema with a default", serde.ErrMismatch, path)
	}
	isRaw, options := written.isRaw(b), []library.Opt{library.SkipUnknown()}
	isUnbounded := hasFreeItems(written.root)
	return func(_ serde.Indexes, payload []byte, into *T) error {
		if isRaw {
			payload = append(appendLong(nil, len(payload)), payload...)
		}
		// The codec bounds each such array, but not their sum.
		if isUnbounded {
			if _, err := appendJSON(nil, written.root, payload); err != nil {
				return err
			}
		}
		// The codec would keep what the message does not set.
		var zero T
		*into = zero
		rest, err := codec.Decode(payload, into, options...)
		if err != nil {
			return blame(err, written.root, payload)
		}
		return leftOver(rest)
	}, nil
}

// blame tells a type that cannot hold a sound message from a corrupt message.
func blame(cause error, root *node, payload []byte) error {
	if _, err := appendJSON(nil, root, payload); err != nil {
		return err
	}
	return fmt.Errorf("%w: %w", serde.ErrMismatch, cause)
}

// hasFreeItems reports whether a schema has an array whose items take no bytes.
func hasFreeItems(root *node) bool {
	free := map[*node]bool{}
	return root.holds(func(n *node) bool { return n.kind == kindArray && isFree(n.element, free) }, map[*node]bool{})
}

func isFree(n *node, known map[*node]bool) bool {
	if _, isKnown := known[n]; !isKnown {
		known[n] = false
		known[n] = n.kind == kindNull || n.kind == kindFixed && n.size == 0 ||
			n.kind == kindRecord && !slices.ContainsFunc(n.fields, func(f field) bool { return !isFree(f.node, known) })
	}
	return known[n]
}
