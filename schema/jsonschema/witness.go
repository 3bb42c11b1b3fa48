package jsonschema

import (
	"strings"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compat"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/validate"
)

const (
	longestWitness = 256 << 10
	// A validator may take these steps for a witness, and two for each of its bytes.
	witnessSteps = 20_000
	// witnessesBudget is how many bytes those of one comparison may take together.
	witnessesBudget = 4 * longestWitness
	failureCost     = witnessesBudget / 32
)

// witnesses confirms the examples of one comparison.
type witnesses struct {
	writer, reader *Schema
	writes, reads  *validate.Bounded
	spent          int
	// last is kept since one message often shows several faults.
	last trial
}

// trial is what became of an example. It has a failure if the writer takes it
// and the reader does not.
type trial struct {
	example *model.Value
	text    string
	failure *library.ValidationError
}

func (w *witnesses) of(fault *compat.Fault) *schema.Witness {
	if w.spent >= witnessesBudget {
		return nil
	}
	if fault.Example != w.last.example {
		w.last = w.try(fault.Example)
	}
	if w.last.failure == nil {
		w.spent += failureCost
		return nil
	}
	w.spent += len(w.last.text)
	topic := validate.Topic{Location: fault.Location(), Name: fault.Name, Keyword: fault.Keyword()}
	return &schema.Witness{Value: schema.RawJSON(w.last.text), Outcome: "fails: " + validate.Describe(w.last.failure, topic)}
}

func (w *witnesses) try(example *model.Value) trial {
	unconfirmed := trial{example: example}
	text, ok := example.JSON(longestWitness)
	if !ok || !validate.Affordable(example) {
		return unconfirmed
	}
	value, err := library.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return unconfirmed
	}
	if w.writes == nil {
		w.writes, w.reads = validate.NewBounded(w.writer.graph), validate.NewBounded(w.reader.graph)
	}
	steps := witnessSteps + 2*len(text)
	if failure, decided := w.writes.Validate(value, steps); !decided || failure != nil {
		return unconfirmed
	}
	if failure, decided := w.reads.Validate(value, steps); decided {
		return trial{example, text, failure}
	}
	return unconfirmed
}
