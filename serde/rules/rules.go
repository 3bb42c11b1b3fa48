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
)

// Engine implements [serde.Rules]. Any number of serializers and deserializers may share one.
type Engine struct {
	fieldExecutors   map[string]FieldExecutor
	payloadExecutors map[string]PayloadExecutor
	deadLetter       func(context.Context, DeadLetter) error
	costLimit        uint64
}

// Option changes an [Engine].
type Option func(*Engine)

// New returns an engine, for [serde.WithRules].
func New(options ...Option) *Engine {
	e := &Engine{fieldExecutors: map[string]FieldExecutor{}, payloadExecutors: map[string]PayloadExecutor{}}
	for _, option := range options {
		option(e)
	}
	return e
}

// WithFieldExecutor adds a type of domain rule.
func WithFieldExecutor(executor FieldExecutor) Option {
	return func(e *Engine) { e.fieldExecutors[strings.ToUpper(executor.Type())] = executor }
}

// WithPayloadExecutor adds a type of encoding rule.
func WithPayloadExecutor(executor PayloadExecutor) Option {
	return func(e *Engine) { e.payloadExecutors[strings.ToUpper(executor.Type())] = executor }
}

// WithDeadLetters sets what the action DLQ does, before the call fails. Without it,
// a rule with that action cannot be run.
func WithDeadLetters(send func(context.Context, DeadLetter) error) Option {
	return func(e *Engine) { e.deadLetter = send }
}

// CostLimit bounds the work of a CEL expression on one value, in CEL's units of
// about one operation. The default is 1,000,000.
func CostLimit(limit uint64) Option { return func(e *Engine) { e.costLimit = limit } }
