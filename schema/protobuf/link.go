package protobuf

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/parsed"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// mainPath is the file name that Confluent's clients expect of a schema.
const mainPath = "default"

// unit is one file. Once linked it is only read, so built-in ones are shared.
type unit struct {
	path, text   string
	isDescriptor bool
	file         *syntax.File
	// imports holds the files behind the import statements, where they exist.
	imports, publicImports []*unit
	// uses holds the other files whose types it names.
	uses       map[*unit]bool
	descriptor protoreflect.FileDescriptor
	// usedNameBytes is what describing it added to [size.nameBytes].
	usedNameBytes int
}

// linker holds the files of one schema and the names that they declare.
type linker struct {
	maxDepth int
	texts    map[string]string
	// units is nil for a path while it loads, which cuts a cycle of imports.
	units       map[string]*unit
	linked      []*unit
	root        *symbol
	hasBuiltins bool
	size
	// known is the main file's descriptor, if an earlier run has built it.
	known protoreflect.FileDescriptor
	memo  *schema.ImportMemo
	// isEntangled is set once a name is declared by two files, or sought outside a
	// file's imports. Until then, what a file means depends on those alone.
	isEntangled bool
}

func newLinker(maxDepth int) *linker {
	return &linker{maxDepth: maxDepth, units: map[string]*unit{}, root: &symbol{}}
}

// link parses and links a source's imports and then its text.
func link(source schema.Source, options schema.ParseOptions, known protoreflect.FileDescriptor) (*linker, *unit, *schema.ParseError) {
	l := newLinker(options.Depth())
	l.memo, l.texts = options.Memo, make(map[string]string, len(source.Imports))
	for _, imported := range source.Imports {
		l.texts[imported.Name] = imported.Text
	}
	for _, imported := range source.Imports {
		if _, err := l.load(imported.Name); err != nil {
			return nil, nil, err
		}
	}
	path := mainPath
	for l.units[path] != nil {
		path += "_"
	}
	l.known = known
	main, err := l.add(path, source.Text, options.Strictness)
	if err != nil {
		return nil, nil, err
	}
	dropUnusedWeakImports(main)
	return l, main, nil
}

// load returns the file of an import path, or nil if there is none.
func (l *linker) load(path string) (*unit, *schema.ParseError) {
	if loaded, seen := l.units[path]; seen || path == "" {
		return loaded, nil
	}
	text, isGiven := l.texts[path]
	if !isGiven {
		return l.loadBuiltin(path), nil
	}
	l.units[path] = nil
	loaded, err := l.addImport(path, text)
	if err != nil && err.Import == "" {
		err.Import = path
	}
	l.units[path] = loaded
	return loaded, err
}

// addImport takes a file from the memo, if it is sure to mean the same here.
func (l *linker) addImport(path, text string) (*unit, *schema.ParseError) {
	key := parsed.Key{Format: string(schema.Protobuf), Name: path, Text: text, MaxDepth: l.maxDepth}
	if u, ok := parsed.Get[*unit](l.memo, key); ok {
		fresh := &unit{file: u.file}
		if err := l.loadImports(fresh); err != nil {
			return nil, err
		}
		if slices.Equal(fresh.imports, u.imports) {
			l.nameBytes, l.linked = l.nameBytes+u.usedNameBytes, append(l.linked, u)
			return u, l.declare(u)
		}
	}
	u, err := l.add(path, text, schema.Stored)
	if err == nil && !u.isDescriptor && !l.isEntangled {
		parsed.Put(l.memo, key, u)
	}
	return u, err
}

func (l *linker) add(path, text string, strictness schema.Strictness) (*unit, *schema.ParseError) {
	switch file, err := decodeDescriptor(text); {
	case err != nil:
		return nil, err
	case file != nil:
		return l.addDescriptor(path, file, strictness)
	default:
		return l.addText(path, text, strictness)
	}
}

func (l *linker) addText(path, text string, strictness schema.Strictness) (*unit, *schema.ParseError) {
	file, err := syntax.Parse(text, l.maxDepth)
	if err != nil {
		return nil, err
	}
	u := &unit{path: path, text: text, file: file}
	if err := l.loadImports(u); err != nil {
		return nil, err
	}
	if err := l.declare(u); err != nil {
		return nil, err
	}
	if err := l.describe(u, strictness); err != nil {
		return nil, err
	}
	l.linked = append(l.linked, u)
	return u, nil
}

func (l *linker) loadImports(u *unit) *schema.ParseError {
	for _, statement := range u.file.Imports {
		imported, err := l.load(statement.Path)
		if err != nil {
			return err
		}
		if imported != nil {
			u.imports = append(u.imports, imported)
		}
		if imported != nil && statement.Modifier == syntax.Public {
			u.publicImports = append(u.publicImports, imported)
		}
	}
	return nil
}

// describe gives a unit its descriptor.
func (l *linker) describe(u *unit, strictness schema.Strictness) *schema.ParseError {
	b := l.newBuilder(u)
	b.isLenient = strictness == schema.Stored
	before := l.nameBytes
	described := b.file()
	if u.usedNameBytes = l.nameBytes - before; b.err != nil {
		return b.err
	}
	if u.descriptor, u.uses = l.known, b.uses; l.known != nil {
		return nil
	}
	descriptor, err := protodesc.NewFile(described, b.outside)
	if err != nil {
		repair(described, b.outside)
		descriptor, err = protodesc.NewFile(described, b.outside)
	}
	if err != nil {
		// The library varies the space after its prefix.
		return &schema.ParseError{Cause: strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:"))}
	}
	u.descriptor = descriptor
	return nil
}

// dropUnusedWeakImports follows Confluent, which prints no weak import, as far
// as the file keeps its meaning.
func dropUnusedWeakImports(u *unit) {
	var needed map[string]bool
	u.file.Imports = slices.DeleteFunc(u.file.Imports, func(statement syntax.Import) bool {
		if statement.Modifier != syntax.Weak {
			return false
		}
		if needed == nil {
			needed = map[string]bool{}
			for _, imported := range u.imports {
				needed[imported.path] = u.uses[imported] || len(imported.publicImports)+len(imported.file.Extends) > 0
			}
		}
		return !needed[statement.Path]
	})
	if needed != nil {
		kept := map[string]bool{}
		for _, statement := range u.file.Imports {
			kept[statement.Path] = true
		}
		u.imports = slices.DeleteFunc(u.imports, func(imported *unit) bool { return !kept[imported.path] })
	}
}
