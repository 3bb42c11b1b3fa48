package folder

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	mostPartBytes = 120
	mostPathBytes = 180
)

var (
	// unsafeText is what some disk, or a pattern in the manifest, reads in its own way.
	unsafeText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN_.@+ -]|^[. -]|[. ]$`) })
	// reservedName is a device on Windows, or a name that Load treats apart.
	reservedName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)\pN) *(\.|$)|^(` + packagesFolder + `|stempel\.ya?ml)$`)
	})
)

// namer gives out paths that are safe on Linux, macOS and Windows, and differ
// even on a disk that disregards case.
type namer struct {
	// claims counts how often each folded path was asked for.
	claims map[string]int
	// folders maps each folder that was asked for to the name that it got.
	folders map[string]string
}

func newNamer() *namer { return &namer{map[string]int{}, map[string]string{}} }

func (n *namer) pathFor(name registry.Name, format schema.Format) string {
	extension := map[schema.Format]string{schema.Avro: ".avsc", schema.Protobuf: ".proto", schema.JSON: ".json"}[format]
	parts := []string{name.Subject}
	// Such a subject is an import path, which then works as it is.
	if format != schema.Avro && schemafile.FormatOf(name.Subject) == format {
		extension = path.Ext(name.Subject)
		if parts[0] = strings.TrimSuffix(name.Subject, extension); len(name.Subject) <= mostPathBytes && !strings.Contains(name.Subject, "//") {
			parts = strings.Split(parts[0], "/")
		}
	}
	if name.Context != registry.DefaultContext {
		parts = append([]string{"contexts", name.Context[1:]}, parts...)
	}
	folder := ""
	for _, part := range parts[:len(parts)-1] {
		folder = n.claim(folder, safe(part), "")
	}
	return n.claim(folder, safe(parts[len(parts)-1]), extension)
}

// claim takes a file's name, or a folder's if there is no extension.
func (n *namer) claim(folder, stem, extension string) string {
	wanted := path.Join(folder, stem+extension)
	if known := n.folders[wanted]; known != "" && extension == "" {
		return known
	}
	name, key := wanted, folded(wanted)
	for n.claims[folded(name)] > 0 {
		n.claims[key]++
		name = path.Join(folder, fmt.Sprintf("%s+%d%s", stem, n.claims[key], extension))
	}
	if n.claims[folded(name)] = 1; extension == "" {
		n.folders[wanted] = name
	}
	return name
}

func folded(name string) string { return norm.NFC.String(cases.Fold().String(strings.ToUpper(name))) }

func safe(part string) string {
	part = norm.NFC.String(part)
	part = strings.ToValidUTF8(part[:min(len(part), mostPartBytes)], "")
	part = unsafeText().ReplaceAllString(part, "_")
	if part == "" || reservedName().MatchString(part) {
		return "_" + part
	}
	return part
}
