package folder

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// loading is one run of Load.
type loading struct {
	Options
	files    fs.FS
	manifest *manifest
	// sources holds every file with a schema's extension, by name.
	sources []*source
	byPath  map[string]*source
	skipped []Skipped
	faults  Faults
}

// source is a file that may be a schema.
type source struct {
	name, path string
	format     schema.Format
	// file is nil until it is needed.
	file   *textfile.File
	counts bool
	// malformed is known only of a file that does not count on its own.
	malformed bool
	// rule is all that the manifest says of it.
	rule       fileRule
	links      []schemafile.Link
	importedAs []string
	entries    []*Entry
}

// Load reads a folder. If files are at fault, the error is [Faults].
func Load(files fs.FS, options Options) (*Folder, error) {
	l := newLoading(files, options)
	if err := l.readManifest(); err != nil {
		return nil, err
	}
	if err := l.discover(); err != nil {
		return nil, err
	}
	l.link()
	entries := l.order(l.entries())
	if len(l.faults) > 0 {
		return nil, l.sortedFaults()
	}
	for _, s := range l.sources {
		if !s.counts && s.malformed {
			l.skipped = append(l.skipped, Skipped{s.path, "it does not read as JSON"})
		} else if !s.counts {
			l.skipped = append(l.skipped, Skipped{s.path, "it has no JSON Schema $schema, and neither a $ref nor " + ManifestName + " names it"})
		}
	}
	slices.SortFunc(l.skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return &Folder{Entries: entries, Skipped: l.skipped, Uncounted: l.uncounted(entries)}, nil
}

func newLoading(files fs.FS, options Options) *loading {
	options.Limits, options.Dir = options.limits(), filepath.Clean(options.Dir)
	return &loading{Options: options, files: files, manifest: &manifest{}, byPath: map[string]*source{}}
}

// link finds what each file refers to, which then counts too.
func (l *loading) link() {
	paths := make([]string, len(l.sources))
	var waiting []*source
	for i, s := range l.sources {
		if paths[i] = s.path; s.counts {
			waiting = append(waiting, s)
		}
	}
	tree := schemafile.NewTree(l.Dir, paths, func(path string) (*textfile.File, error) { return l.content(l.byPath[path]) }, l.Limits)
	for i := 0; i < len(waiting); i++ {
		s := waiting[i]
		file, err := l.content(s)
		switch {
		case err != nil:
			l.unreadable(s.path, err)
			continue
		case strings.TrimSpace(file.Text) == "":
			// A registry takes no text to mean its latest version.
			l.faultAt(file, 0, "the file is empty")
			continue
		case s.rule.References != nil:
			continue
		}
		var faults Faults
		s.links, faults = tree.Links(file)
		l.faults = append(l.faults, faults...)
		for _, link := range s.links {
			target := l.byPath[link.Path]
			if s.format == schema.Protobuf && !slices.Contains(target.importedAs, link.Name) {
				target.importedAs = append(target.importedAs, link.Name)
			}
			if !target.counts {
				target.counts, waiting = true, append(waiting, target)
			}
		}
	}
}

func (l *loading) content(s *source) (*textfile.File, error) {
	if s.file == nil {
		file, err := l.read(s.name, l.Limits.SchemaBytes)
		if err != nil {
			return nil, err
		}
		s.file = file
	}
	return s.file, nil
}

func (l *loading) read(name string, mostBytes int) (*textfile.File, error) {
	opened, err := l.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return textfile.From(opened, l.pathOf(name), mostBytes)
}

func (l *loading) pathOf(name string) string { return filepath.Join(l.Dir, filepath.FromSlash(name)) }

func (l *loading) faultAt(file *textfile.File, offset int, format string, args ...any) {
	l.faults = append(l.faults, &schemafile.Fault{File: file, Position: schema.PositionOf(file.Text, offset), Cause: fmt.Sprintf(format, args...)})
}

func (l *loading) unreadable(path string, err error) {
	l.faultAt(&textfile.File{Path: path}, schema.NoOffset, "%v", err)
}

// sortedFaults drops repeats, which come of a file with several subjects.
func (l *loading) sortedFaults() Faults {
	compare := func(a, b *schemafile.Fault) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Cause, b.Cause))
	}
	slices.SortFunc(l.faults, compare)
	return slices.CompactFunc(l.faults, func(a, b *schemafile.Fault) bool { return compare(a, b) == 0 })
}
