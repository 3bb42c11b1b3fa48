package migrate

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// Difference is one record on which source and target disagree.
type Difference struct {
	client.RecordKey
	How string
}

func (d Difference) String() string { return Describe(d.RecordKey) + ": " + d.How }

const (
	onlyInSource = "only in the source"
	onlyInTarget = "only in the target"
)

// differences lists the source's records first, then what only the target has.
func differences(source, target holdings) (found []Difference) {
	for i := range source.records {
		given := &source.records[i]
		if how := contrast(given, target.get(given.RecordKey)); how != "" {
			found = append(found, Difference{given.RecordKey, how})
		}
	}
	for _, held := range target.records {
		// The target makes these for itself, whether or not a source has them.
		implied := held.Kind == client.CounterKind || held.Kind == client.ContextKind || held.Kind == client.SubjectKind
		if !implied && source.get(held.RecordKey) == nil {
			found = append(found, Difference{held.RecordKey, onlyInTarget})
		}
	}
	return found
}

// contrast says how the target's record differs, or "". What a source leaves out is the target's to fill in.
func contrast(given, held *client.Record) string {
	switch {
	case held == nil && (given.RecordKey == client.RecordKey{Kind: client.ContextKind}) && given.Details == nil:
		return ""
	case held == nil:
		return onlyInSource
	}
	switch given.Kind {
	case client.VersionKind:
		return cmp.Or(contrastIdentity(given.Schema, held.Schema), contrastState(given.Schema, held.Schema))
	case client.KEKKind, client.DEKKind:
		return contrastKeys(given.EncryptionKey, held.EncryptionKey)
	case client.CounterKind:
		if held.LastID >= given.LastID {
			return ""
		}
		return contrastValues("", given.LastID, held.LastID)
	case client.ConfigKind:
		return contrastValues("", tidyConfig(*given.Config), tidyConfig(*held.Config))
	case client.ModeKind:
		return contrastValues("", given.Mode, held.Mode)
	case client.ContextKind, client.SubjectKind:
		if given.Details == nil {
			return ""
		}
		return contrastValues("", undated(given.Details), undated(held.Details))
	}
	return contrastValues("", given, held)
}

// contrastIdentity covers what no import can change in a version. The target's has digests for texts.
func contrastIdentity(given, held *client.VersionRecord) string {
	switch {
	case given.ID != nil && (held.ID == nil || *given.ID != *held.ID):
		return contrastValues("the id is ", given.ID, held.ID)
	case cmp.Or(given.Format, schema.Avro) != cmp.Or(held.Format, schema.Avro):
		return contrastValues("the format is ", given.Format, held.Format)
	case digestOf(given.Text) != held.Text && digestOf(given.AsSubmitted()) != held.AsSubmitted():
		return "the text differs"
	case !slices.Equal(given.References, held.References):
		return contrastValues("the references are ", given.References, held.References)
	case given.GUID != uuid.Nil && given.GUID != held.GUID:
		return contrastValues("the GUID is ", given.GUID, held.GUID)
	case given.UUID != uuid.Nil && given.UUID != held.UUID:
		return contrastValues("the UUID is ", given.UUID, held.UUID)
	case !alike(tidyMetadata(given.Metadata), tidyMetadata(held.Metadata)):
		return "the metadata differs"
	case !alike(tidyRules(given.RuleSet), tidyRules(held.RuleSet)):
		return "the rules differ"
	}
	return ""
}

func contrastState(given, held *client.VersionRecord) string {
	if given.Deleted == held.Deleted && !slices.Equal(given.Labels, held.Labels) {
		return "the labels differ"
	}
	return contrastDeleted(given.Deleted, held.Deleted)
}

func contrastDeleted(given, held bool) string {
	switch {
	case given && !held:
		return "soft-deleted only in the source"
	case !given && held:
		return "soft-deleted only in the target"
	}
	return ""
}

func contrastValues[Value any](lead string, given, held Value) string {
	if alike(given, held) {
		return ""
	}
	return fmt.Sprintf("%s%s in the source, %s in the target", lead, encoded(given), encoded(held))
}

// alike takes an empty list for none, as the wire does.
func alike[Value any](a, b Value) bool {
	return reflect.DeepEqual(a, b) || bytes.Equal(encoded(a), encoded(b))
}

func encoded[Value any](value Value) []byte {
	// Records are plain data, and invalid UTF-8 is all that could fail.
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return text
}

func undated(details *client.Details) (plain client.Details) {
	if details != nil {
		plain = *details
	}
	plain.Created, plain.Updated = 0, 0
	return plain
}

func tidyConfig(config client.ConfigRecord) client.ConfigRecord {
	config.DefaultMetadata, config.OverrideMetadata = tidyMetadata(config.DefaultMetadata), tidyMetadata(config.OverrideMetadata)
	config.DefaultRuleSet, config.OverrideRuleSet = tidyRules(config.DefaultRuleSet), tidyRules(config.OverrideRuleSet)
	return config
}

func asSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func tidyMetadata(metadata *schema.Metadata) *schema.Metadata {
	if metadata == nil {
		return nil
	}
	tidy := &schema.Metadata{Tags: map[string][]string{}, Properties: metadata.Properties, Sensitive: asSet(metadata.Sensitive)}
	for path, tags := range metadata.Tags {
		tidy.Tags[path] = asSet(tags)
	}
	return tidy
}

func tidyRules(rules *schema.RuleSet) *schema.RuleSet {
	if rules == nil {
		return nil
	}
	tidy := *rules
	for _, list := range []*[]schema.DataRule{&tidy.MigrationRules, &tidy.DomainRules, &tidy.EncodingRules} {
		*list = slices.Clone(*list)
		for i, rule := range *list {
			(*list)[i] = registry.TidyRule(rule)
		}
	}
	return &tidy
}
