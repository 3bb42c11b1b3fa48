package celrule

import (
	"fmt"
	"math/big"
	"reflect"
	"strconv"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/cockroachdb/apd/v3"
)

// mostDigits bounds a decimal as it is written out, and so the work on one.
const mostDigits = 1000

var (
	decimalType = types.NewObjectType("confluent.type.Decimal",
		traits.AdderType, traits.SubtractorType, traits.MultiplierType, traits.DividerType, traits.ModderType, traits.ComparerType, traits.NegatorType)
	exactly = rounding(2*mostDigits+1, apd.RoundHalfUp)
	// Confluent's clients divide and take roots to 38 digits.
	to38Digits = rounding(38, apd.RoundHalfUp)
)

func rounding(digits uint32, mode apd.Rounder) *apd.Context {
	context := apd.BaseContext.WithPrecision(digits)
	context.Rounding = mode
	return context
}

// decimal is an exact number, such as Avro's decimal.
type decimal struct{ number *apd.Decimal }

func (d decimal) span() int64 {
	return d.number.NumDigits() + max(int64(d.number.Exponent), -int64(d.number.Exponent))
}

func newDecimal(number *apd.Decimal, err error) ref.Val {
	switch {
	case err != nil:
		return types.WrapErr(err)
	case number.Form != apd.Finite || (decimal{number}).span() > mostDigits:
		return types.NewErr("a decimal must be finite and have at most %d digits", mostDigits)
	}
	number.Negative = number.Negative && !number.IsZero()
	return decimal{number}
}

func parseDecimal(text string) ref.Val {
	if len(text) > mostDigits {
		return types.NewErr("a decimal has at most %d digits", mostDigits)
	}
	number, _, err := apd.NewFromString(text)
	return newDecimal(number, err)
}

func decimalOfRatio(ratio *big.Rat) ref.Val {
	digits, exact := ratio.FloatPrec()
	if !exact {
		digits = int(to38Digits.Precision)
	}
	return parseDecimal(ratio.FloatString(digits))
}

// decimalOfBytes reads big-endian two's complement.
func decimalOfBytes(unscaled []byte, scale int64) ref.Val {
	if len(unscaled) > mostDigits || max(scale, -scale) > mostDigits {
		return types.NewErr("a decimal has at most %d digits", mostDigits)
	}
	whole := new(big.Int).SetBytes(unscaled)
	if len(unscaled) > 0 && unscaled[0] >= 0x80 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
	}
	return newDecimal(apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(whole), int32(-scale)), nil)
}

func toDecimal(value ref.Val) ref.Val {
	switch value := value.(type) {
	case decimal:
		return value
	case types.Int:
		return decimal{apd.New(int64(value), 0)}
	case types.Uint:
		return parseDecimal(strconv.FormatUint(uint64(value), 10))
	case types.Double:
		return parseDecimal(strconv.FormatFloat(float64(value), 'f', -1, 64))
	case types.String:
		return parseDecimal(string(value))
	case record:
		if number, ok := protoDecimal(value); ok {
			return number
		}
	}
	return types.NewErr("a value of type %s is no decimal", value.Type().TypeName())
}

func (d decimal) Type() ref.Type { return decimalType }

func (d decimal) Value() any {
	ratio, _ := new(big.Rat).SetString(d.number.Text('f'))
	return ratio
}

func (d decimal) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("a decimal is no %v", to)
}

func (d decimal) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return decimalType
	}
	return types.String(d.number.Text('f')).ConvertToType(to)
}

func (d decimal) Equal(other ref.Val) ref.Val {
	return types.Bool(kindOfValue(other)&numbers != 0 && d.Compare(toDecimal(other)) == types.IntZero)
}

func (d decimal) Compare(other ref.Val) ref.Val {
	if other, ok := other.(decimal); ok {
		return types.Int(d.number.Cmp(other.number))
	}
	return types.MaybeNoSuchOverloadErr(other)
}

func (d decimal) with(other ref.Val, operation func(result, a, b *apd.Decimal) (apd.Condition, error)) ref.Val {
	second, ok := other.(decimal)
	if !ok {
		return types.MaybeNoSuchOverloadErr(other)
	}
	result := new(apd.Decimal)
	_, err := operation(result, d.number, second.number)
	return newDecimal(result, err)
}

func (d decimal) Add(other ref.Val) ref.Val      { return d.with(other, exactly.Add) }
func (d decimal) Subtract(other ref.Val) ref.Val { return d.with(other, exactly.Sub) }
func (d decimal) Multiply(other ref.Val) ref.Val { return d.with(other, exactly.Mul) }
func (d decimal) Modulo(other ref.Val) ref.Val   { return d.with(other, exactly.Rem) }
func (d decimal) Negate() ref.Val                { return newDecimal(new(apd.Decimal).Neg(d.number), nil) }

func (d decimal) Divide(other ref.Val) ref.Val {
	return d.with(other, func(result, a, b *apd.Decimal) (apd.Condition, error) {
		condition, err := to38Digits.Quo(result, a, b)
		if err == nil && !condition.Inexact() {
			trimZeros(result, a.Exponent-b.Exponent)
		}
		return condition, err
	})
}

