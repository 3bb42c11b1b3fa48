package stringset

import (
	"strconv"
	"strings"
	"testing"
)

// list compiles patterns; "@name" is a format.
func list(sources ...string) []*Pattern {
	var patterns []*Pattern
	for _, source := range sources {
		if name, ok := strings.CutPrefix(source, "@"); ok {
			patterns = append(patterns, Format(name))
		} else {
			patterns = append(patterns, builtin(source))
		}
	}
	return patterns
}

func find(q Query) (string, Answer) {
	steps := 1_000_000
	return Find(q, &steps)
}

func TestInclusions(t *testing.T) {
	for _, pair := range [][2]string{
		{`^a+$`, `^[ab]+$`},
		{`^(?!foo)[a-z]+$`, `^(?!food).*$`},
		{`^(?=.*\d)(?=.*[a-z]).{8,}$`, `\d`},
		{`^((?!\.\.).)*$`, `^(?!.*\.\.\.)`},
		{`^.+(?<!\.js)$`, `^(?!a\.js$)`},
		{`^\d{2000}$`, `^\d{1500,}$`},
		{`^([ab])\1$`, `^([ab])\1$`},
		{`^([ab])\1$`, `^[a-c]{1,2}$`},
		{`^[a-f]{64}$`, `[a-z].{30}`},
		{`@uri`, `@uri-reference`},
		{`@uuid`, `^.{36}$`},
		{`@ipv4`, `@hostname`},
		{`@date-time`, `^\d{4}-`},
		{`@email`, `.@.|"`},
		{`^https://[a-z]+\.com/\w*$`, `@uri`},
		{`^[a-z]{1,20}@[a-z]{1,20}\.com$`, `@email`},
		{`^2024-02-[01][1-9]$`, `@date`},
	} {
		if text, answer := find(Query{Match: list(pair[0]), Avoid: list(pair[1]), MaxLength: -1}); answer != Empty {
			t.Errorf("%s within %s: %v %q", pair[0], pair[1], answer, text)
		}
	}
}

func TestWitnesses(t *testing.T) {
	for _, tt := range [][3]string{
		{`^[ab]+$`, `^a+$`, "b"},
		{`^.+$`, `^[a-z]+$`, "0"},
		{``, `^.*$`, "\na"},
		{`^(?=.*\d).{3}$`, `^\d`, "aa0"},
		{`^(a|b)-\1$`, `a`, "b-b"},
		{`a.{40}$`, `b`, strings.Repeat("a", 41)},
		{`@email`, `@hostname`, "a@example.com"},
		{`@date`, `@date-time`, "2020-01-01"},
		{`@uri-reference`, `@uri`, "/a"},
		{`@iri`, `@uri`, "https://example.com/é"},
	} {
		if text, answer := find(Query{Match: list(tt[0]), Avoid: list(tt[1]), MaxLength: -1}); answer != Found || text != tt[2] {
			t.Errorf("%s but not %s: %v %q, want %q", tt[0], tt[1], answer, text, tt[2])
		}
	}
}

func TestLengthsAndExceptions(t *testing.T) {
	var numbers []string
	for i := range 10_000 {
		numbers = append(numbers, strconv.Itoa(i))
	}
	tests := []struct {
		query  Query
		answer Answer
		text   string
	}{
		{Query{MaxLength: -1, Except: []string{"", "a"}}, Found, "b"},
		{Query{MaxLength: 0, Except: []string{""}}, Empty, ""},
		{Query{MinLength: 1, MaxLength: 1, Except: strings.Split(preferred[:26], "")}, Found, "0"},
		{Query{MinLength: 1e9, MaxLength: -1}, Unknown, ""},
		{Query{Match: list(`^\w+$`), MinLength: 65536, MaxLength: 65536}, Found, strings.Repeat("a", 65536)},
		{Query{Match: list(`^(ab)+$`), MinLength: 1e9 + 1, MaxLength: 1e9 + 1}, Empty, ""},
		{Query{Match: list(`^(ab)+$`), MinLength: 1e9, MaxLength: -1}, Unknown, ""},
		{Query{Match: list(`^a{1,65535}$`), MinLength: 65536, MaxLength: -1}, Empty, ""},
		{Query{Match: list(`^(0|[1-9]\d*)$`), MaxLength: 4, Except: numbers}, Empty, ""},
		{Query{Match: list(`^(0|[1-9]\d*)$`), MaxLength: -1, Except: numbers}, Found, "10000"},
		{Query{Match: list(`@uuid`), MinLength: 37, MaxLength: -1}, Empty, ""},
		{Query{Match: list(`@email`), MinLength: 255, MaxLength: -1}, Empty, ""},
		{Query{Match: list(`@date`, `@email`), MaxLength: -1}, Empty, ""},
	}
	for i, tt := range tests {
		if text, answer := find(tt.query); answer != tt.answer || text != tt.text {
			t.Errorf("case %d: %v %.40q, want %v %.40q", i, answer, text, tt.answer, tt.text)
		}
	}
}

func TestFindKeepsToItsBudget(t *testing.T) {
	steps := 50
	_, answer := Find(Query{Match: list(`^a{500}$`), MaxLength: -1}, &steps)
	if answer != Unknown || steps != 0 {
		t.Errorf("%v with %d steps left", answer, steps)
	}
}

func TestLongMembersOfFormats(t *testing.T) {
	for name, length := range map[string]int{"email": 201, "hostname": 201, "uri": 2049, "date-time": 65, "regex": 1001} {
		if _, answer := find(Query{Match: list("@" + name), MinLength: length, MaxLength: -1}); answer != Found {
			t.Errorf("%s of length %d: %v", name, length, answer)
		}
	}
}
