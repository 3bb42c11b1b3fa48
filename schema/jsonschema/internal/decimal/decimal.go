// Package decimal does exact arithmetic on JSON numbers, without ever writing
// out one such as 1e999999999.
package decimal

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// Decimal is digits × 10^exponent. Equal numbers are equal values.
type Decimal struct {
	// digits has no zero at either end, and is empty for the number zero.
	digits   string
	exponent int64
	negative bool
}

// One is the number 1.
var One = Decimal{digits: "1"}

// Parse reads a JSON number. It fails if the exponent needs over 48 bits.
func Parse(spelling string) (d Decimal, ok bool) {
	if at := strings.IndexAny(spelling, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(spelling[at+1:], 10, 48)
		if err != nil {
			return d, false
		}
		spelling, d.exponent = spelling[:at], exponent
	}
	spelling, d.negative = strings.CutPrefix(spelling, "-")
	whole, fraction, _ := strings.Cut(spelling, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if d.digits = strings.TrimRight(digits, "0"); d.digits == "" {
		return Decimal{}, true
	}
	d.exponent += int64(len(digits) - len(d.digits) - len(fraction))
	return d, true
}

func fromBig(coefficient *big.Int, exponent int64) Decimal {
	d, _ := Parse(coefficient.String())
	if d.digits != "" {
		d.exponent += exponent
	}
	return d
}

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.negative:
		return -1
	case d.digits == "":
		return 0
	default:
		return 1
	}
}

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal {
	d.negative = false
	return d
}

// magnitude is the place of the decimal point, counted from the first digit.
func (d Decimal) magnitude() int64 { return int64(len(d.digits)) + d.exponent }

// Compare returns -1, 0 or 1 as d is less than, equal to or more than other.
func (d Decimal) Compare(other Decimal) int {
	if d.Sign() != other.Sign() {
		return cmp.Compare(d.Sign(), other.Sign())
	}
	return d.Sign() * cmp.Or(cmp.Compare(d.magnitude(), other.magnitude()), cmp.Compare(d.digits, other.digits))
}

// IsInteger reports whether d has no fraction.
func (d Decimal) IsInteger() bool { return d.exponent >= 0 }

// IsMultipleOf reports whether d is a whole multiple of step, which is not zero.
func (d Decimal) IsMultipleOf(step Decimal) bool {
	if d.digits == "" || d.exponent < step.exponent {
		return d.digits == ""
	}
	if step.digits == "1" {
		return true
	}
	// A digit holds fewer than four factors of 2 or 5, so more tens add nothing.
	d.exponent = min(d.exponent-step.exponent, 4*int64(len(step.digits)))
	return new(big.Int).Rem(d.scaled(0), step.scaled(step.exponent)).Sign() == 0
}

// scaled returns d ÷ 10^exponent, for an exponent no higher than d's own.
func (d Decimal) scaled(exponent int64) *big.Int {
	n := new(big.Int)
	if d.digits == "" {
		return n
	}
	n.SetString(d.digits, 10)
	if d.negative {
		n.Neg(n)
	}
	if d.exponent > exponent {
		n.Mul(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(d.exponent-exponent), nil))
	}
	return n
}

// MaxCount stands for every count that is at least as large.
const MaxCount = 1e18

// Count returns an integer as a size: -1 if it is negative, and at most MaxCount.
func (d Decimal) Count() int64 {
	const maxCountDigits = 18
	if d.negative {
		return -1
	}
	if d.magnitude() > maxCountDigits {
		return MaxCount
	}
	count, _ := strconv.ParseInt(d.String(), 10, 64)
	return count
}

// String spells d as a JSON number.
func (d Decimal) String() string {
	const mostZeros = 20
	sign := ""
	if d.negative {
		sign = "-"
	}
	switch point := d.magnitude(); {
	case d.digits == "":
		return "0"
	case d.exponent > mostZeros || point < -mostZeros:
		return sign + d.digits + "e" + strconv.FormatInt(d.exponent, 10)
	case d.exponent >= 0:
		return sign + d.digits + strings.Repeat("0", int(d.exponent))
	case point > 0:
		return sign + d.digits[:point] + "." + d.digits[point:]
	default:
		return sign + "0." + strings.Repeat("0", int(-point)) + d.digits
	}
}
