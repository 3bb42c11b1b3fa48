package jsonschema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
)

// series joins n copies of a text, in which @ stands for the number of the copy
// and + for the next number.
func series(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(format, "@", strconv.Itoa(i)), "+", strconv.Itoa(i+1))
	}
	return strings.Join(parts, ",")
}

// levels is a chain of definitions, in which NEXT refers to the following one.
func levels(n int, level, last string) string {
	level = strings.ReplaceAll(level, "NEXT", `{'$ref':'#/definitions/d+'}`)
	return fmt.Sprintf(`{'$ref':'#/definitions/d0','definitions':{%s,'d%d':%s}}`, series(n, `'d@':`+level), n, last)
}

func wideObject(n int, property, more string) string {
	return fmt.Sprintf(`{'type':'object','properties':{%s%s},'required':[%s]}`, series(n, `'p@':`+property), more, series(n, `'p@'`))
}

func taggedUnion(n int, value, more string) string {
	return `{'oneOf':[` + series(n, taggedBranch("t@", value)) + more + `]}`
}

func taggedBranch(tag, value string) string {
	return `{'type':'object','properties':{'kind':{'const':'` + tag + `'},'value':` + value + `},'required':['kind']}`
}

// widening is a pair in which wide takes all that narrow does, and more.
type widening struct{ name, narrow, wide string }

func hardPairs() []widening {
	const integer, number = `{'type':'integer'}`, `{'type':'number'}`
	var pairs []widening
	add := func(name string, build func(leaf string) string) {
		pairs = append(pairs, widening{name, build(integer), build(number)})
	}
	for name, level := range map[string]string{
		"properties":        `{'type':'object','properties':{'a':NEXT,'b':NEXT}}`,
		"required":          `{'type':'object','properties':{'a':NEXT,'b':NEXT},'required':['a','b'],'additionalProperties':false}`,
		"allOf":             `{'allOf':[NEXT,NEXT]}`,
		"anyOf":             `{'anyOf':[NEXT,NEXT]}`,
		"anyOf of allOf":    `{'anyOf':[{'allOf':[NEXT,{'minimum':@}]},{'allOf':[NEXT,{'maximum':-@}]}]}`,
		"allOf of anyOf":    `{'allOf':[{'anyOf':[NEXT,{'const':'a@'}]},{'anyOf':[NEXT,{'const':'b@'}]}]}`,
		"allOf of members":  `{'allOf':[{'properties':{'a':NEXT}},{'properties':{'b':NEXT}}]}`,
		"anyOf of members":  `{'anyOf':[{'properties':{'a':NEXT},'required':['a']},{'properties':{'b':NEXT},'required':['b']}]}`,
		"oneOf of tags":     `{'oneOf':[` + taggedBranch("l", "NEXT") + "," + taggedBranch("r", "NEXT") + `]}`,
		"oneOf of types":    `{'oneOf':[{'type':'array','items':NEXT},{'type':'object','additionalProperties':NEXT}]}`,
		"tuples":            `{'type':'array','items':[NEXT,NEXT],'minItems':2}`,
		"conditions":        `{'if':{'minimum':@},'then':NEXT,'else':NEXT}`,
		"nullable":          `{'properties':{'a':{'anyOf':[{'type':'null'},NEXT]},'b':{'anyOf':[{'type':'null'},NEXT]}}}`,
		"back to the start": `{'properties':{'a':NEXT,'b':NEXT,'top':{'$ref':'#'}}}`,
		"one member, twice": `{'allOf':[{'properties':{'a':NEXT}},{'properties':{'a':NEXT},'required':['a']}]}`,
	} {
		add("40 levels of "+name, func(leaf string) string { return levels(40, level, leaf) })
	}
	add("100 references", func(leaf string) string { return levels(100, "NEXT", leaf) })
	add("2,000 levels", func(leaf string) string { return levels(2000, `{'properties':{'a':NEXT}}`, leaf) })
	add("recursion", func(leaf string) string {
		return `{'oneOf':[` + leaf + `,{'type':'array','items':{'$ref':'#'}},{'type':'object','additionalProperties':{'$ref':'#'}}]}`
	})
	add("one of 5,000 properties", func(leaf string) string { return wideObject(5000, integer, `,'last':`+leaf) })
	add("all of 5,000 properties", func(leaf string) string { return wideObject(5000, leaf, "") })
	add("5,000 closed properties", func(leaf string) string {
		return `{'additionalProperties':false,'properties':{` + series(5000, `'p@':`+leaf) + `}}`
	})
	add("allOf of 2,000", func(leaf string) string { return `{'allOf':[` + series(2000, `{'properties':{'p@':`+leaf+`}}`) + `]}` })
	add("500 conditions", func(leaf string) string {
		return `{'required':['kind'],'allOf':[` + series(500, `{'if':{'properties':{'kind':{'const':@}}},'then':{'properties':{'v@':`+leaf+`}}}`) + `]}`
	})
	add("closed branches with one optional member", func(leaf string) string {
		return `{'type':'object','oneOf':[` + series(25, `{'properties':{'p@':`+leaf+`},'additionalProperties':false}`) + `]}`
	})
	add("tuple of 1,000", func(leaf string) string { return `{'items':[` + series(1000, leaf) + `]}` })
	add("one of 2,000 branches", func(leaf string) string { return taggedUnion(2000, integer, ","+taggedBranch("last", leaf)) })
	add("all of 2,000 branches", func(leaf string) string { return taggedUnion(2000, leaf, "") })
	add("unevaluated over 200 branches", func(leaf string) string {
		return `{'$schema':'https://json-schema.org/draft/2020-12/schema','unevaluatedProperties':false,` + taggedUnion(200, leaf, "")[1:]
	})
	closed := func(n int) string {
		return `{'additionalProperties':false,'properties':{` + series(n, `'p@':`+integer) + `}}`
	}
	optionalTags := func(n int) string { return strings.ReplaceAll(taggedUnion(n, integer, ""), `,'required':['kind']`, "") }
	requiredOutside := func(n int) string { return `{'required':['kind'],` + optionalTags(n)[1:] }
	pairs = append(pairs,
		widening{"a 2,001st branch", taggedUnion(2000, integer, ""), taggedUnion(2001, integer, "")},
		widening{"a 5,001st closed property", closed(5000), closed(5001)},
		widening{"a 5,001st required property", wideObject(5001, integer, ""), wideObject(5000, integer, "")},
		widening{"enum of 50,000", `{'enum':[` + series(50_000, `'v@'`) + `]}`, `{'enum':[` + series(50_001, `'v@'`) + `]}`},
		widening{"enum of 50,000 numbers", `{'enum':[` + series(50_000, `@`) + `]}`, `{'type':'integer','minimum':0,'maximum':50000}`},
		widening{"oneOf of 2,000 constants", `{'oneOf':[` + series(2000, `{'const':'v@'}`) + `]}`, `{'oneOf':[` + series(2001, `{'const':'v@'}`) + `]}`},
		widening{"huge maximum", `{'maximum':1e999999998}`, `{'maximum':1e999999999}`},
		widening{"huge integer", `{'type':'integer','minimum':1e999999999}`, `{'type':'integer','minimum':1e999999998}`},
		widening{"huge multiple", `{'multipleOf':1e999999999}`, `{'multipleOf':5}`},
		widening{"tiny multiple", `{'multipleOf':1}`, `{'multipleOf':1e-999999999}`},
		widening{"long string", `{'maxLength':2147483646}`, `{'maxLength':2147483647}`},
		widening{"long string with a pattern", `{'pattern':'^[a-z]*$','maxLength':65535}`, `{'pattern':'^[a-z]*$','maxLength':1000000}`},
		widening{"long array", `{'maxItems':1000000}`, `{'maxItems':1000001}`},
		widening{"long unique array", `{'uniqueItems':true,'maxItems':1000}`, `{'uniqueItems':true,'maxItems':2000}`},
		widening{"many unique objects", `{'uniqueItems':true,'items':{'type':'object'},'maxItems':100}`, `{'uniqueItems':true,'items':{'type':'object'}}`},
		widening{"tags that are required outside the branches", requiredOutside(2000), requiredOutside(2001)},
		widening{"optional tags", optionalTags(100), optionalTags(101)},
		widening{"large object", `{'maxProperties':1000000}`, `{'maxProperties':1000001}`},
	)
	slices.SortFunc(pairs, func(a, b widening) int { return strings.Compare(a.name, b.name) })
	return pairs
}

