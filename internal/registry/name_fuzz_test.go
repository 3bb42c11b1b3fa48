package registry

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzNames reads subjects' names, prefixes of them, and grants over them.
func FuzzNames(f *testing.F) {
	f.Add("writer:orders-*", "orders-value")
	f.Add("owner::.te*m:a*b*a", ":.team:aba")
	f.Add("reader::*:", ":.::.a:b")
	f.Add(":*:or", ":.a:orders")
	f.Add(":.a:or", ":.a:orders")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		name := ParseName(text)
		if again := ParseName(name.String()); again != name || !name.spellable() {
			t.Errorf("%#v comes back as %#v", name, again)
		}
		if p := parsePrefix(pattern); p.covers(name) && !strings.HasPrefix(name.String(), p.keys()) {
			t.Errorf("%#v covers %#v, which lies outside its keys", p, name)
		}
		grant, err := ParseGrant(pattern)
		if err != nil {
			return
		}
		if again, err := ParseGrant(grant.String()); again != grant {
			t.Errorf("%#v comes back as %#v: %v", grant, again, err)
		}
		matches := func(g glob, text string) bool {
			return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(string(g)), `\*`, ".*") + "$").MatchString(text)
		}
		if want := matches(grant.context, name.Context) && matches(grant.subject, name.Subject); utf8.ValidString(text) && !name.isContext() && grant.covers(name) != want {
			t.Errorf("%v covers %#v: %t", grant, name, !want)
		}
	})
}
