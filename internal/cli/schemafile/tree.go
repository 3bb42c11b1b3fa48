package schemafile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// Tree finds imports among a given set of files, and never on the disk. It
// searches from a file's own folder outwards.
type Tree struct {
	loader Loader
	root   string
	open   func(path string) (*textfile.File, error)
	// paths holds each path under its absolute form.
	paths           map[string]string
	byFolder, below map[string][]string
	// byEnding holds each file under every tail of its absolute path, such as /v1/order.proto.
	byEnding map[string][]string
}

// NewTree takes clean paths that start with root. For one path, open must
// always give the same value.
func NewTree(root string, paths []string, open func(path string) (*textfile.File, error), limits registry.Limits) *Tree {
	t := &Tree{
		root: filepath.Clean(root), open: open, paths: make(map[string]string, len(paths)),
		byFolder: map[string][]string{}, byEnding: map[string][]string{}, below: map[string][]string{},
	}
	t.loader = Loader{Limits: limits, tree: t}
	for _, file := range paths {
		full, folder := t.loader.absolute(file), filepath.Dir(file)
		t.paths[full] = file
		t.byFolder[folder] = append(t.byFolder[folder], file)
		slashed := filepath.ToSlash(full)
		for at, character := range slashed {
			if character == '/' {
				t.byEnding[slashed[at:]] = append(t.byEnding[slashed[at:]], file)
			}
		}
		for _, outer := range t.enclosing(folder) {
			t.below[outer] = append(t.below[outer], file)
		}
	}
	return t
}

// Spelling is equal for the ways in which one path gets saved: with the extension
// in any letter case, and on a Mac with an accent apart from its letter.
func Spelling(name string) string {
	if extension := filepath.Ext(name); FormatOf(name) != "" {
		name = strings.TrimSuffix(name, extension) + strings.ToLower(extension)
	}
	return norm.NFC.String(name)
}

// Link is a file that another refers to directly.
type Link struct {
	// Name is what the reference must be called.
	Name string
	*textfile.File
	// Offset is in the text that refers.
	Offset int
}

// Links lists what a file of the tree refers to, each name once. It does not look for cycles.
func (t *Tree) Links(file *textfile.File) (links []Link, faults []*Fault) {
	c := t.loader.closureOf(file, FormatOf(file.Path))
	outline, err := c.outline(c.format, Import{File: file})
	if fault, ok := errors.AsType[*Fault](err); ok {
		return nil, []*Fault{fault}
	}
	c.mainName = outline.Root
	named, unmet := map[string]bool{}, false
	for _, need := range outline.Needs {
		if named[need.Name] {
			continue
		}
		switch found, err := c.find(file, need); {
		case err != nil:
			faults = append(faults, faultAt(file, need.Offset, "%v", err))
		case found.File != nil && !named[found.Name]:
			named[found.Name] = true
			links = append(links, Link{found.Name, found.File, need.Offset})
			if c.format == schema.Avro {
				// The imported file's own faults come with its links.
				imported, _ := c.outline(c.format, found)
				for _, name := range imported.Defines {
					c.definers[name] = found
				}
			}
		case found.File != nil, need.Optional:
		case c.format == schema.Protobuf:
			faults = append(faults, c.missingImport(file, need))
		default:
			unmet = true
		}
	}
	if unmet && len(faults) == 0 {
		// Only the parser knows whether it can do without.
		_, err := t.loader.Load(file.Path, c.format, schema.New)
		if fault, ok := errors.AsType[*Fault](err); ok && fault.File == file {
			faults = append(faults, fault)
		}
	}
	return links, faults
}

// enclosing lists a folder and those around it, up to the root.
func (t *Tree) enclosing(folder string) []string {
	folders := []string{folder}
	for folder != t.root && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

func (t *Tree) within(folder string, deep bool) []string {
	if deep {
		return t.below[folder]
	}
	return t.byFolder[folder]
}

// endingIn finds a Protobuf import under another root, such as vendor, which protoc would get with -I.
func (t *Tree) endingIn(need schema.Need) (Import, error) {
	found := t.byEnding[Spelling("/"+need.Path)]
	switch len(found) {
	case 0:
		return Import{}, nil
	case 1:
		file, err := t.loader.read(found[0])
		return Import{Name: need.Name, File: file}, err
	}
	return Import{}, fmt.Errorf("import %.200q could be %s or %s: ignore one in stempel.yaml", need.Name, found[0], found[1])
}
