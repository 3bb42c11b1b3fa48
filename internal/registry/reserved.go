package registry

import (
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/schema"
)

// reservedProperty lists, with commas, the names that no top-level field may bear.
const reservedProperty = "confluent:reserved"

func reservedNames(metadata *schema.Metadata) []string {
	list, _ := metadata.Property(reservedProperty)
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return sortedSet(names)
}

func reservedNameFaults(candidate schema.Schema, metadata *schema.Metadata, previous *Version) []schema.Finding {
	var faults []schema.Finding
	reserved := setOf(reservedNames(metadata))
	if previous != nil {
		for _, name := range reservedNames(previous.Schema.Metadata) {
			if !reserved[name] {
				faults = append(faults, schema.Finding{
					Rule: schema.ReservedNameDropped, Severity: schema.Error, Version: previous.Number,
					Message: fmt.Sprintf("The new schema has reserved field %s removed from its metadata which is present in the old schema's metadata.", name),
					Advice:  fmt.Sprintf("Keep %s in the property %s.", name, reservedProperty),
				})
			}
		}
	}
	for _, name := range candidate.FieldNames() {
		if reserved[name] {
			faults = append(faults, schema.Finding{
				Rule: schema.ReservedNameUsed, Severity: schema.Error,
				Message: fmt.Sprintf("The new schema has a field that conflicts with the reserved field %s.", name),
				Advice:  "Give the field another name.",
			})
		}
	}
	return faults
}
