package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/schema"
)

// parsedValue is a flag whose text is checked as it is set.
type parsedValue[T any] struct {
	into   *T
	kind   string
	parse  func(string) (T, error)
	format func(T) string
}

func (v parsedValue[T]) Type() string   { return v.kind }
func (v parsedValue[T]) String() string { return v.format(*v.into) }

func (v parsedValue[T]) Set(text string) (err error) {
	*v.into, err = v.parse(text)
	return err
}

func levelValue(into *schema.Level) pflag.Value {
	return parsedValue[schema.Level]{into, "level", schema.ParseLevel, func(l schema.Level) string { return string(l) }}
}

func policyValue(into *schema.Policy) pflag.Value {
	return parsedValue[schema.Policy]{into, "policy", schema.ParsePolicy, func(p schema.Policy) string { return string(p) }}
}

// choiceValue takes one of a few words, in any letter case.
func choiceValue[Word ~string](into *Word, choices ...Word) pflag.Value {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = strings.ToLower(string(choice))
	}
	parse := func(text string) (Word, error) {
		if i := slices.Index(words, strings.ToLower(text)); i >= 0 {
			return choices[i], nil
		}
		return "", fmt.Errorf("use one of %s", strings.Join(words, ", "))
	}
	return parsedValue[Word]{into, strings.Join(words, "|"), parse, func(word Word) string { return string(word) }}
}

func sizeValue(into *int) pflag.Value {
	parse := func(text string) (int, error) {
		size, err := humanize.ParseBytes(text)
		if err != nil || size == 0 || size > math.MaxInt {
			return 0, fmt.Errorf("%q is not a size such as 512KiB or 16MiB", text)
		}
		return int(size), nil
	}
	return parsedValue[int]{into, "size", parse, func(size int) string { return humanize.IBytes(uint64(size)) }}
}

// parseSpan refuses 6M, which many write for months: what ends after a span is gone for good.
func parseSpan(text string) (time.Duration, error) {
	span, err := schema.ParseDuration(text)
	if err == nil && strings.Contains(text, "M") && !strings.ContainsAny(text, "Pp") {
		return 0, fmt.Errorf("in %q, M could mean months or minutes: give days, as in 180d, or minutes, as in 6m", text)
	}
	return span, err
}

// spanValue is 0 until it is set.
func spanValue(into *time.Duration) pflag.Value {
	return parsedValue[time.Duration]{into, "duration", parseSpan, func(span time.Duration) string {
		if span == 0 {
			return ""
		}
		return span.String()
	}}
}

func countValue(into *int, most int) pflag.Value {
	parse := func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 || count > most {
			return 0, fmt.Errorf("%q is not a number from 1 to %d", text, most)
		}
		return count, nil
	}
	return parsedValue[int]{into, "number", parse, strconv.Itoa}
}

func positionValue(into *kafka.Position) pflag.Value {
	return parsedValue[kafka.Position]{into, "position", kafka.ParsePosition, func(kafka.Position) string { return "" }}
}
