package rules

import (
	"context"

	"github.com/stempel-registry/stempel/serde"
)

// Checker tells which conditions a stored message fails. It runs those of both
// phases, and no transform or action. It is safe for concurrent use.
type Checker struct {
	// Checked names the conditions that are run, in the schema's order.
	Checked []string
	// Unchecked are the enabled conditions that cannot be judged on a stored message.
	Unchecked []Unchecked
}

// Unchecked is a condition that a [Checker] leaves out, and why.
type Unchecked struct{ Rule, Reason string }

// Failure is a rule that a message failed. Its text quotes no value of a tagged or encrypted field.
type Failure struct {
	Rule string
	// Field is the full name of the field, for a rule on fields.
	Field string
	// Cause is nil if a condition was false.
	Cause error
}

// Checker needs the contract's Binding (Format, Registered and Framing), RuleSet
// and Metadata, which may be nil. A condition that does not compile is an error.
func (e *Engine) Checker(context.Context, serde.Contract) (*Checker, error) {
	return nil, serde.ErrRule
}

// Check appends each condition that a bare payload fails to dst, once. Only
// Protobuf has indexes. An error is a payload that cannot be decoded, which is
// looked at even if there are no conditions; it quotes no value.
func (c *Checker) Check(_ context.Context, dst []Failure, _ serde.Indexes, _ []byte) ([]Failure, error) {
	return dst, serde.ErrRule
}
