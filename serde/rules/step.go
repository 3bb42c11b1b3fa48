package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// payloads opens the payloads of one schema. No method changes its input.
type payloads interface {
	Structure() *schema.Structure
	Decode(indexes serde.Indexes, payload []byte, wanted walk.Selection) (any, error)
	Encode(indexes serde.Indexes, message any) ([]byte, error)
	Rewrite(indexes serde.Indexes, payload []byte, visitor *walk.Visitor) ([]byte, error)
}

var everything = walk.Selection{All: true}

func payloadsOf(contract serde.Contract) (payloads, error) {
	switch contract.Format {
	case schema.Protobuf:
		return newProtoPayloads(contract)
	case schema.JSON:
		return newJSONPayloads(contract)
	default:
		return avroserde.NewPayloads(contract)
	}
}

// message is a payload on its way through the rules.
type message struct {
	indexes serde.Indexes
	payload []byte
	// value is the decoded payload, which rules share until one changes it.
	value     any
	isDecoded bool
}

// outcome is a rule's result. Its payload is nil if that is unchanged.
type outcome struct {
	payload []byte
	err     error
}

func changed(payload []byte, err error) outcome {
	if payload == nil {
		payload = []byte{}
	}
	return outcome{payload, err}
}

// step is a rule that is ready to run.
type step struct {
	Rule
	run func(context.Context, message) outcome
	// needsValue is set if run takes the decoded message.
	needsValue           bool
	isEncoding           bool
	onSuccess, onFailure action
}

// errFalse is a condition's verdict.
var errFalse = errors.New("the condition is false")

// encrypts covers ENCRYPT and ENCRYPT_PAYLOAD.
func encrypts(rule schema.DataRule) bool {
	return !rule.Disabled && strings.HasPrefix(strings.ToUpper(rule.Type), "ENCRYPT")
}

// opener makes the steps of one schema, and decodes what they need.
type opener struct {
	*Engine
	payloads
	wanted walk.Selection
	// spared are the tags of fields that CEL_FIELD passes over.
	spared []string
}

func (o *opener) decode(m *message) (err error) {
	if !m.isDecoded {
		m.value, err = o.Decode(m.indexes, m.payload, o.wanted)
		m.isDecoded = err == nil
	}
	return err
}

func (o *opener) prepare(ctx context.Context, s *step) error {
	kind := strings.ToUpper(s.Type)
	switch {
	case celrule.IsCEL(s.DataRule) && !s.isEncoding:
		return o.prepareCEL(s, kind == celrule.FieldRule)
	case s.IsCondition():
		return errors.New("only domain rules of the types CEL and CEL_FIELD can be conditions")
	case !s.isEncoding && encrypts(s.DataRule) && len(s.Tags) == 0 && s.Contract.Phase == serde.Writing && !o.hasFields():
		return errors.New("the schema has no field to encrypt: ENCRYPT_PAYLOAD encrypts a whole message")
	case s.isEncoding && o.payloadExecutors[kind] != nil:
		replace, err := o.payloadExecutors[kind].Bind(ctx, s.Rule)
		s.run = func(ctx context.Context, m message) outcome { return changed(replace(ctx, m.payload)) }
		return err
	case !s.isEncoding && o.fieldExecutors[kind] != nil:
		replace, err := o.fieldExecutors[kind].Bind(ctx, s.Rule)
		s.run = o.onFields(s.Rule, replace)
		return err
	}
	return errors.New("this program has no executor for that type")
}

func (o *opener) hasFields() bool {
	for range o.Structure().Fields() {
		return true
	}
	return false
}

func (o *opener) onFields(rule Rule, replace FieldFunc) func(context.Context, message) outcome {
	isSealing := encrypts(rule.DataRule) && rule.Contract.Phase == serde.Writing
	return func(ctx context.Context, m message) outcome {
		return changed(o.Rewrite(m.indexes, m.payload, &walk.Visitor{
			Tags: rule.Tags, Raw: true, Encrypts: isSealing,
			Visit: func(field walk.Field, _, value any) (any, bool, error) {
				if value == nil {
					return nil, false, nil
				}
				result, err := replace(ctx, (*Field)(&field), value)
				return result, true, err
			},
		}))
	}
}

func (o *opener) prepareCEL(s *step, isOnFields bool) error {
	program, err := celrule.Compile(s.DataRule, celrule.Options{CostLimit: o.costLimit})
	if err != nil {
		return err
	}
	var reads walk.Selection
	reads.Names, reads.All = program.Reads()
	evaluate, isCheck := evaluator(program, s.DataRule), s.IsCondition()
	if isOnFields {
		visitor := &walk.Visitor{Tags: s.Tags, Reads: reads, Visit: func(f walk.Field, holder, value any) (any, bool, error) {
			if kind := schema.Kind(f.Type); kind == schema.KindEnum || kind == schema.KindFixed || walk.Shares(f.Tags, o.spared) {
				return nil, false, nil
			}
			return evaluate(celrule.Input{Message: holder, Value: value, Field: &celrule.Field{Name: f.Name, FullName: f.FullName, TypeName: f.Type, Tags: f.Tags}})
		}}
		s.run = func(_ context.Context, m message) outcome {
			payload, err := o.Rewrite(m.indexes, m.payload, visitor)
			if isCheck {
				return outcome{err: err}
			}
			return changed(payload, err)
		}
		return nil
	}
	o.wanted = walk.Selection{Names: slices.Concat(o.wanted.Names, reads.Names), All: o.wanted.All || reads.All}
	s.needsValue = true
	s.run = func(_ context.Context, m message) outcome {
		result, isChanged, err := evaluate(celrule.Input{Message: m.value})
		if err != nil || !isChanged {
			return outcome{err: err}
		} else if result == nil {
			return outcome{err: errors.New("the transform gave null")}
		}
		payload, err := o.Encode(m.indexes, result)
		if err != nil {
			return outcome{err: fmt.Errorf("the result does not fit the schema: %w", err)}
		}
		return changed(payload, nil)
	}
	return nil
}

func evaluator(program *celrule.Program, rule schema.DataRule) func(celrule.Input) (result any, isChanged bool, err error) {
	if !rule.IsCondition() {
		return program.Transform
	}
	return func(in celrule.Input) (any, bool, error) {
		holds, err := program.Holds(in)
		if err == nil && !holds {
			err = errFalse
		}
		return nil, false, err
	}
}
