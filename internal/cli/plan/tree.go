package plan

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Tree is a folder to read, and the paths in it that are to be checked.
type Tree struct {
	Root string
	// Narrower, if set, also holds the paths, and will do if Root has unrelated files that are at fault.
	Narrower string
	// Guessed is set if neither a manifest nor the user gave the root.
	Guessed bool

	here string
	// folders and files are absolute, and around has the folders that hold any of them.
	folders, files, around map[string]bool
}

// Trees groups paths by the folder whose schemas they belong to: root if it is
// given, else the nearest with a manifest, else the working folder, or for paths
// outside that the nearest that holds them all.
func Trees(paths []string, root string) ([]Tree, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var trees []Tree
	found := manifests{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		tree := Tree{here: here, folders: map[string]bool{}, files: map[string]bool{}, around: map[string]bool{}}
		full := tree.absolute(path)
		isFolder := info.IsDir()
		if !isFolder && folder.IsManifest(info.Name()) {
			full, isFolder = filepath.Dir(full), true
		} else if !isFolder && schemafile.FormatOf(path) == "" {
			return nil, fmt.Errorf("%s does not end in .avsc, .proto or .json", path)
		}
		if root == "" {
			tree.Root = found.above(full)
		} else if tree.Root = tree.absolute(root); !holds(tree.Root, full) {
			return nil, fmt.Errorf("%s lies outside --root %s", path, root)
		}
		i := slices.IndexFunc(trees, func(other Tree) bool { return other.Root == tree.Root })
		if i < 0 {
			i, trees = len(trees), append(trees, tree)
		}
		if isFolder {
			trees[i].folders[full] = true
		} else {
			trees[i].files[full] = true
		}
		for outer := range outwards(filepath.Dir(full)) {
			trees[i].around[outer] = true
		}
	}
	for i := range trees {
		trees[i].settle()
	}
	return trees, nil
}

func (t *Tree) settle() {
	if t.Guessed = t.Root == ""; t.Guessed {
		all := slices.Collect(maps.Keys(t.folders))
		for file := range t.files {
			all = append(all, filepath.Dir(file))
		}
		t.Root = all[0]
		for t.Root != filepath.Dir(t.Root) && slices.ContainsFunc(all, func(path string) bool { return !holds(t.Root, path) }) {
			t.Root = filepath.Dir(t.Root)
		}
		if holds(t.here, t.Root) && t.Root != t.here {
			if len(t.files) == 0 {
				t.Narrower = t.shown(t.Root)
			}
			t.Root = t.here
		}
	}
	t.Root = t.shown(t.Root)
}

// RefusePart fails for a folder whose manifest lies above it. Read alone, its
// files could get other subjects, and a prune would take the rest for strays.
func RefusePart(dir string) error {
	full, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	root := manifests{}.above(full)
	if root == "" || root == full {
		return nil
	}
	if name, err := filepath.Rel(root, full); err != nil || !folder.Governs(os.DirFS(root), filepath.ToSlash(name)) {
		return err
	}
	return fmt.Errorf("%s is part of %s, which has the manifest: name that folder, or give this one a %s of its own", dir, root, folder.ManifestName)
}

// manifests remembers the answer for each folder, since many paths share theirs.
type manifests map[string]string

// above finds the nearest folder with a manifest, no higher than the top of a git checkout.
func (m manifests) above(path string) string {
	if root, known := m[path]; known {
		return root
	}
	names, _ := os.ReadDir(path)
	switch {
	case slices.ContainsFunc(names, func(entry os.DirEntry) bool { return folder.IsManifest(entry.Name()) }):
		m[path] = path
	case path == filepath.Dir(path) || slices.ContainsFunc(names, func(entry os.DirEntry) bool { return entry.Name() == ".git" }):
		m[path] = ""
	default:
		m[path] = m.above(filepath.Dir(path))
	}
	return m[path]
}

// outwards yields a path, and then each folder around it.
func outwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}

func holds(dir, path string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

func (t Tree) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.here, path)
}

func (t Tree) shown(path string) string {
	if !holds(t.here, path) && !holds(path, t.here) {
		return path
	}
	relative, _ := filepath.Rel(t.here, path)
	return cmp.Or(relative, path)
}

// Options are those for reading the root.
func (t Tree) Options(limits registry.Limits) folder.Options {
	options := folder.Options{Dir: t.Root, Limits: limits}
	for file := range t.files {
		if name, err := filepath.Rel(t.absolute(t.Root), file); err == nil {
			options.Named = append(options.Named, filepath.ToSlash(name))
		}
	}
	return options
}

// Chooses reports whether a file is one of the paths, or lies in one.
func (t Tree) Chooses(path string) bool {
	full := t.absolute(path)
	for outer := range outwards(full) {
		if t.folders[outer] {
			return true
		}
	}
	return t.files[full]
}

// Touches also takes in a folder that holds one of the paths.
func (t Tree) Touches(path string) bool { return t.Chooses(path) || t.around[t.absolute(path)] }
