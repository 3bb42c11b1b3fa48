package registry

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

const (
	textCacheBytes = 8 << 20
	// sourceTimeout is how long a reader waits for a text that has a stand-in.
	sourceTimeout = 2 * time.Second
)

// textKey is a submission's digest or, for an inlined text, a schema's closure.
type textKey struct {
	digest
	inlined bool
}

func newTexts() *cache.Cache[textKey, string] {
	return cache.ByWeight(textCacheBytes, func(_ textKey, text string) int { return len(text) + 128 })
}

// Text is a version's schema for a client that knows no references.
type Text struct {
	Text string
	// StandIn is set if the store could not be read, and this is the canonical
	// text instead of the submitted one. An answer that holds it must not be cached.
	StandIn bool
}

// SelfContained returns a version's text as it was submitted or, if it has
// references, with those written in place. Where that cannot be done, as in
// Protobuf, it fails as NotSelfContained.
func (r *Registry) SelfContained(ctx context.Context, s *Snapshot, v *Version) (Text, error) {
	stored := v.Schema
	if len(stored.References) > 0 {
		if err := s.For(ctx).requireVisibleReferences(stored); err != nil {
			return Text{}, err
		}
		text, err := r.parser.inlined(ctx, s, stored)
		if IsKind(err, NotSelfContained) {
			err = refuse(NotSelfContained, "Version %d of subject '%s' refers to other schemas, which this API cannot express: %v. Read it through the Confluent API.", v.Number, v.Subject, err)
		}
		return Text{Text: text}, err
	}
	return r.submittedAs(ctx, v, textKey{digest: v.submission}, func(text string) (string, bool) { return text, isPlain(stored.Format, text) }), nil
}

// Submitted returns a version's text as its author wrote it, with its comments.
// For a Protobuf descriptor in base64 it gives the canonical text.
func (r *Registry) Submitted(ctx context.Context, v *Version) Text {
	key := textKey{digest: make(digester, 0, 128).text(sourceKey(v.Created, v.UUID)).digest(v.submission).sum()}
	return r.submittedAs(ctx, v, key, func(text string) (string, bool) {
		text = strings.TrimPrefix(text, "\ufeff")
		return text, v.Schema.Format != schema.Protobuf || isPlain(schema.Protobuf, text)
	})
}

// submittedAs caches what show makes of a submitted text. If that is unfit it gives the stored
// text, which it must not cache: versions with one submission may hold other imported spellings.
func (r *Registry) submittedAs(ctx context.Context, v *Version, key textKey, show func(string) (shown string, fit bool)) Text {
	if !v.hasSource {
		return Text{Text: v.Schema.Text()}
	}
	text, ok := r.parser.texts.Get(key)
	if !ok {
		if text, ok = r.readSource(ctx, sourceKey(v.Created, v.UUID)); !ok {
			return Text{Text: v.Schema.Text(), StandIn: true}
		}
		if text, ok = show(text); !ok {
			text = ""
		}
		r.parser.texts.Set(key, text)
	}
	if text == "" {
		text = v.Schema.Text()
	}
	return Text{Text: text}
}

// isPlain reports whether any parser would take a submitted text. Ours also takes
// JSON with comments, a byte order mark, and a Protobuf descriptor in base64.
func isPlain(format schema.Format, text string) bool {
	if format == schema.Protobuf {
		return strings.ContainsAny(text, ";{") && !strings.HasPrefix(text, "\ufeff")
	}
	return jsontext.Value(text).IsValid()
}

func (r *Registry) readSource(ctx context.Context, key string) (text string, found bool) {
	if r.StoreIsAway() {
		return "", false
	}
	reading, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	_, err := r.store.Read(reading, store.Only(key), func(entry store.Entry) error {
		return unpack(entry.Value, func(plain []byte) { text, found = string(plain), true })
	})
	if err != nil && ctx.Err() == nil {
		r.log.Error("reading a submitted text failed", "error", err)
	}
	return text, found && err == nil
}

// bundler is a parsed schema that can take in all that it refers to.
type bundler interface{ Bundle() (string, error) }

func (p *parser) inlined(ctx context.Context, s *Snapshot, stored *Schema) (string, error) {
	if stored.Format == schema.Protobuf {
		return "", refuse(NotSelfContained, "Protobuf imports cannot be written in place")
	}
	key := textKey{stored.closure, true}
	if text, ok := p.texts.Get(key); ok {
		return text, nil
	}
	parsed, err := p.asStored(ctx, s, stored)
	if err != nil {
		return "", err
	}
	var text string
	if whole, ok := parsed.(bundler); ok {
		text, err = whole.Bundle()
	} else {
		text, err = parsed.Render(schema.Resolved)
	}
	if err != nil {
		return "", refuse(NotSelfContained, "%v", err)
	}
	p.texts.Set(key, text)
	return text, nil
}