// beyondValidators matches the pairs whose witness is too large, or takes too long to confirm.
var beyondValidators = regexp.MustCompile(`^(huge|tiny|long (string|array)$|large object|40 levels of (tuples|required|oneOf of tags|one member, twice|a(ny|ll)Of( of a(ny|ll)Of)?)$)`)

func TestHardPairsAreDecided(t *testing.T) {
	t.Parallel()
	for _, pair := range hardPairs() {
		t.Run(pair.name, func(t *testing.T) {
			t.Parallel()
			narrow, wide := parsed(t, pair.narrow), parsed(t, pair.wide)
			if faults := backwardFaults(narrow, wide, schema.Standard); len(faults) > 0 {
				t.Errorf("widening is refused: %s %.200s", faults[0].Rule, faults[0].Message)
			}
			differences := narrow.Compare(schema.Comparison{Old: schema.Version{Number: 1, Schema: wide}, Direction: schema.NewReadsOld, Policy: schema.Standard})
			if len(differences) == 0 {
				t.Fatal("narrowing is accepted")
			}
			if differences[0].Rule == schema.Undecided || differences[0].Witness == nil {
				t.Fatalf("narrowing is not explained: %s", differences[0].Message)
			}
			if differences[0].Witness() == nil && !beyondValidators.MatchString(pair.name) {
				t.Error("there is no witness")
			}
		})
	}
}

// pigeonholes asks for one more pigeon than there are holes, which no value can give.
func pigeonholes(holes int) string {
	var clauses []string
	for pigeon := range holes + 1 {
		clauses = append(clauses, `{'anyOf':[`+series(holes, fmt.Sprintf(`{'required':['%d in @']}`, pigeon))+`]}`)
		for other := range pigeon {
			clauses = append(clauses, series(holes, fmt.Sprintf(`{'not':{'required':['%d in @','%d in @']}}`, pigeon, other)))
		}
	}
	return `{'type':'object','allOf':[` + strings.Join(clauses, ",") + `]}`
}

func TestHostilePairsEndUndecided(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string][2]string{
		"pigeonholes":     {pigeonholes(12), `{'type':'string'}`},
		"back-references": {`{'pattern':'^(a+)b\\1$'}`, `{'pattern':'^(a*)b\\1$'}`},
		"depth":           {levels(30_000, `{'items':NEXT}`, `{'type':'integer'}`), levels(30_000, `{'items':NEXT}`, `{'type':'number'}`)},
	} {
		t.Run(name, func(t *testing.T) {
			faults := backwardFaults(parsed(t, pair[0]), parsed(t, pair[1]), schema.Strict)
			if len(faults) != 1 || faults[0].Rule != schema.Undecided {
				t.Errorf("got %d faults: %.300v", len(faults), faults)
			}
		})
	}
}
