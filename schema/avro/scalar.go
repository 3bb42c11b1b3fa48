package avro

import (
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	codec "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
)

// scalar is a value of a primitive or a fixed; the type says which half counts.
type scalar struct {
	number int64
	octets string
}

// mostShownDigits bounds the decimals that are worked out.
const mostShownDigits = 10_000

// plainScalar returns an everyday value of a type.
func plainScalar(t *node) scalar {
	const instant, noon = 1_700_000_000, 12 * 60 * 60
	switch strings.TrimPrefix(t.logical.name, "local-") {
	case "date":
		return scalar{number: 20_000}
	case logicalTimeMillis:
		return scalar{number: noon * 1e3}
	case logicalTimeMicros:
		return scalar{number: noon * 1e6}
	case "timestamp-millis":
		return scalar{number: instant * 1e3}
	case "timestamp-micros":
		return scalar{number: instant * 1e6}
	case "timestamp-nanos":
		return scalar{number: instant * 1e9}
	case logicalUUID:
		return scalar{octets: "00000000-0000-4000-8000-000000000001"}
	case logicalBigDecimal:
		return scalar{octets: "\x02\x01\x00"}
	case logicalDecimal:
		return unscaled("12345"[:min(5, t.logical.precision)])
	default:
		return scalar{number: 1, octets: "a"}
	}
}

func unscaled(digits string) scalar {
	n, _ := new(big.Int).SetString(digits, 10)
	return scalar{octets: string(n.FillBytes(make([]byte, n.BitLen()/8+1)))}
}

// tellingScalar returns a written value that shows a fault of meaning.
func tellingScalar(rule schema.Rule, reader, writer *node) scalar {
	digits := int(min(reader.logical.precision, mostShownDigits))
	switch {
	case rule == schema.AvroBytesToString && writer.logical.name == logicalBigDecimal:
		return scalar{octets: "\x02\xff\x00"}
	case rule == schema.AvroBytesToString:
		return scalar{octets: "\xff"}
	case rule == schema.AvroDecimalPrecisionDecreased:
		return unscaled(strings.Repeat("9", digits+1))
	case rule != schema.AvroLogicalTypeNarrows:
		return plainScalar(writer)
	case writer.kind == kindFixed:
		return scalar{octets: "\x7f" + strings.Repeat("\xff", min(writer.size, mostShownDigits)-1)}
	default:
		// No time of day, no UUID, and more digits than the reader has.
		return scalar{number: -1, octets: strings.Repeat("z", digits/2+1)}
	}
}

// misfit says why a decoded value is none of its type, or returns "".
func misfit(t *node, value any) string {
	switch value := value.(type) {
	case string:
		if t.logical.name == logicalUUID && !readsAsUUID(value) {
			return "no UUID"
		} else if !utf8.ValidString(value) {
			return "not UTF-8"
		}
	case time.Duration:
		if value < 0 || value >= 24*time.Hour {
			return "no time of day"
		}
	case *big.Rat:
		if t.logical.name != logicalDecimal {
			break
		}
		decimal, err := compile(`{"type":"bytes"` + logicalKeys(t.logical) + "}")
		if err != nil {
			break
		}
		if _, err := decimal.Encode(value); err != nil {
			return "too long for " + t.logical.String()
		}
	}
	return ""
}

func readsAsUUID(text string) bool {
	uuid := codec.MustParse(`{"type":"string","logicalType":"uuid"}`)
	encoded, err := uuid.Encode(text)
	if err == nil {
		_, err = uuid.Decode(encoded, new([16]byte))
	}
	return err == nil
}

// show spells a decoded value for use in a sentence.
func show(t *node, value any) string {
	switch value := value.(type) {
	case *big.Rat:
		places, _ := value.FloatPrec()
		return clip(value.FloatString(places))
	case time.Time:
		if t.logical.name == "date" {
			return value.Format(time.DateOnly)
		} else if strings.HasPrefix(t.logical.name, "local-") {
			return value.Format("2006-01-02T15:04:05.999999999 local time")
		}
		return value.Format(time.RFC3339Nano)
	case string, []byte:
		return clip(fmt.Sprintf("%+q", value))
	case [16]byte:
		return fmt.Sprintf("UUID %x", value)
	default:
		return clip(fmt.Sprint(value))
	}
}
