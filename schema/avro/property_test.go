package avro_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/google/uuid"
	codec "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
)

var promotions = map[string][]string{
	"int": {"long", "float", "double"}, "long": {"float", "double"}, "float": {"double"}, "string": {"bytes"}, "bytes": {"string"},
}

func octetsOf(text string) (octets []byte) {
	for _, c := range text {
		octets = append(octets, byte(c))
	}
	return octets
}

// resolve is the specification's schema resolution for one message. It returns
// the value that the reader should get, or why it fails or misreads.
func resolve(writer, reader *model, value any) (any, error) {
	if writer.kind == "union" {
		tag := "null"
		if tagged, ok := value.(map[string]any); ok {
			for tag, value = range tagged {
				break
			}
		}
		writer = writer.inner[slices.IndexFunc(writer.inner, func(b *model) bool { return b.tag() == tag })]
	}
	branches := reader.branches()
	i := slices.IndexFunc(branches, func(b *model) bool {
		return b.kind == writer.kind && (b.name == writer.name || b.alias == writer.name)
	})
	if i < 0 {
		i = slices.IndexFunc(branches, func(b *model) bool { return slices.Contains(promotions[writer.kind], b.kind) })
	}
	if i < 0 {
		return nil, fmt.Errorf("nothing reads %s", writer.tag())
	}
	switch reader = branches[i]; reader.kind {
	case "record":
		return resolveFields(writer, reader, value.(map[string]any))
	case "array":
		items := slices.Clone(value.([]any))
		errs := make([]error, len(items))
		for i := range items {
			items[i], errs[i] = resolve(writer.inner[0], reader.inner[0], items[i])
		}
		return items, errors.Join(errs...)
	case "map":
		entries := map[string]any{}
		for key, entry := range value.(map[string]any) {
			var err error
			if entries[key], err = resolve(writer.inner[0], reader.inner[0], entry); err != nil {
				return nil, err
			}
		}
		return entries, nil
	case "enum":
		if slices.Contains(reader.symbols, value.(string)) {
			return value, nil
		} else if reader.hasDefault {
			return defaultSymbol, nil
		}
		return nil, errors.New("no such symbol")
	default:
		return value, sameMeaning(writer, reader, value)
	}
}

func resolveFields(writer, reader *model, written map[string]any) (any, error) {
	read := map[string]any{}
	for _, f := range reader.fields {
		var err error
		if i := slices.IndexFunc(writer.fields, func(w modelField) bool { return w.name == f.name || w.name == f.alias }); i >= 0 {
			read[f.name], err = resolve(writer.fields[i].typ, f.typ, written[writer.fields[i].name])
		} else if !f.hasDefault {
			err = errors.New("no value for " + f.name)
		}
		if err != nil {
			return nil, err
		}
	}
	return read, nil
}

func sameMeaning(writer, reader *model, value any) error {
	text, _ := value.(string)
	number, _ := value.(float64)
	unscaled := new(big.Int).SetBytes(octetsOf(text))
	switch {
	case reader.kind == "fixed" && reader.size != writer.size:
		return errors.New("another size")
	case reader.kind == "string" && !utf8.Valid(octetsOf(text)):
		return errors.New("not UTF-8")
	case reader.logical != "" && writer.logical != "" && reader.logical != writer.logical:
		return errors.New("another meaning")
	case reader.logical == "decimal" && writer.logical == "decimal" && reader.scale != writer.scale && unscaled.Sign() != 0:
		return errors.New("another scale")
	case reader.logical == "decimal" && len(unscaled.String()) > reader.precision:
		return errors.New("too many digits")
	case reader.logical == "uuid" && uuid.Validate(text) != nil:
		return errors.New("no UUID")
	case (reader.logical == "time-millis" || reader.logical == "time-micros") && number < 0:
		return errors.New("no time of day")
	}
	return nil
}

// holds reports whether a decoder's value has all that was wanted; defaults add more.
func holds(got, want any) bool {
	switch got := got.(type) {
	case map[string]any:
		wanted, ok := want.(map[string]any)
		for key, value := range wanted {
			ok = ok && holds(got[key], value)
		}
		return ok
	case []any:
		wanted, _ := want.([]any)
		return slices.EqualFunc(got, wanted, holds)
	case []byte:
		wanted, ok := want.(string)
		return ok && bytes.Equal(got, octetsOf(wanted))
	case int32, int64, float32:
		number, _ := strconv.ParseFloat(fmt.Sprint(got), 64)
		return math.Round(number) == want
	default:
		return got == want
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(writer *codec.Schema, text []byte) []byte {
	var value any
	if err := writer.DecodeJSON(text, &value, codec.TaggedUnions()); err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return must(writer.Encode(value, codec.TaggedUnions()))
}

func readsRandomMessages(g *generator, writer, reader *model) error {
	writing := codec.MustParse(q(writer.text(false)))
	reading, err := codec.Resolve(writing, codec.MustParse(q(reader.text(false))))
	if err != nil {
		return err
	}
	for range 4 {
		message := g.message(writer)
		want, err := resolve(writer, reader, message)
		if err != nil {
			return fmt.Errorf("%v: %w", message, err)
		}
		var got any
		if _, err := reading.Decode(encode(writing, must(json.Marshal(message))), &got); err != nil || !holds(got, want) {
			return errors.Join(err, fmt.Errorf("read %v as %v", want, got))
		}
	}
	return nil
}

func breaks(witness *schema.Witness, writer, reader *model) error {
	if witness == nil {
		return errors.New("no witness")
	}
	var message any
	if err := json.Unmarshal([]byte(witness.Value), &message); err != nil {
		return err
	}
	if !bytes.Equal(encode(codec.MustParse(q(writer.text(false))), []byte(witness.Value)), witness.Bytes) {
		return fmt.Errorf("the bytes are not %s", witness.Value)
	}
	if _, err := resolve(writer, writer, message); err != nil {
		return fmt.Errorf("the writer cannot write %s: %w", witness.Value, err)
	}
	if _, err := resolve(writer, reader, message); err == nil {
		return fmt.Errorf("%s is read well", witness.Value)
	}
	return nil
}

func TestVerdictsAgreeWithDecoding(t *testing.T) {
	pairs := must(strconv.Atoi(cmp.Or(os.Getenv("STEMPEL_PAIRS"), "4000")))
	var accepted, witnesses, suggested int
	for seed := range pairs {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		before, after := g.pair()
		level, writer, reader := schema.Backward, before, after
		if seed%2 == 1 {
			level, writer, reader = schema.Forward, after, before
		}
		old := parse(t, before.text(true))
		result := explain(old, parse(t, after.text(true)), level)
		var err error
		if result.Compatible {
			accepted++
			err = readsRandomMessages(g, writer, reader)
		}
		for _, f := range result.Findings {
			if f.Severity == schema.Error && err == nil {
				witnesses++
				err = breaks(f.Witness, writer, reader)
			}
		}
		if result.Suggestion != "" {
			suggested++
			if !check(old, parse(t, result.Suggestion), level).Compatible {
				err = errors.New("the suggestion is refused")
			}
		}
		if err != nil {
			t.Fatalf("seed %d, %s: %v\nwriter %s\nreader %s", seed, rulesOf(result), err, writer.text(true), reader.text(true))
		}
	}
	t.Logf("%d pairs: %d accepted, %d refused, %d witnesses, %d suggestions", pairs, accepted, pairs-accepted, witnesses, suggested)
}