func (d decimal) root() ref.Val {
	result := new(apd.Decimal)
	condition, err := to38Digits.Sqrt(result, d.number)
	if err == nil && !condition.Inexact() {
		trimZeros(result, d.number.Exponent/2)
	}
	return newDecimal(result, err)
}

// trimZeros drops trailing zeros, but none before the preferred exponent.
func trimZeros(number *apd.Decimal, preferred int32) {
	if number.Reduce(number); number.Exponent > preferred {
		_, _ = exactly.Quantize(number, number, preferred) // adds zeros within the precision
	}
}

func (d decimal) rounded(places types.Int, mode apd.Rounder) ref.Val {
	if max(places, -places) > mostDigits {
		return types.NewErr("a decimal has at most %d digits", mostDigits)
	}
	if mode == apd.RoundDown && int32(places) >= -d.number.Exponent {
		return d
	}
	result := new(apd.Decimal)
	_, err := rounding(exactly.Precision, mode).Quantize(result, d.number, int32(-places))
	return newDecimal(result, err)
}

func (d decimal) whole(operation func(result, number *apd.Decimal) (apd.Condition, error)) ref.Val {
	result := new(apd.Decimal)
	_, err := operation(result, d.number)
	return newDecimal(result, err)
}

func decimalFunctions() []cel.EnvOption {
	one, two := []*cel.Type{cel.DynType}, []*cel.Type{cel.DynType, cel.DynType}
	unary := func(name string, result *cel.Type, do func(decimal) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_decimal", one, result, cel.UnaryBinding(func(value ref.Val) ref.Val { return withDecimal(value, do) })))
	}
	binary := func(name string, result *cel.Type, do func(decimal, ref.Val) ref.Val) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_decimals", two, result, cel.BinaryBinding(func(first, second ref.Val) ref.Val {
			return withDecimal(first, func(a decimal) ref.Val { return withDecimal(second, func(b decimal) ref.Val { return do(a, b) }) })
		})))
	}
	conversion := func(to *cel.Type) cel.EnvOption {
		return cel.Function(to.TypeName(), cel.Overload("decimal_to_"+to.TypeName(), []*cel.Type{decimalType}, to,
			cel.UnaryBinding(func(d ref.Val) ref.Val { return d.ConvertToType(to) })))
	}
	test := func(name string, least, most types.Int) cel.EnvOption {
		return binary(name, cel.BoolType, func(a decimal, b ref.Val) ref.Val {
			order := a.Compare(b).(types.Int)
			return types.Bool(least <= order && order <= most)
		})
	}
	pick := func(name string, loses types.Int) cel.EnvOption {
		return binary(name, decimalType, func(a decimal, b ref.Val) ref.Val {
			if a.Compare(b) == loses {
				return b
			}
			return a
		})
	}
	round := func(name string, mode apd.Rounder) cel.EnvOption {
		to := func(value, places ref.Val) ref.Val {
			return withDecimal(value, func(d decimal) ref.Val { return d.rounded(places.(types.Int), mode) })
		}
		return cel.Function(name,
			cel.Overload(name+"_whole", one, decimalType, cel.UnaryBinding(func(value ref.Val) ref.Val { return to(value, types.IntZero) })),
			cel.Overload(name+"_places", []*cel.Type{cel.DynType, cel.IntType}, decimalType, cel.BinaryBinding(to)))
	}
	return []cel.EnvOption{
		cel.Function("decimal",
			cel.Overload("decimal_dyn", []*cel.Type{cel.DynType}, decimalType, cel.UnaryBinding(toDecimal)),
			cel.Overload("decimal_bytes", []*cel.Type{cel.BytesType, cel.IntType}, decimalType,
				cel.BinaryBinding(func(unscaled, scale ref.Val) ref.Val {
					return decimalOfBytes(unscaled.(types.Bytes), int64(scale.(types.Int)))
				}))),
		test("decimals.eq", 0, 0), test("decimals.lt", -1, -1), test("decimals.le", -1, 0), test("decimals.gt", 1, 1), test("decimals.ge", 0, 1),
		binary("decimals.add", decimalType, decimal.Add), binary("decimals.sub", decimalType, decimal.Subtract),
		binary("decimals.mul", decimalType, decimal.Multiply), binary("decimals.div", decimalType, decimal.Divide),
		binary("decimals.mod", decimalType, decimal.Modulo), pick("decimals.greatest", -1), pick("decimals.least", 1),
		unary("decimals.sqrt", decimalType, decimal.root), unary("decimals.neg", decimalType, decimal.Negate),
		unary("decimals.abs", decimalType, func(d decimal) ref.Val { return d.whole(exactly.Abs) }),
		unary("decimals.floor", decimalType, func(d decimal) ref.Val { return d.whole(exactly.Floor) }),
		unary("decimals.ceil", decimalType, func(d decimal) ref.Val { return d.whole(exactly.Ceil) }),
		unary("decimals.sign", cel.IntType, func(d decimal) ref.Val { return types.Int(d.number.Sign()) }),
		round("decimals.round", apd.RoundHalfUp), round("decimals.trunc", apd.RoundDown),
		conversion(cel.StringType), conversion(cel.DoubleType),
	}
}

func withDecimal(value ref.Val, do func(decimal) ref.Val) ref.Val {
	value = toDecimal(value)
	if d, ok := value.(decimal); ok {
		return do(d)
	}
	return value
}
