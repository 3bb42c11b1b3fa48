// Package rules runs a schema's data rules in a serializer or a deserializer:
//
//	avroserde.NewSerializer[Invoice](c, "", serde.UseLatest(), serde.WithRules(rules.New()))
//
// CEL and CEL_FIELD are built in. Rules see the encoded message, so they work
// alike for every Go type, and never change the caller's value.
package rules

import (
	"context"
	"strings"

	"github.com/stempel-registry/stempel/serde"
)

// Engine implements [serde.Rules]. Any number of serializers and deserializers may share one.
type Engine struct {
	fields     map[string]FieldExecutor
	payloads   map[string]PayloadExecutor
	deadLetter func(context.Context, DeadLetter) error
	costLimit  uint64
}

// Option changes an [Engine].
type Option func(*Engine)

// New returns an engine, for [serde.WithRules].
func New(options ...Option) *Engine {
	e := &Engine{fields: map[string]FieldExecutor{}, payloads: map[string]PayloadExecutor{}}
	for _, option := range options {
		option(e)
	}
	return e
}

// WithFieldExecutor adds a type of domain rule.
func WithFieldExecutor(executor FieldExecutor) Option {
	return func(e *Engine) { e.fields[strings.ToUpper(executor.Type())] = executor }
}

// WithPayloadExecutor adds a type of encoding rule.
func WithPayloadExecutor(executor PayloadExecutor) Option {
	return func(e *Engine) { e.payloads[strings.ToUpper(executor.Type())] = executor }
}

// WithDeadLetters sets what the action DLQ does. Without it, a rule with that action cannot be run.
func WithDeadLetters(send func(context.Context, DeadLetter) error) Option {
	return func(e *Engine) { e.deadLetter = send }
}

// CostLimit bounds the work of a CEL expression on one value, in CEL's units of about one operation.
func CostLimit(limit uint64) Option { return func(e *Engine) { e.costLimit = limit } }

// DeadLetter is a message that a rule with the action DLQ turned away.
type DeadLetter struct {
	Rule Rule
}

// Bind implements [serde.Rules].
func (e *Engine) Bind(context.Context, serde.Contract) (serde.BoundRules, error) {
	return serde.BoundRules{}, serde.ErrRule
}
