// Package schemafile loads a schema from a file, with all that it imports. It
// reads files only, never a URL.
package schemafile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

var formatsByExtension = map[string]schema.Format{".avsc": schema.Avro, ".proto": schema.Protobuf, ".json": schema.JSON}

// FormatOf returns the format that a path's extension stands for, or "".
func FormatOf(path string) schema.Format {
	return formatsByExtension[strings.ToLower(filepath.Ext(path))]
}

// Loader loads schemas. It reads each file once, and is not safe for concurrent use.
type Loader struct {
	// Includes are folders that hold imports, beyond those beside a file.
	Includes []string
	Limits   registry.Limits

	// tree, if set, takes the place of the disk.
	tree     *Tree
	here     string
	files    map[string]*textfile.File
	outlines map[*textfile.File]schema.Outline
	indexes  map[indexKey]*index
}

// Loaded is a parsed file.
type Loaded struct {
	*textfile.File
	Source schema.Source
	Schema schema.Schema
	// Imports holds direct and indirect imports, each after those that it needs.
	Imports []Import
}

// Import is a file under the name by which it is imported.
type Import struct {
	Name string
	*textfile.File
	// Direct is set if the main file itself refers to it.
	Direct bool
}

// Fault is an error at a place in a file.
type Fault struct {
	File *textfile.File
	schema.Position
	Cause string
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return fmt.Sprintf("%s: %s", f.File.Path, f.Cause)
	}
	return fmt.Sprintf("%s:%d:%d: %s", f.File.Path, f.Line, f.Column, f.Cause)
}

func faultAt(file *textfile.File, offset int, format string, args ...any) *Fault {
	return &Fault{file, schema.PositionOf(file.Text, offset), fmt.Sprintf(format, args...)}
}

func faultIn(file *textfile.File, err error) *Fault {
	if located, ok := errors.AsType[*schema.ParseError](err); ok {
		return &Fault{file, located.Position, located.Cause}
	}
	return &Fault{File: file, Cause: err.Error()}
}

// Load parses a file. A fault in it or in an import is a [*Fault].
func (l *Loader) Load(path string, format schema.Format, strictness schema.Strictness) (*Loaded, error) {
	file, err := l.read(path)
	if err != nil {
		return nil, err
	}
	c := l.closureOf(file, format)
	if _, err := c.gather(Import{File: file}); err != nil {
		return nil, err
	}
	source := schema.Source{Text: file.Text}
	for _, imported := range c.imports {
		source.Imports = append(source.Imports, schema.Import{Name: imported.Name, Text: imported.Text})
	}
	parsed, err := formats.Parse(format, source, schema.ParseOptions{Strictness: strictness, MaxDepth: l.Limits.Depth})
	if err != nil {
		return nil, c.explain(err)
	}
	return &Loaded{File: file, Source: source, Schema: parsed, Imports: c.imports}, nil
}

func (l *Loader) closureOf(file *textfile.File, format schema.Format) *closure {
	return &closure{Loader: l, format: format, main: file, roots: l.rootsOf(file), byName: map[string]int{}, definers: map[string]Import{}}
}

// read gives the same value for each spelling of a path.
func (l *Loader) read(path string) (*textfile.File, error) {
	key := l.absolute(path)
	if file := l.files[key]; file != nil {
		return file, nil
	}
	file, err := l.open(path)
	if err != nil {
		return nil, err
	}
	if l.files == nil {
		l.files = map[string]*textfile.File{}
	}
	l.files[key] = file
	return file, nil
}

func (l *Loader) open(path string) (*textfile.File, error) {
	if l.tree != nil {
		return l.tree.open(l.tree.paths[l.absolute(path)])
	}
	return textfile.Read(path, l.Limits.SchemaBytes)
}

func (l *Loader) outline(format schema.Format, file Import) (schema.Outline, error) {
	// Only a JSON Schema reads differently under a name.
	plain := format == FormatOf(file.Path) && (format != schema.JSON || file.Name == "")
	if known, ok := l.outlines[file.File]; ok && plain {
		return known, nil
	}
	outline, err := formats.Outline(format, schema.Import{Name: file.Name, Text: file.Text}, schema.ParseOptions{MaxDepth: l.Limits.Depth})
	if err != nil {
		return outline, faultIn(file.File, err)
	}
	if plain {
		if l.outlines == nil {
			l.outlines = map[*textfile.File]schema.Outline{}
		}
		l.outlines[file.File] = outline
	}
	return outline, nil
}

func (l *Loader) absolute(path string) string {
	if l.here == "" {
		l.here, _ = filepath.Abs(".")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.here, path)
	}
	if l.tree != nil {
		path = Spelling(path)
	}
	return filepath.Clean(path)
}
