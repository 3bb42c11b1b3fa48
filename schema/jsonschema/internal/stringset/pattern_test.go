package stringset

import (
	"strings"
	"sync"
	"testing"
)

func TestMatch(t *testing.T) {
	tests := []struct{ source, yes, no string }{
		{`b`, "abc", "ac"},
		{`^a$`, "a", "a\n"},
		{`^.$`, "😀", "\u2028"},
		{`^\d\w$`, "1_", "١a"},
		{`^\s$`, "\ufeff", "\u0085"},
		{`^[^]$|[]`, "\n", "ab"},
		{`\bcat\b`, "écat", "cats"},
		{`a\B`, "ab", "a-"},
		{`^\u0041\x42\u{43}\cJ\0\101$`, "ABC\n\x00A", "ABC"},
		{`^\uD83D\uDE00$`, "😀", "\ufffd"},
		{`^\p{Lu}\p{Letter}\p{Script=Greek}\P{L}$`, "Éaβ1", "éaβ1"},
		{`^[\w-.]+$`, "a-.", "a,"},
		{`^a{,2}}]$`, "a{,2}}]", "aa"},
		{`^a{1500}$`, strings.Repeat("a", 1500), strings.Repeat("a", 1499)},
		{`^(?!foo).*$`, "fo", "food"},
		{`(?<!a)b(?<=^.b)`, "cb", "ab"},
		{`(?<=a\b)-`, "a-", "b-"},
		{`^(?<q>['"])a\k<q>$`, `'a'`, `'a"`},
		{`^(a)?\1b$`, "b", "ab"},
		{`(?i)^k[^x]$`, "Ky", "kX"},
		{`^(?i:a)b$`, "Ab", "AB"},
		{`(?m)^b$`, "a\nb\nc", "ab"},
		{`(?sx) ^ a . # note`, "a\n", "a"},
		{`\A\Qa.\E+\p{Alpha}\z`, "a..b", "axb"},
		{`^a*+a|^b`, "b", "aa"},
		{`^(?>a|ab)c`, "ac", "abc"},
		{`^(?=a)(a+)+$`, "aa", strings.Repeat("a", 5000) + "!"},
	}
	for _, tt := range tests {
		re, err := RegexpEngine(tt.source)
		if err != nil {
			t.Errorf("%s: %v", tt.source, err)
			continue
		}
		if !re.MatchString(tt.yes) || re.String() != tt.source {
			t.Errorf("%s does not match %q", tt.source, tt.yes)
		}
		if matched, known := builtin(tt.source).Match(tt.no); matched || !known {
			t.Errorf("%s on %q: matched %v, known %v", tt.source, tt.no, matched, known)
		}
	}
}

func TestCompileNamesTheCause(t *testing.T) {
	for source, cause := range map[string]string{
		`(a`: "missing ) at character 2", `a)`: "unmatched )", `[a`: "missing ]", `[a-`: "missing ]",
		`*a`: "nothing to repeat", `a**`: "nothing to repeat", `a{2,1}`: "out of order", `[z-a]`: "out of order",
		`a\`: "nothing after the backslash", `\p{Nope}`: `unknown Unicode property "Nope"`, `(?z)`: "unknown group flag",
		`\k<a>`: `named "a"`, `(?<1>a)`: "invalid group name", `\u{110000}`: "invalid code point",
		strings.Repeat("(", 1e6): "nested more than", strings.Repeat(`\pL`, 1e4): "pass the limit",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20s: got %v, want %s", source, err, cause)
		}
	}
}

func TestMatchGivesUp(t *testing.T) {
	if _, known := builtin(`^(a?){999999999}$`).Match("a"); known {
		t.Error("a billion iterations fit the budget")
	}
}

func TestConcurrentUse(t *testing.T) {
	p := builtin(`^(?!b)\w+$`)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 100 {
				if matched, _ := p.Match("abc"); !matched {
					t.Error("no match")
				}
			}
		})
	}
	group.Wait()
}
