package registry

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// errStale sends a write back to its caller, because deciding it now would
// take slow work that the caller did not do.
var errStale = errors.New("the prepared results are stale")

// workbench does one request's slow or impure work, and remembers the results.
type workbench struct {
	ctx    context.Context
	parser *parser
	// recallOnly is set while the writer decides.
	recallOnly bool
	// memo is set where a request parses many schemas.
	memo *schema.ImportMemo

	digested TextDigest
	analysis *analysis
	retagged *retagged
	judged   *judgement
	ruled    *ruling
	exposed  *exposure
	// missed is the last search by definition that found nothing.
	missed   search
	unstored *unstored
	stamp    *stamp
	added    addition
}

func (r *Registry) newWorkbench(ctx context.Context) *workbench {
	return &workbench{ctx: ctx, parser: r.parser}
}

// takeDigest keeps the one that an earlier decision has made.
func (w *workbench) takeDigest(given *TextDigest) {
	if w.digested.text == "" {
		w.digested = *given
	}
}

// stamp is the time of a request, and the UUID for a version that it makes.
type stamp struct {
	millis int64
	uuid   uuid.UUID
}

func (w *workbench) stamped() stamp {
	if w.stamp == nil {
		w.stamp = &stamp{time.Now().UnixMilli(), uuid.New()}
	}
	return *w.stamp
}

// signed names the caller as the author.
func (w *workbench) signed(origin Origin) Origin {
	if caller, ok := CallerOf(w.ctx); ok {
		origin.Author = caller.Name
	}
	return origin
}

// submission is content as a request gave it, with its references pinned.
type submission struct {
	Content
	subject    Name
	normalize  bool
	strictness schema.Strictness
	// digest covers all that the canonical text depends on.
	digest digest
}

func isBlank(text string) bool { return strings.TrimLeftFunc(text, unicode.IsSpace) == "" }

// submit checks content against the limits and pins its references.
func (w *workbench) submit(s *Snapshot, subject Name, content Content, normalize bool, strictness schema.Strictness) (submission, error) {
	if limit := s.settings.Limits.SchemaBytes; len(content.Text) > limit {
		return submission{}, refuse(SchemaTooLarge, "The schema has %d bytes, past the limit of %d (max-schema-size).", len(content.Text), limit)
	}
	if isBlank(content.Text) {
		return submission{}, refuse(InvalidSchema, "Empty schema")
	}
	var err error
	if len(content.References) == 0 {
		content.References = nil
	} else if content.References, err = s.For(w.ctx).pinReferences(subject.Context, content.References, normalize); err != nil {
		return submission{}, err
	}
	if content.Text != w.digested.text {
		w.digested = DigestText(content.Format, content.Text)
	}
	key := w.digested.alone
	if content.Format != w.digested.format || content.References != nil {
		key = s.closureOf(subject.Context, content.Format, w.digested.sum, content.References)
	}
	if normalize {
		key = make(digester, 0, 32).digest(key).text("normalized").sum()
	}
	return submission{Content: content, subject: subject, normalize: normalize, strictness: strictness, digest: key}, nil
}

// analysis is what parsing a submission showed.
type analysis struct {
	submission digest
	strictness schema.Strictness

	parsed parsedSchema
	// canonical is normalized if the submission asked for that.
	canonical string
	prints    fingerprints
	// invalid is why the text, though it can be understood, may not be added.
	invalid error
}

// analyse parses a submission. A text that fails its strictness may still match
// a stored schema, so that failure is kept in the result.
func (w *workbench) analyse(s *Snapshot, sub submission) (*analysis, error) {
	if a := w.analysis; a != nil && a.submission == sub.digest && a.strictness == sub.strictness {
		return a, nil
	}
	if w.recallOnly {
		return nil, errStale
	}
	imports, err := s.importsOf(sub.subject.Context, sub.References, s.settings.Limits)
	if err != nil {
		return nil, err
	}
	a := &analysis{submission: sub.digest, strictness: sub.strictness}
	source := schema.Source{Text: sub.Text, Imports: imports}
	options := schema.ParseOptions{Strictness: sub.strictness, MaxDepth: s.settings.Limits.Depth, Memo: w.memo}
	if a.parsed, a.invalid = w.parser.parse(w.ctx, sub.Format, source, options); a.invalid != nil {
		if options.Strictness == schema.Stored {
			return nil, a.invalid
		}
		options.Strictness = schema.Stored
		if a.parsed, err = w.parser.parse(w.ctx, sub.Format, source, options); err != nil {
			return nil, a.invalid
		}
	}
	if a.parsed.textBytes >= largeText {
		w.ctx = laden(w.ctx)
	}
	w.analysis = a
	return a, nil
}

// print fills in the texts and digests, which a compatibility test has no use for.
func (w *workbench) print(s *Snapshot, sub submission) (*analysis, error) {
	a, err := w.analyse(s, sub)
	if err != nil || a.canonical != "" {
		return a, err
	}
	if w.recallOnly {
		return nil, errStale
	}
	leave, err := w.parser.gate.enter(w.ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	printed := a.parsed.Schema
	if sub.normalize {
		// The identity must be that of the text that is stored.
		if printed, err = printed.Revise(printed.Normalized()); err != nil {
			return nil, refuse(InvalidSchema, "Invalid schema once normalized: %v", err)
		}
		a.canonical = printed.Text()
	} else {
		a.canonical = printed.Canonical()
	}
	a.prints.canonical = digestOf(a.canonical)
	if a.prints.identity = a.prints.canonical; printed.Identity() != a.canonical {
		a.prints.identity = digestOf(printed.Identity())
	}
	return a, nil
}

// fingerprints parses the submission only if it has not been seen before.
func (w *workbench) fingerprints(s *Snapshot, held *subject, sub submission) (fingerprints, error) {
	for v := range held.bearing(sub.digest) {
		if v.submission == sub.digest {
			return v.Schema.prints, nil
		}
	}
	// A text that the registry served finds its version, however it would print now.
	for v := range held.bearing(w.digested.sum) {
		if v.Schema.closure == sub.digest {
			return v.Schema.prints, nil
		}
	}
	if w.analysis == nil {
		if prints, ok := w.parser.prints.Get(sub.digest); ok {
			return prints, nil
		}
	}
	a, err := w.print(s, sub)
	if err != nil {
		return fingerprints{}, err
	}
	return a.prints, nil
}

// rememberMatch spares the next request like this one its parsing. Only texts
// that match are kept: a new one will be found through its version.
func (w *workbench) rememberMatch() {
	if a := w.analysis; a != nil && a.canonical != "" {
		w.parser.prints.Set(a.submission, a.prints)
	}
}

// validate parses a submission that is to be added, and holds it to its strictness.
func (w *workbench) validate(s *Snapshot, sub submission) (*analysis, error) {
	if sub.strictness != schema.Stored {
		if err := s.requireLiveTargets(sub.subject.Context, sub.References); err != nil {
			return nil, err
		}
	}
	a, err := w.analyse(s, sub)
	if err != nil {
		return nil, err
	}
	return a, a.invalid
}

// unstored is what a new schema is made of, whichever id it gets.
type unstored struct {
	text     string
	sameness digest
	packed   packedText
	guid     uuid.UUID
}

// prepared packs and hashes a new schema's text once, though the write is decided twice.
func (w *workbench) prepared(content Content, canonical digest) *unstored {
	if sameness := samenessOf(content, canonical); w.unstored == nil || w.unstored.sameness != sameness || w.unstored.text != content.Text {
		w.unstored = &unstored{content.Text, sameness, pack(readOnly(content.Text)), content.guid()}
	}
	return w.unstored
}
