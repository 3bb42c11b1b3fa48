package decimal

import (
	"math/big"
	"slices"
)

// Bound is one end of a range.
type Bound struct {
	Value     Decimal
	Exclusive bool
}

// Query describes a set of numbers.
type Query struct {
	Low, High               *Bound
	Multiples, NotMultiples []Decimal
	// Except reports the finitely many numbers that are left out.
	Except func(Decimal) bool
}

// Above narrows the query to the numbers over a bound.
func (q *Query) Above(b Bound) {
	if !q.Low.admits(b.Value, 1) {
		return
	}
	q.Low = &b
}

// Below narrows the query to the numbers under a bound.
func (q *Query) Below(b Bound) {
	if !q.High.admits(b.Value, -1) {
		return
	}
	q.High = &b
}

// admits reports whether d lies on the given side of b.
func (b *Bound) admits(d Decimal, side int) bool {
	if b == nil {
		return true
	}
	order := d.Compare(b.Value)
	return order == side || order == 0 && !b.Exclusive
}

func (q *Query) holds(d Decimal) bool {
	return q.Low.admits(d, 1) && q.High.admits(d, -1) && !q.Except(d) &&
		!slices.ContainsFunc(q.NotMultiples, d.IsMultipleOf) &&
		!slices.ContainsFunc(q.Multiples, func(step Decimal) bool { return !d.IsMultipleOf(step) })
}

// Find returns a plain number of the set. If it finds none, settled says
// whether there is none. It takes its work off *steps.
func (q *Query) Find(steps *int) (d Decimal, found, settled bool) {
	if q.Low != nil && q.High != nil && q.Low.Value.Compare(q.High.Value) >= 0 {
		return q.Low.Value, q.holds(q.Low.Value), true
	}
	if len(q.Multiples) == 0 {
		d, found = q.findDense(steps)
	} else if step, ok := commonMultiple(q.Multiples); ok {
		if slices.ContainsFunc(q.NotMultiples, step.IsMultipleOf) {
			return d, false, true
		}
		d, found, settled = q.findOnGrid(step, steps)
	}
	if !found && !settled {
		d, found = q.findNearBounds()
	}
	return d, found, found || settled
}

// widestShift is the most zeros that a number is ever written out with.
const widestShift = 4000

// commonMultiple returns the least common multiple, unless it is too long.
func commonMultiple(steps []Decimal) (Decimal, bool) {
	common := steps[0]
	for _, step := range steps[1:] {
		switch exponent := min(common.exponent, step.exponent); {
		case common.IsMultipleOf(step):
		case step.IsMultipleOf(common):
			common = step
		case max(common.magnitude(), step.magnitude())-exponent > widestShift:
			return common, false
		default:
			a, b := common.scaled(exponent), step.scaled(exponent)
			divisor := new(big.Int).GCD(nil, nil, a, b)
			common = fromBig(a.Mul(a.Quo(a, divisor), b), exponent)
		}
	}
	return common, true
}

// findDense tries ever finer grids. An interval always has a number that is
// finer than all that the query names.
func (q *Query) findDense(steps *int) (Decimal, bool) {
	finest := int64(0)
	for _, step := range q.NotMultiples {
		finest = min(finest, step.exponent)
	}
	grids := []Decimal{One, {digits: "5", exponent: -1}, {digits: "1", exponent: finest - 1}}
	for _, bound := range []*Bound{q.Low, q.High} {
		if bound != nil {
			finest = min(finest, bound.Value.exponent)
		}
	}
	for _, finer := range []int64{1, 8} {
		grids = append(grids, Decimal{digits: "1", exponent: finest - finer})
	}
	for _, grid := range grids {
		if !slices.ContainsFunc(q.NotMultiples, grid.IsMultipleOf) {
			if d, found, _ := q.findOnGrid(grid, steps); found {
				return d, true
			}
		}
	}
	return Decimal{}, false
}

// findOnGrid walks the multiples of step away from zero.
func (q *Query) findOnGrid(step Decimal, steps *int) (d Decimal, found, settled bool) {
	settled = true
	for _, side := range []int{1, -1} {
		near, far := q.Low, q.High
		if side < 0 {
			near, far = far, near
		}
		k := new(big.Int)
		if near != nil && near.Value.Sign() == side {
			if near.Value.magnitude()-step.exponent > widestShift {
				settled = false
				continue
			}
			k = quotient(near.Value, step)
		}
		unit := step.scaled(step.exponent)
		for ; ; k.Add(k, big.NewInt(int64(side))) {
			d = fromBig(new(big.Int).Mul(k, unit), step.exponent)
			if *steps -= (8 + len(d.digits)) * (1 + len(q.Multiples) + len(q.NotMultiples)); *steps < 0 {
				return d, false, false
			}
			if q.holds(d) {
				return d, true, true
			}
			if !far.admits(d, -side) {
				break
			}
		}
	}
	return d, false, settled
}

// quotient divides and rounds toward zero.
func quotient(d, step Decimal) *big.Int {
	if d.Abs().Compare(step) < 0 {
		return new(big.Int)
	}
	exponent := min(d.exponent, step.exponent)
	return new(big.Int).Quo(d.scaled(exponent), step.scaled(exponent))
}

// findNearBounds serves bounds that are too far out to count up to.
func (q *Query) findNearBounds() (Decimal, bool) {
	for _, bound := range []*Bound{q.Low, q.High} {
		if bound == nil {
			continue
		}
		exponent := bound.Value.exponent - 2
		for _, offset := range []int64{0, 100, -100, 1, -1} {
			coefficient := bound.Value.scaled(exponent)
			if d := fromBig(coefficient.Add(coefficient, big.NewInt(offset)), exponent); q.holds(d) {
				return d, true
			}
		}
	}
	return Decimal{}, false
}
