package stringset

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2/v2"
)

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func randomSource(random *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(random, "a", "b", "-", ".", "[ab]", "[^a]", `\w`, "^", "$", `\b`, `\B`, "")
	}
	sub := func() string { return randomSource(random, random.IntN(depth)) }
	switch random.IntN(7) {
	case 0:
		return "(?:" + sub() + "|" + sub() + ")"
	case 1, 2:
		return "(?:" + sub() + ")" + pick(random, "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?")
	case 3:
		return pick(random, "(?=", "(?!", "(?<=", "(?<!", "(?>") + sub() + ")"
	default:
		return sub() + sub() + sub()
	}
}

func shortStrings() []string {
	all := []string{""}
	for i := 0; len(all[i]) < 4; i++ {
		all = append(all, all[i]+"a", all[i]+"b", all[i]+"-")
	}
	return all
}

// The oracle is regexp2 on the source text, so it shares nothing with the package's parser or automata.
func TestFindAgreesWithBruteForce(t *testing.T) {
	random, universe := rand.New(rand.NewPCG(1, 2)), shortStrings()
	answers := map[Answer]int{}
	for range 2000 {
		q := Query{MinLength: random.IntN(4), MaxLength: random.IntN(7) - 1, Match: list(`^[ab-]*$`)}
		for range random.IntN(20) {
			q.Except = append(q.Except, pick(random, universe[:13]...))
		}
		wanted := map[*regexp2.Regexp]bool{}
		var sources []string
		for _, match := range []bool{true, false, random.IntN(2) == 0}[:1+random.IntN(3)] {
			source := pick(random, "", "^") + pick(random, "", "", "", "", `(a|b-)\1`) + randomSource(random, 4) + pick(random, "", "$")
			sources = append(sources, source)
			wanted[regexp2.MustCompile(source, regexp2.ECMAScript)] = match
			if match {
				q.Match = append(q.Match, builtin(source))
			} else {
				q.Avoid = append(q.Avoid, builtin(source))
			}
		}
		fits := func(s string) bool {
			for re, want := range wanted {
				if matched, err := re.MatchString(s); err != nil || matched != want {
					return false
				}
			}
			return len(s) >= q.MinLength && (q.MaxLength < 0 || len(s) <= q.MaxLength) && !slices.Contains(q.Except, s)
		}
		text, answer := find(q)
		answers[answer]++
		exact := !slices.ContainsFunc(slices.Concat(q.Match, q.Avoid), func(p *Pattern) bool { return !p.exact })
		if answer == Found && !fits(text) || answer == Empty && slices.ContainsFunc(universe, fits) || answer == Unknown && exact {
			t.Errorf("%q with lengths %d to %d except %q: %v %q", sources, q.MinLength, q.MaxLength, q.Except, answer, text)
		}
	}
	if answers[Found] < 200 || answers[Empty] < 200 {
		t.Errorf("lopsided queries: %v", answers)
	}
}

// wander returns a random string of a tree, or fails.
func wander(random *rand.Rand, a *automaton, classes []class) (string, bool) {
	var text strings.Builder
	for at := a.start; text.Len() < 300; {
		if a.accepts(at) && random.IntN(8) == 0 {
			return text.String(), true
		}
		next := state{}
		for _, i := range random.Perm(len(classes)) {
			r, ok := classes[i].member(random.IntN(8))
			if !ok {
				r = classes[i].first()
			}
			if next = a.step(at, r); next.condition != never {
				text.WriteRune(r)
				break
			}
		}
		if next.condition == never {
			return text.String(), a.accepts(at)
		}
		at = next
	}
	return "", false
}

func TestFormatsKeepWithinTheirValidators(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, f := range formatList() {
		p := Format(f.name)
		for _, tree := range []*node{p.sample, p.inner} {
			a := newAutomaton([]*node{tree}, nil, narrow, 1<<30)
			classes, tried := partition(a.sets, &a.budget), 0
			for range 300 {
				text, ok := wander(random, a, classes)
				if !ok {
					continue
				}
				tried++
				for _, name := range append(f.supersets, f.name) {
					if matched, _ := Format(name).Match(text); !matched {
						t.Fatalf("%q of %s is no %s", text, f.name, name)
					}
				}
			}
			if tried == 0 {
				t.Errorf("no string of %s was tried", f.name)
			}
		}
		if _, answer := find(Query{Avoid: []*Pattern{p}, MinLength: 1, MaxLength: -1}); answer != Found {
			t.Errorf("a string that is no %s: %v", f.name, answer)
		}
	}
	if Format("colour") != nil {
		t.Error("an unknown format has a pattern")
	}
}

func FuzzPattern(f *testing.F) {
	for _, source := range []string{`^(?!a)[\w-.]+$`, `(?i)(?<n>a|b*)\k<n>`, `\p{L}{2,3}?\b`, `(?<=^|,)\u00e9++`} {
		f.Add(source, "ab")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := Compile(source)
		if err != nil {
			return
		}
		matched, known := p.Match(text)
		for _, errs := range []side{wide, narrow} {
			a := newAutomaton([]*node{p.outer}, nil, errs, 50_000)
			if got := a.matches(text); known && !a.exhausted() && got != matched && (p.exact || side(matched) == errs) {
				t.Fatalf("Match says %v, the automaton %v", matched, got)
			}
		}
		steps := 20_000
		if _, answer := Find(Query{Match: []*Pattern{p}, MaxLength: -1}, &steps); answer == Empty && matched {
			t.Fatal("Empty, yet the text matches")
		}
	})
}
