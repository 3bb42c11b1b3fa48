// Package folder reads a tree of schema files as subjects, and writes subjects
// as such a tree.
package folder

import (
	"strings"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// Options says how to read a folder.
type Options struct {
	// Dir is the folder as the user wrote it. It starts each path that is shown.
	Dir string
	// Named lists files, as in [Entry.Name], that count even without a $schema.
	Named []string
	// Limits may be zero, for the registry's defaults.
	Limits registry.Limits
}

// Folder is what a tree of files asks a registry to hold.
type Folder struct {
	// Entries has each subject once, after those that it refers to.
	Entries []*Entry
	Skipped []Skipped
	// Uncounted has the skipped .json files, which may have been schemas once.
	Uncounted []Uncounted
}

// Entry is the content that a subject's latest version should have. Its text
// is well formed and its imports are found, but it may yet be an invalid schema.
type Entry struct {
	// File has the text, and the path to show. Entries can share one.
	*textfile.File
	// Name is the file's path in the folder, with forward slashes.
	Name string
	// Subject is a qualified name.
	Subject    string
	Format     schema.Format
	References []Reference
	// The rest is zero unless the manifest sets it.
	Metadata *schema.Metadata
	// Properties hold the contract's terms, to be laid over the metadata.
	Properties map[string]string
	RuleSet    *schema.RuleSet
	Level      schema.Level
	Policy     schema.Policy
}

// Reference is a direct reference of an entry.
type Reference struct {
	// Subject is spelled as a registry is to store it: a plain name lies in the
	// context of the entry that refers to it. Version is 0, for the latest once
	// the folder is applied, unless the manifest pins one.
	schema.Reference
	// Entry is nil if the version is pinned or the subject is not in the folder.
	Entry *Entry
}

// Skipped is a file or folder that does not count.
type Skipped struct {
	Path, Reason string
}

// Faults is all that is wrong in a folder, by file and line.
type Faults []*schemafile.Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}

func (o Options) limits() registry.Limits {
	if o.Limits == (registry.Limits{}) {
		return registry.DefaultSettings().Limits
	}
	return o.Limits
}

// ManifestName is the file, at the top of a folder, that holds its settings.
const ManifestName = "stempel.yaml"

func IsManifest(name string) bool {
	return strings.EqualFold(name, ManifestName) || strings.EqualFold(name, "stempel.yml")
}
