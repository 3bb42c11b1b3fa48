package registry

import (
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// reading is what came of parsing an imported text. One with a fault is known by its bytes.
type reading struct {
	prints fingerprints
	fault  error
}

// submissionOf digests a text as [workbench.submit] would, unless a reference dangles.
func (b *bulk) submissionOf(context string, content Content, text string) (digest, error) {
	if err := b.requirePinned(context, content.References); err != nil {
		return digester(nil).text("dangling").text(text).sum(), err
	}
	return b.closureOf(context, content.Format, digestOf(text), content.References), nil
}

func (b *bulk) read(context string, content Content) (reading, error) {
	unread := func(fault error) reading {
		text := digestOf(content.Text)
		return reading{prints: fingerprints{text, text}, fault: fault}
	}
	key, dangling := b.submissionOf(context, content, content.Text)
	if dangling == nil {
		dangling = b.requireWholeClosure(context, content.References)
	}
	if dangling != nil || b.skims {
		return unread(dangling), nil
	}
	read, known := b.readings[key]
	if known {
		return read, nil
	}
	if read.prints, known = b.work.parser.prints.Get(key); !known {
		switch a, err := b.work.print(b.Snapshot, submission{Content: content, subject: Name{Context: context}, strictness: schema.Stored, digest: key}); {
		case IsKind(err, InvalidSchema), IsKind(err, SchemaTooLarge):
			read = unread(err)
		case err != nil:
			return read, err
		default:
			read.prints = a.prints
		}
	}
	b.readings[key] = read
	return read, nil
}

// readAhead parses, side by side, the new texts that rest on no other record.
func (b *bulk) readAhead(records []Record) error {
	const share = 50
	if b.skims || b.work.recallOnly || len(b.readings) > 0 {
		return nil
	}
	crew, parts := newCrew(), []map[digest]reading{}
	for part := range slices.Chunk(records, share) {
		hand := bulk{Snapshot: b.Snapshot, work: &workbench{ctx: b.work.ctx, parser: b.work.parser}, readings: map[digest]reading{}}
		parts = append(parts, hand.readings)
		crew.start(func() error {
			for _, record := range part {
				name, given := ParseName(record.Subject), record.Schema
				if given == nil || len(given.References) > 0 || hand.subject(name).version(record.Version) != nil ||
					given.ID != nil && hand.schemas.withID(name.Context, *given.ID) != nil {
					continue
				}
				if content := importedContent(given); knownFormat(content.Format) && content.Format != Custom {
					if _, err := hand.read(name.Context, content); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	err := crew.Wait()
	for _, part := range parts {
		maps.Copy(b.readings, part)
	}
	return err
}

// requireWholeClosure finds what dangles further down, which only a loose schema can hide.
func (b *bulk) requireWholeClosure(context string, references []schema.Reference) error {
	for _, reference := range references {
		if v, err := b.target(context, reference); err == nil && v.Schema.loose() {
			_, err := b.importsOf(context, references, b.settings.Limits)
			return err
		}
	}
	return nil
}

// readReferrers lets lookups find the loose schemas that were waiting for v. Only
// their fingerprints change, so their ids keep their meaning.
func (b *bulk) readReferrers(v *Version, done map[string]bool) error {
	for _, referrer := range slices.Collect(b.referrers.under(v.key())) {
		key := referrer.Schema.key()
		if done[key] || !referrer.Schema.loose() {
			continue
		}
		stored := referrer.Schema
		read, err := b.read(stored.Context, stored.Content())
		if err != nil {
			return err
		} else if read.fault != nil {
			continue
		}
		done[key] = true
		holders := slices.Collect(b.holders.of(stored))
		if stored.prints != read.prints {
			stored = stored.withPrints(read.prints)
			b.apply(setSchema{key, stored})
			for _, holder := range holders {
				changed := *holder
				changed.Schema = stored
				b.apply(putVersion(&changed))
			}
		}
		for _, holder := range holders {
			b.Unparsed = slices.DeleteFunc(b.Unparsed, func(c client.Clash) bool { return c.Version == holder.Number && ParseName(c.Subject) == holder.Subject })
			if err := b.readReferrers(holder, done); err != nil {
				return err
			}
		}
	}
	return nil
}
