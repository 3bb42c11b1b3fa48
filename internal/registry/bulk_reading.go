package registry

import (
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
	if dangling != nil {
		return unread(dangling), nil
	}
	read, known := b.readings[key]
	if known {
		return read, nil
	}
	// The cache lets an import take over from its dry run.
	if read.prints, known = b.work.parser.prints.Get(key); !known {
		switch a, err := b.work.print(b.Snapshot, submission{Content: content, subject: Name{Context: context}, strictness: schema.Stored, digest: key}); {
		case IsKind(err, InvalidSchema), IsKind(err, SchemaTooLarge):
			read = unread(err)
		case err != nil:
			return read, err
		default:
			read.prints = a.prints
			if b.dryRun {
				b.work.rememberMatch()
			}
		}
	}
	b.readings[key] = read
	return read, nil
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
