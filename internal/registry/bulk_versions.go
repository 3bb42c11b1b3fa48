package registry

import (
	"cmp"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
)

func (b *bulk) takeVersion(name Name, record Record) error {
	if record.Version < 1 || record.Version > math.MaxInt32 {
		return refuse(InvalidSchema, "Invalid version %d: it must be from 1 to %d.", record.Version, math.MaxInt32)
	}
	held := b.seen(name, WithCustom)
	taken, given := held.version(record.Version), record.Schema
	switch {
	case record.Removed:
		b.removeVersion(taken)
		return nil
	case given == nil:
		return lacks("schema")
	}
	content := importedContent(given)
	switch custom := content.Format == Custom; {
	case !knownFormat(content.Format):
		return refuse(WrongFormat, "The format %.40q is unknown.", content.Format)
	case held != nil && custom != (held.versions[0].Schema.Format == Custom):
		return refuse(WrongFormat, "Subject '%s' cannot hold both %s schemas and others.", name, Custom)
	case custom && (given.ID != nil || given.Deleted || len(given.Labels)+len(given.FormerUUIDs) > 0 || content.attachments() != nil):
		return refuse(WrongFormat, "A %s version has only a text, a UUID, a time and an origin.", Custom)
	case given.ID != nil && (*given.ID < 0 || *given.ID > math.MaxInt32):
		return refuse(InvalidSchema, "Invalid id %d: it must be from 0 to %d.", *given.ID, math.MaxInt32)
	}
	if err := b.requireOwnUUID(given.UUID, taken); err != nil {
		return err
	}
	if taken != nil {
		return b.updateVersion(taken, given, content)
	}
	if err := b.requireContextTakes(name.Context, content.Format); err != nil {
		return err
	}
	return b.addImported(name, record.Version, given, content)
}

// importedContent is tidied where that can be done, since lookups are; rules that we
// would refuse stay as they are.
func importedContent(r *client.VersionRecord) Content {
	content := Content{Format: r.Format, Text: r.Text, Metadata: r.Metadata, Rules: r.RuleSet}
	if len(r.References) > 0 {
		content.References = r.References
	}
	content, err := content.tidyAsImported()
	if err != nil {
		content.Rules = r.RuleSet
	}
	return content
}

func (b *bulk) removeVersion(v *Version) {
	switch {
	case v == nil:
	case v.Schema.Format == Custom:
		b.apply(setCustom{subject: v.Subject, number: v.Number})
	default:
		b.apply(b.purge([]*Version{v})...)
		b.removals = append(b.removals, b.at)
	}
}

// requireLinksTo refuses to leave a schema without a version that it was read with.
func (b *bulk) requireLinksTo(name Name, number int) error {
	for referrer := range b.referrers.under(numberedKey(name.String(), number)) {
		if !b.linked(referrer.Schema) && !referrer.Schema.loose() {
			return refuse(Referenced, "Version %d of subject '%s' is used by version %d of subject '%s', which stays.", number, name, referrer.Number, referrer.Subject)
		}
	}
	return nil
}

func (b *bulk) updateVersion(v *Version, given *client.VersionRecord, content Content) error {
	same, err := b.holds(v.Schema, content)
	if err != nil {
		return err
	}
	if !same || given.ID != nil && *given.ID != v.Schema.ID {
		return refuse(NotPermitted, "Version %d of subject '%s' holds another schema or id here (id %d), and cannot be overwritten.", v.Number, v.Subject, v.Schema.ID)
	}
	if err := requireGUID(v.Schema, given); err != nil {
		return err
	}
	if v.Deleted != given.Deleted {
		changed := *v
		changed.Deleted, changed.Updated = given.Deleted, cmp.Or(given.Updated, b.work.stamped().millis)
		b.apply(putVersion(&changed))
	}
	b.label(v, given.Labels)
	return nil
}

func (b *bulk) label(v *Version, labels []Label) {
	if !slices.Equal(b.Labels(v), labels) {
		b.apply(setLabels{v.UUID, labels})
	}
}

// requireGUID guards the other name under which messages carry a schema.
func requireGUID(stored *Schema, given *client.VersionRecord) error {
	if given.GUID != uuid.Nil && given.GUID != stored.GUID {
		return refuse(NotPermitted, "Id %d in context %s has the GUID %s here, not %s.", stored.ID, stored.Context, stored.GUID, given.GUID)
	}
	return nil
}

