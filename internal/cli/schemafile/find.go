package schemafile

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// rootsOf lists the folders that hold a main file's imports. Those that hold
// the file itself go first, so that two trees under -I each keep their own.
func (l *Loader) rootsOf(main *textfile.File) []string {
	var own, others []string
	if main.Regular {
		own = append(own, filepath.Dir(main.Path))
	}
	for _, folder := range l.Includes {
		if inside, err := filepath.Rel(l.absolute(folder), l.absolute(main.Path)); err == nil && filepath.IsLocal(inside) {
			own = append(own, filepath.Clean(folder))
		} else {
			others = append(others, filepath.Clean(folder))
		}
	}
	slices.SortStableFunc(own, func(a, b string) int { return len(l.absolute(b)) - len(l.absolute(a)) })
	return slices.Compact(append(own, others...))
}

// foldersFor lists where a file's imports are sought, in order.
func (c *closure) foldersFor(importer *textfile.File) []string {
	beside := filepath.Dir(importer.Path)
	switch {
	case c.tree != nil:
		return c.tree.enclosing(beside)
	case importer == c.main:
		return c.roots
	case c.format != schema.Protobuf:
		return append([]string{beside}, slices.DeleteFunc(slices.Clone(c.roots), func(root string) bool { return root == beside })...)
	case slices.Contains(c.roots, beside):
		return c.roots
	}
	// To protoc, a path means the same whichever file imports it.
	return append(slices.Clone(c.roots), beside)
}

// find returns the file that meets a need, if there is one.
func (c *closure) find(importer *textfile.File, need schema.Need) (Import, error) {
	folders := c.foldersFor(importer)
	if need.Path != "" {
		for _, folder := range folders {
			for _, candidate := range c.pathsFrom(folder, need.Path) {
				if c.isRegular(candidate) {
					file, err := c.read(candidate)
					return Import{Name: need.Name, File: file}, err
				}
			}
		}
		if c.tree != nil && c.format == schema.Protobuf {
			return c.tree.endingIn(need)
		}
	}
	for _, name := range need.Definitions {
		if known, ok := c.definers[name]; ok {
			return known, nil
		}
		for index := range c.indexesOf(folders) {
			switch found, err := c.choose(name, index.definers[name]); {
			case err != nil:
				return Import{}, err
			case found != nil && c.format == schema.Avro:
				return Import{Name: cmp.Or(found.root, name), File: found.File}, nil
			case found != nil:
				return Import{Name: need.Name, File: found.File}, nil
			}
		}
	}
	return Import{}, nil
}

// pathsFrom lists what a relative path can mean. A Protobuf file in
// proto/shop/v1 calls its neighbour shop/v1/money.proto.
func (c *closure) pathsFrom(folder, relative string) []string {
	paths := []string{filepath.Join(folder, filepath.FromSlash(relative))}
	top, _, nested := strings.Cut(relative, "/")
	if c.format != schema.Protobuf || !nested {
		return paths
	}
	for at := c.absolute(folder); at != filepath.Dir(at); at = filepath.Dir(at) {
		if folder = filepath.Join(folder, ".."); filepath.Base(at) == top {
			paths = append(paths, filepath.Join(folder, filepath.FromSlash(relative)))
		}
	}
	return paths
}

func (l *Loader) isRegular(path string) bool {
	if l.tree != nil {
		return l.tree.paths[l.absolute(path)] != ""
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// choose picks among the files of one folder that define a name: its own file
// before one that nests it, and never another version of the main schema.
func (c *closure) choose(name string, all []*definer) (*definer, error) {
	var own, nesting []*definer
	for _, d := range all {
		switch {
		case d.root != "" && d.root == c.mainName && d.File != c.main:
		case d.root == name:
			own = append(own, d)
		default:
			nesting = append(nesting, d)
		}
	}
	if len(own) == 0 {
		own = nesting
	}
	if len(own) == 0 {
		return nil, nil
	}
	for _, other := range own[1:] {
		if other.Text != own[0].Text {
			if c.tree != nil {
				return nil, fmt.Errorf("%.200q is defined in both %s and %s: ignore one, or set the references, in stempel.yaml", name, own[0].Path, other.Path)
			}
			return nil, fmt.Errorf("%.200q is defined in both %s and %s: keep each version in a folder of its own", name, own[0].Path, other.Path)
		}
	}
	return own[0], nil
}

type indexKey struct {
	folder string
	format schema.Format
	// deep takes in the folders below.
	deep bool
}

// index tells which files of a folder define a name.
type index struct {
	definers map[string][]*definer
	// unreadable is the first fault met. It matters only if a name is missing.
	unreadable error
}

type definer struct {
	*textfile.File
	root string
}

// indexesOf yields the indexes in which a name is sought, nearest first.
func (c *closure) indexesOf(folders []string) iter.Seq[*index] {
	return func(yield func(*index) bool) {
		for _, folder := range folders {
			if !yield(c.indexOf(indexKey{folder, c.format, false})) || c.tree != nil && !yield(c.indexOf(indexKey{folder, c.format, true})) {
				return
			}
		}
	}
}

func (l *Loader) list(key indexKey) (paths []string, err error) {
	if l.tree != nil {
		return l.tree.within(key.folder, key.deep), nil
	}
	entries, err := os.ReadDir(key.folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(key.folder, entry.Name()))
	}
	return paths, err
}

func (l *Loader) indexOf(key indexKey) *index {
	if known := l.indexes[key]; known != nil {
		return known
	}
	paths, err := l.list(key)
	built := &index{definers: map[string][]*definer{}, unreadable: err}
	for _, path := range paths {
		if FormatOf(path) != key.format || !l.isRegular(path) {
			continue
		}
		var outline schema.Outline
		file, err := l.read(path)
		if err == nil {
			outline, err = l.outline(key.format, Import{File: file})
		}
		built.unreadable = cmp.Or(built.unreadable, err)
		for _, name := range outline.Defines {
			built.definers[name] = append(built.definers[name], &definer{file, outline.Root})
		}
	}
	if l.indexes == nil {
		l.indexes = map[indexKey]*index{}
	}
	l.indexes[key] = built
	return built
}
