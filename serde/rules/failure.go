package rules

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// Failure is a rule that a message failed, and an [serde.ErrRuleFailed]. Its text
// quotes no value if the schema encrypts any, or for a [Checker] tags any.
type Failure struct {
	Rule string
	// Field is the full name of the field, for a rule on fields.
	Field string
	// Cause is nil if a condition was false.
	Cause error
	// Reason is the rule's doc or, without one, its expression.
	Reason string
}

func (f *Failure) Error() string {
	text := fmt.Sprintf("rule %q failed", f.Rule)
	if f.Field != "" {
		text += fmt.Sprintf(" on field %q", f.Field)
	}
	if f.Cause != nil {
		return text + ": " + f.Cause.Error()
	}
	return fmt.Sprintf("%s: %q", text, f.Reason)
}

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Cause }

// Is matches [serde.ErrRuleFailed].
func (f *Failure) Is(target error) bool { return target == serde.ErrRuleFailed }

var errWithheld = errors.New("the cause is withheld, as it may quote a protected value")

func (s *step) failure(cause error, isDiscreet bool) Failure {
	f := Failure{Rule: s.Name, Reason: cmp.Or(s.Doc, s.Expr)}
	at, isAtField := errors.AsType[*walk.FieldError](cause)
	if isAtField {
		f.Field, cause = at.FullName, at.Cause
	}
	switch isFromExecutor := !celrule.IsCEL(s.DataRule) && (isAtField || s.isEncoding); {
	case errors.Is(cause, errFalse):
	case !isDiscreet || isFromExecutor || errors.Is(cause, errSucceeded):
		f.Cause = cause
	case errors.Is(cause, celrule.ErrCostLimit):
		f.Cause = celrule.ErrCostLimit
	default:
		f.Cause = errWithheld
	}
	return f
}

// action is what follows a rule.
type action string

const (
	goOn       action = "NONE"
	stop       action = "ERROR"
	deadLetter action = "DLQ"
)

var errSucceeded = errors.New("its onSuccess turns away the messages that pass")

// actionOf reads "A", or "A,B" for writing and reading.
func (e *Engine) actionOf(text string, phase serde.Phase, usual action) (action, error) {
	if first, second, isPair := strings.Cut(text, ","); isPair && phase == serde.Writing {
		text = first
	} else if isPair {
		text = second
	}
	switch a := action(strings.ToUpper(strings.TrimSpace(text))); {
	case a == "":
		return usual, nil
	case a == deadLetter && e.deadLetter == nil:
		return a, errors.New("its action is DLQ, and this program was not given rules.WithDeadLetters")
	case a != goOn && a != stop && a != deadLetter:
		return a, fmt.Errorf("its action %q is none of ERROR, NONE and DLQ", text)
	default:
		return a, nil
	}
}

// DeadLetter is a message that a rule with the action DLQ turned away.
type DeadLetter struct {
	// Rule's parameter dlq.topic names the topic that Confluent's clients use.
	Rule    Rule
	Failure *Failure
	// Message is framed, and as it was before the rules, except that what should
	// be encrypted is. It is nil if that could not be made sure of.
	Message []byte
}

// Headers returns the headers that Confluent's clients put on a dead letter.
func (d DeadLetter) Headers() []serde.Header {
	return []serde.Header{
		{Key: "__rule.name", Value: []byte(d.Rule.Name)},
		{Key: "__rule.mode", Value: []byte(d.Rule.Contract.Phase)},
		{Key: "__rule.subject", Value: []byte(d.Rule.Contract.Subject)},
		{Key: "__rule.topic", Value: []byte(d.Rule.Contract.Topic)},
		{Key: "__rule.exception", Value: []byte(d.Failure.Error())},
	}
}