func (b *bulk) addImported(name Name, number int, given *client.VersionRecord, content Content) error {
	v, now := &Version{Subject: b.keptName(name), Number: number}, b.work.stamped().millis
	if content.Format == Custom {
		v = customVersion(name, number, content.Text)
	}
	if v.UUID = given.UUID; v.UUID == uuid.Nil {
		v.UUID = uuid.New()
	}
	v.Created = cmp.Or(given.Created, given.Updated, now)
	v.Updated, v.Deleted = cmp.Or(given.Updated, v.Created), given.Deleted
	v.Origin = Origin{Author: cmp.Or(given.Author, b.work.signed(Origin{}).Author), API: cmp.Or(given.API, ConfluentAPI)}
	if content.Format == Custom {
		v.Updated = v.Created
		b.apply(append(b.enterContext(name.Context, now), setCustom(putVersion(v)))...)
		return nil
	}
	superseded, err := b.formerHolders(v, given)
	if err != nil {
		return err
	}
	if v.Schema, err = b.importSchema(name, given, content); err != nil {
		return err
	}
	if len(given.FormerUUIDs) > 0 {
		v.former = &given.FormerUUIDs
	}
	submitted := cmp.Or(given.Submitted, given.Text)
	v.submission, _ = b.submissionOf(name.Context, content, submitted)
	v.hasSource = submitted != v.Schema.Text()
	b.apply(append(b.enterContext(name.Context, now), putVersion(v))...)
	if v.hasSource {
		b.apply(setSource{sourceKey(v.Created, v.UUID), submitted})
	}
	for _, old := range superseded {
		b.removeVersion(old)
	}
	b.label(v, given.Labels)
	return b.readReferrers(v, map[string]bool{})
}

// formerHolders returns the versions that v replaced at the source, and that are still here.
func (b *bulk) formerHolders(v *Version, given *client.VersionRecord) (superseded []*Version, err error) {
	for _, id := range given.FormerUUIDs {
		switch old := b.withUUID(id); {
		case id == v.UUID, b.Failed(id) != nil,
			old != nil && (old.Subject != v.Subject || given.ID == nil || old.Schema.ID != *given.ID):
			return nil, refuse(NotPermitted, "The UUID %s belongs to another version.", id)
		case old != nil && !slices.Contains(superseded, old):
			superseded = append(superseded, old)
		}
	}
	return superseded, nil
}

// importSchema finds or stores content under the record's id. Without one it gets
// the id that the content has in its context, or else the next.
func (b *bulk) importSchema(name Name, given *client.VersionRecord, content Content) (*Schema, error) {
	context := name.Context
	if given.ID != nil {
		if stored := b.schemas.withID(context, *given.ID); stored != nil {
			if same, err := b.holds(stored, content); err != nil || !same {
				return nil, cmp.Or(err, refuse(NotPermitted, "Id %d in context %s stands for another schema here.", stored.ID, context))
			}
			return stored, requireGUID(stored, given)
		}
	}
	read, err := b.read(context, content)
	if err != nil {
		return nil, err
	}
	stored := NewSchema(context, 0, content)
	stored.GUID, stored.sequence = given.GUID, b.counters.sequence+1
	stored.prints, stored.sameness = read.prints, samenessOf(content, read.prints.canonical)
	if given.ID != nil {
		stored.ID = *given.ID
	} else if known := b.schemas.withSameness(context, stored.sameness); known != nil {
		return known, nil
	} else if stored.ID, err = b.nextID(); err != nil {
		return nil, err
	}
	loose := read.fault != nil && len(content.References) > 0
	if stored.closure = stored.looseClosure(); !loose {
		stored.closure = b.closureOf(context, content.Format, read.prints.canonical, content.References)
	}
	// What dangles in a dry run may come in a batch that was not written.
	if !b.dryRun || !loose {
		if err := b.requireSameMeaning(stored); err != nil {
			return nil, err
		}
	}
	if stored.GUID == uuid.Nil {
		stored.GUID = content.guid()
	}
	if read.fault != nil && !b.dryRun {
		b.Unparsed = append(b.Unparsed, clashAt(b.at, read.fault))
	}
	b.counters.lastID, b.counters.sequence = max(b.counters.lastID, stored.ID), stored.sequence
	b.apply(setSchema{stored.key(), stored})
	return stored, nil
}

// holds reports whether a schema is the content, in any spelling.
func (b *bulk) holds(stored *Schema, content Content) (bool, error) {
	switch {
	case stored.Format != content.Format || !slices.Equal(stored.withoutText().attachments(), content.attachments()):
		return false, nil
	case stored.Text() == content.Text || stored.Format == Custom:
		return stored.Text() == content.Text, nil
	}
	read, err := b.read(stored.Context, content)
	return read.prints.canonical == stored.prints.canonical, err
}
