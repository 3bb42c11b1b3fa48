package folder

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// Uncounted is a .json file that nothing marks as a schema.
type Uncounted struct {
	Path string
	// Subjects are those that it would have, and that no other file has.
	Subjects []string
	// Malformed is set if it is not even JSON.
	Malformed bool
}

func (l *loading) uncounted(entries []*Entry) (files []Uncounted) {
	taken := map[string]bool{}
	for _, entry := range entries {
		taken[entry.Subject] = true
	}
	for _, s := range l.sources {
		if !s.counts {
			files = append(files, Uncounted{s.path, slices.DeleteFunc(s.subjects(), func(subject string) bool { return taken[subject] }), s.malformed})
		}
	}
	return files
}

func isJSON(text string) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Damaged returns [Faults] for the malformed files whose subject exists. The text
// alone cannot tell a ruined schema from, say, a tsconfig.json with comments.
func Damaged(files []Uncounted, existing []string) error {
	var faults Faults
	existing = slices.Sorted(slices.Values(existing))
	exists := func(subject string) bool {
		_, found := slices.BinarySearch(existing, subject)
		return found
	}
	for _, file := range files {
		if !file.Malformed {
			continue
		}
		if i := slices.IndexFunc(file.Subjects, exists); i >= 0 {
			cause := fmt.Sprintf("the file of subject %.200q is empty or is not JSON: mend it, or ignore it in %s", file.Subjects[i], ManifestName)
			faults = append(faults, &schemafile.Fault{File: &textfile.File{Path: file.Path}, Position: schema.Position{Line: 1, Column: 1}, Cause: cause})
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return faults
}
