package stringset

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// format describes a format by patterns for whole strings. Its members are the
// strings that match outer and satisfy the validator. So outer may refuse what
// the validator lets through against the standard, such as a sign in an IPv4
// address or a backslash in a URI.
type format struct {
	name string
	// inner matches members only, and is empty where outer is exact. sample, if
	// set, matches members that look typical and that other validators accept.
	sample, inner, outer string
	maxLength            int
	supersets            []string
}

func (f *format) within(other *format) bool {
	return f.name == other.name || slices.Contains(f.supersets, other.name)
}

const (
	leapYear  = `(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)`
	date      = `(\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|` + leapYear + `-02-29)`
	minute    = `([01]\d|2[0-3]):[0-5]\d`
	zone      = `(\.\d+)?([zZ]|[+-]` + minute + `)`
	innerTime = `(` + minute + `:[0-5]\d` + zone + `|23:59:60(\.\d+)?[zZ])`
	outerTime = minute + `:([0-5]\d|60)` + zone
	duration  = `P(\d+W|(?=[\dT])(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+S)?)?)`

	sampleDate     = `202\d-0[1-9]-[01][1-9]`
	sampleTime     = minute + `:[0-5]\d(\.\d+)?(Z|\+0\d:00)`
	sampleDateTime = sampleDate + `T` + sampleTime

	octet    = `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	ipv4     = octet + `(\.` + octet + `){3}`
	hex      = `[0-9a-fA-F]`
	label    = `[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?`
	hostname = label + `(\.` + label + `)*\.?`
	// looseHostname counts nothing, which keeps proofs small.
	looseHostname = `[a-zA-Z0-9]+((-+|\.)[a-zA-Z0-9]+)*\.?`
	mailAtom      = "[a-zA-Z0-9!#$%&'*+/=?^_`{|}~-]+"
	mailbox       = mailAtom + `(\.` + mailAtom + `)*`
	pointer       = `(/([^~/]|~[01])*)*`

	natural    = `(0|[1-9]\d*)`
	prerelease = `(` + natural + `|\d*[a-zA-Z-][a-zA-Z0-9-]*)`

	scheme    = `[a-zA-Z][a-zA-Z0-9+.-]*:`
	authority = `//([\w.~-]+(:[\w.~-]*)?@)?[\w.~-]*(:\d*)?`
	sampleURI = `https://example\.com(/[a-z0-9]*)?`
	// Go's URL parser does not look at control characters in a fragment.
	outerURI = `[ -"$-\[\]-~]*(#[\0-\[\]-\x7f]*)?`
	outerIRI = `[^\0-\x1f\x7f\\#]*(#[^\\]*)?`
)

// references returns patterns for well-formed absolute and relative references
// that may also hold the given characters.
func references(extra string) (absolute, relative string) {
	plain := `[\w.~!$&'()*+,;=@` + extra + `-]|%` + hex + hex
	path := `(/(` + plain + `|[:/])*)?`
	tail := `(\?(` + plain + `|[:/?])*)?(#(` + plain + `|[:/?])*)?`
	rooted := authority + path + `|(?!//)` + path
	return scheme + `(` + rooted + `|(` + plain + `|:)+` + path + `)` + tail,
		`(` + rooted + `|(` + plain + `)+` + path + `)` + tail
}

// ipv6 follows the grammar in RFC 3986, section 3.2.2.
func ipv6() string {
	const group = hex + `{1,4}`
	const last = `(` + group + `:` + group + `|` + ipv4 + `)`
	upTo := func(n int) string { return fmt.Sprintf(`((%s:){0,%d}%[1]s)?::`, group, n-1) }
	forms := []string{`(` + group + `:){6}` + last, `::(` + group + `:){5}` + last, upTo(6) + group, upTo(7)}
	for before := 1; before <= 5; before++ {
		forms = append(forms, fmt.Sprintf(`%s(%s:){%d}%s`, upTo(before), group, 5-before, last))
	}
	return strings.Join(forms, "|")
}

func period(dateTime string) string {
	return dateTime + `/(` + dateTime + `|` + duration + `)|` + duration + `/` + dateTime
}

