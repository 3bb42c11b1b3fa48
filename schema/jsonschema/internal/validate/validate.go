package validate

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// ErrUndecided says that a value is neither known to be valid nor to be invalid.
var ErrUndecided = errors.New("the schema has an unresolved reference, a broken pattern or a number too large to validate with")

// Compile returns a validator that is safe for concurrent use.
func Compile(graph *model.Graph) (*library.Schema, error) {
	root, b := build(graph)
	if len(b.unknown) > 0 {
		return nil, ErrUndecided
	}
	return root, nil
}

// Bounded is a validator that gives up after a number of steps, since a small
// schema can take exponential time. It is for one goroutine.
type Bounded struct {
	root  *library.Schema
	steps int
	// reserve is what all values together may take beyond their own steps.
	reserve int
}

// NewBounded returns a validator for the graph.
func NewBounded(graph *model.Graph) *Bounded {
	root, b := build(graph)
	const reserve = 200_000
	v := &Bounded{root: root, reserve: reserve}
	// The library asks a schema's format before it goes into any subschema.
	step := &library.Format{Validate: v.step}
	for _, t := range b.pending {
		switch s := b.built[t.ID]; {
		case b.unknown[s]:
			s.Format = &library.Format{Validate: v.giveUp}
		case s.Format != nil:
			format := s.Format.Validate
			s.Format.Validate = func(value any) error {
				if err := v.step(value); err != nil {
					return err
				}
				return format(value)
			}
		default:
			s.Format = step
		}
	}
	return v
}

func (v *Bounded) step(value any) error {
	const bytesPerStep = 256
	switch value := value.(type) {
	case string:
		v.steps -= len(value) / bytesPerStep
	case []any:
		v.steps -= len(value) / 4
	case map[string]any:
		v.steps -= len(value) / 4
	}
	if v.steps--; v.steps < 0 {
		return ErrUndecided
	}
	return nil
}

func (v *Bounded) giveUp(any) error {
	v.steps = -1
	return ErrUndecided
}

// Validate returns why a value is invalid, or nil. That only counts if decided is set.
func (v *Bounded) Validate(value any, steps int) (failure *library.ValidationError, decided bool) {
	v.steps = steps + v.reserve
	failure, _ = errors.AsType[*library.ValidationError](v.root.Validate(value))
	v.reserve = min(v.reserve, max(v.steps, 0))
	return failure, v.steps >= 0
}

// Affordable reports whether the library can work with every number in a value.
func Affordable(v *model.Value) bool {
	for _, item := range v.Items {
		if !Affordable(item) {
			return false
		}
	}
	return v.Kind&model.Number == 0 || isModest(v.Number.String())
}

// HasModestNumbers is [Affordable] for a value that the library has decoded.
func HasModestNumbers(value any) bool {
	switch value := value.(type) {
	case json.Number:
		return isModest(string(value))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !HasModestNumbers(item) })
	case map[string]any:
		return HasModestNumbers(slices.Collect(maps.Values(value)))
	default:
		return true
	}
}
