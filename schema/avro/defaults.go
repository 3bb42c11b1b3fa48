package avro

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

const (
	// maxSteps bounds the work on input that no sharing of results can tame.
	maxSteps = 20_000_000
	// memoSteps is the price of a result that is kept, which bounds memory too.
	memoSteps = 25
	// maxDefaultDepth bounds a default that is built from other defaults.
	// Decoders run out of stack well before it.
	maxDefaultDepth = 20_000
)

// stepsToRead is the price of hashing or scanning texts.
func stepsToRead(texts ...string) (steps int) {
	const bytesPerStep = 64
	for _, text := range texts {
		steps += 1 + len(text)/bytesPerStep
	}
	return steps
}

// checkDefaults holds the defaults of a new schema to their JSON kinds.
func (p *parser) checkDefaults() error {
	var judge defaultJudge
	for _, record := range p.records {
		for i := range record.fields {
			f := &record.fields[i]
			if f.defaultValue == nil || judge.fits(f.typ.node, f.defaultValue) {
				continue
			}
			if judge.steps > maxSteps {
				return p.errorAt(f.defaultValue, "the defaults take more than the limit of %d steps to check", maxSteps)
			}
			return p.errorAt(f.defaultValue, "field %q: default %s is not a valid %s%s",
				clip(f.name), describeValue(f.defaultValue), describe(f.typ.node), defaultHint(f))
		}
	}
	return nil
}

func defaultHint(f *field) string {
	switch value := f.defaultValue; {
	case value.Kind == jsontree.Null:
		return `; to allow null, make the type a union with "null"`
	case value.Kind == jsontree.String && value.Text == "null":
		return "; write null without quotes"
	default:
		return ""
	}
}

// defaultJudge tells whether JSON values fit types.
type defaultJudge struct {
	// decodable also demands that a decoder can build the value. A parser asks
	// only for the right JSON kinds.
	decodable    bool
	steps, depth int
	records      map[recordValue]bool
	fields       map[*field]bool
	// unproven holds the fields of a record that are not yet known to have a
	// default to fall back on, so that a value costs its own size and not the record's.
	unproven map[*node][]*field
	// metUnusable is set once a default has needed one that is unusable, or still being judged.
	metUnusable bool
}

type recordValue struct {
	record *node
	value  *jsontree.Node
}

func (j *defaultJudge) fits(t *node, value *jsontree.Node) bool {
	if j.steps++; j.steps > maxSteps || j.depth > maxDefaultDepth {
		return false
	}
	j.depth++
	defer func() { j.depth-- }()
	switch t.kind {
	case kindUnion:
		for _, branch := range t.inner {
			if j.fits(branch.node, value) {
				return true
			}
		}
		return false
	case kindArray:
		for _, item := range value.Items {
			if !j.fits(t.inner[0].node, item) {
				return false
			}
		}
		return value.Kind == jsontree.Array
	case kindMap:
		for _, member := range value.Members {
			if !j.fits(t.inner[0].node, member.Value) {
				return false
			}
		}
		return value.Kind == jsontree.Object
	case kindRecord:
		return value.Kind == jsontree.Object && j.fitsRecord(t, value)
	default:
		j.steps += stepsToRead(value.Text)
		return hasKindOf(t, value) && (!j.decodable || isDecodable(t, value))
	}
}

func (j *defaultJudge) fitsRecord(record *node, object *jsontree.Node) bool {
	if j.records == nil {
		j.records, j.unproven = map[recordValue]bool{}, map[*node][]*field{}
	}
	key := recordValue{record, object}
	fits, known := j.records[key]
	if !known {
		j.steps += memoSteps
		fits = j.fitsFields(record, object)
		j.records[key] = fits
	}
	return fits
}

func (j *defaultJudge) fitsFields(record *node, object *jsontree.Node) bool {
	given := map[*field]bool{}
	for _, member := range object.Members {
		j.steps += stepsToRead(member.Key)
		if i := record.position(member.Key); i >= 0 {
			if !j.fits(record.fields[i].typ.node, member.Value) {
				return false
			}
			given[&record.fields[i]] = true
		}
	}
	unproven, known := j.unproven[record]
	if !known {
		for i := range record.fields {
			unproven = append(unproven, &record.fields[i])
		}
		j.unproven[record] = unproven
	}
	var remaining []*field
	for _, f := range unproven {
		if j.steps++; given[f] {
			remaining = append(remaining, f)
		} else if !j.hasDefault(f) {
			j.metUnusable = true
			return false
		}
	}
	j.unproven[record] = remaining
	return true
}

// hasDefault reports whether a field can be left out. A parser judges each
// default on its own, so it need not follow this one.
func (j *defaultJudge) hasDefault(f *field) bool {
	if f.defaultValue == nil || !j.decodable {
		return f.defaultValue != nil
	}
	usable, known := j.fields[f]
	if !known {
		if j.fields == nil {
			j.fields = map[*field]bool{}
		}
		j.fields[f] = false // A default that needs itself never ends.
		usable = j.fits(f.typ.node, f.defaultValue)
		j.fields[f] = usable
	}
	return usable
}

func hasKindOf(t *node, value *jsontree.Node) bool {
	switch t.kind {
	case kindNull:
		return value.Kind == jsontree.Null
	case kindBoolean:
		return value.Kind == jsontree.Bool
	case kindInt:
		_, ok := integerOf(value, 32)
		return ok
	case kindLong:
		_, ok := integerOf(value, 64)
		return ok
	case kindFloat, kindDouble:
		return value.Kind == jsontree.Number
	default:
		return value.Kind == jsontree.String
	}
}

var uuidText = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// isDecodable judges a scalar that has the right JSON kind.
func isDecodable(t *node, value *jsontree.Node) bool {
	const millisPerDay = 24 * 60 * 60 * 1000
	switch {
	case t.kind == kindEnum:
		return t.position(value.Text) >= 0
	case t.kind == kindFixed:
		return isLatin1(value.Text) && utf8.RuneCountInString(value.Text) == t.size
	case t.kind == kindBytes:
		return isLatin1(value.Text) && (value.Text != "" || t.logical.name == "")
	case t.logical.name == logicalUUID:
		return uuidText.MatchString(value.Text)
	case t.logical.name == logicalTimeMillis:
		n, _ := integerOf(value, 64)
		return 0 <= n && n < millisPerDay
	case t.logical.name == logicalTimeMicros:
		n, _ := integerOf(value, 64)
		return 0 <= n && n < millisPerDay*1000
	default:
		return true
	}
}

func isLatin1(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxLatin1 })
}