func formatList() []format {
	uri, relativeURI := references("")
	iri, relativeIRI := references(`\xa0-\ud7ff`)
	return []format{
		{name: "date", sample: sampleDate, outer: date},
		{name: "time", sample: sampleTime, inner: innerTime, outer: outerTime},
		{name: "date-time", sample: sampleDateTime, inner: date + `[tT]` + innerTime, outer: date + `[tT]` + outerTime},
		{name: "duration", sample: `P[1-9]\d*D`, outer: duration},
		{name: "period", sample: sampleDateTime + `/P1D`, inner: period(date + `[tT]` + innerTime), outer: period(date + `[tT]` + outerTime)},
		{name: "uuid", outer: hex + `{8}(-` + hex + `{4}){3}-` + hex + `{12}`},
		{name: "ipv4", sample: `192\.0\.2\.[1-9]\d?`, outer: ipv4},
		{name: "ipv6", sample: `2001:db8::[1-9]`, outer: ipv6()},
		{name: "hostname", sample: `example\.com`, inner: `(?=.{1,253}\.?$)` + hostname, outer: looseHostname, maxLength: 254},
		{
			name: "email", sample: `[a-z0-9]{1,64}@example\.com`, maxLength: 254,
			inner: `(?=.{1,254}$)(?=[^@]{1,64}@)` + mailbox + `@` + hostname,
			outer: `(` + mailbox + `|"[^"\\]*")@(` + looseHostname + `|\[[\w:.]+\])`,
		},
		{name: "json-pointer", sample: `(/[a-z0-9]+)+`, outer: pointer},
		{name: "relative-json-pointer", outer: natural + `(#|` + pointer + `)`},
		{name: "semver", outer: natural + `(\.` + natural + `){2}(-` + prerelease + `(\.` + prerelease + `)*)?(\+[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)*)?`},
		{name: "uri", sample: sampleURI, inner: uri, outer: scheme + outerURI, supersets: []string{"iri", "uri-reference", "iri-reference"}},
		{name: "iri", sample: sampleURI + `(/é)?`, inner: iri, outer: scheme + outerIRI, supersets: []string{"iri-reference"}},
		{name: "uri-reference", sample: `/[a-z0-9]+`, inner: uri + `|` + relativeURI, outer: outerURI, supersets: []string{"iri-reference"}},
		{name: "iri-reference", sample: `/[a-z0-9é]+`, inner: iri + `|` + relativeIRI, outer: outerIRI},
		{
			name: "uri-template", sample: `/[a-z0-9]+(/\{id\})?`, outer: `[^\0-\x1f\x7f#]*(#[^]*)?`,
			inner: `(?!.*%)(` + uri + `|` + relativeURI + `)|(https?://[\w.-]+)?(/([\w.~-]|\{\w+\})+)+`,
		},
		{name: "regex", sample: `[a-z0-9]+`, inner: `\^?([\w .,:/@-][*+?]?)*\$?`, outer: `(?![*+?)]|[^\\#]*\($)[^]*`},
	}
}

var formats = sync.OnceValue(func() map[string]func() *Pattern {
	byName := map[string]func() *Pattern{}
	for _, f := range formatList() {
		byName[f.name] = sync.OnceValue(f.pattern)
	}
	return byName
})

// Format returns the strings of an asserted format, or nil for an unknown one.
func Format(name string) *Pattern {
	if build, ok := formats()[name]; ok {
		return build()
	}
	return nil
}

func (f *format) pattern() *Pattern {
	whole := func(source string) *Pattern { return builtin(`^(?:` + source + `)$`) }
	outer := whole(f.outer)
	p := &Pattern{source: f.name, format: f, inner: outer.outer, outer: outer.outer, exact: f.inner == ""}
	if !p.exact {
		p.inner = whole(f.inner).outer
	}
	p.sample = p.inner
	if f.sample != "" {
		p.sample = whole(f.sample).outer
	}
	p.matcher = sync.OnceValue(func() matcher {
		validator := validatorOf(f.name)
		return func(s string) (bool, bool) {
			if validator.Validate(s) != nil {
				return false, true
			}
			return outer.Match(s)
		}
	})
	return p
}

// validatorOf compiles a schema, since the library exports no format by name.
func validatorOf(name string) *jsonschema.Format {
	const url = "urn:stempel:format"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.UseRegexpEngine(RegexpEngine)
	if err := compiler.AddResource(url, map[string]any{"format": name}); err != nil {
		panic(err)
	}
	return compiler.MustCompile(url).Format
}
