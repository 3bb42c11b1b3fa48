package protobuf

import (
	"cmp"
	"slices"
	"sort"

	"google.golang.org/protobuf/types/descriptorpb"
)

// span is the numbers from first up to and including last.
type span struct{ first, last int32 }

func (s span) reservedRange() *descriptorpb.DescriptorProto_ReservedRange {
	return &descriptorpb.DescriptorProto_ReservedRange{Start: new(s.first), End: new(s.last + 1)}
}

func (s span) extensionRange(options *descriptorpb.ExtensionRangeOptions) *descriptorpb.DescriptorProto_ExtensionRange {
	return &descriptorpb.DescriptorProto_ExtensionRange{Start: new(s.first), End: new(s.last + 1), Options: options}
}

func (s span) enumRange() *descriptorpb.EnumDescriptorProto_EnumReservedRange {
	return &descriptorpb.EnumDescriptorProto_EnumReservedRange{Start: new(s.first), End: new(s.last)}
}

// disjoint sorts spans, drops empty ones and joins those that overlap.
func disjoint(spans []span) []span {
	var joined []span
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.first, b.first) }) {
		switch end := len(joined) - 1; {
		case s.last < s.first:
		case end >= 0 && s.first <= joined[end].last:
			joined[end].last = max(joined[end].last, s.last)
		default:
			joined = append(joined, s)
		}
	}
	return joined
}

// subtract returns the numbers of spans that are not in holes, sorted.
func subtract(spans, holes []span) []span {
	holes = disjoint(holes)
	var left []span
	for _, s := range disjoint(spans) {
		next := int64(s.first)
		for _, hole := range holes[firstReaching(holes, s.first):] {
			if hole.first > s.last {
				break
			}
			if int64(hole.first) > next {
				left = append(left, span{int32(next), hole.first - 1})
			}
			next = int64(hole.last) + 1
		}
		if next <= int64(s.last) {
			left = append(left, span{int32(next), s.last})
		}
	}
	return left
}

// firstReaching returns the index of the first disjoint span that ends at or
// after number.
func firstReaching(spans []span, number int32) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].last >= number })
}

func covers(spans []span, number int32) bool {
	i := firstReaching(spans, number)
	return i < len(spans) && spans[i].first <= number
}
