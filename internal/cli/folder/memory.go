package folder

import (
	"io/fs"
	"path"
	"testing/fstest"
)

// Files are files in memory, by their paths with forward slashes.
type Files = fstest.MapFS

// listed has each folder's entries ready. [Files] alone would go through all files for each folder.
type listed struct {
	Files
	folders map[string]Files
}

// Listed returns the files as they are now, for [Load].
func Listed(files Files) fs.FS {
	l := listed{files, map[string]Files{}}
	for name, file := range files {
		for ; name != "."; name, file = path.Dir(name), (&fstest.MapFile{Mode: fs.ModeDir}) {
			parent := path.Dir(name)
			if l.folders[parent] == nil {
				l.folders[parent] = Files{}
			}
			l.folders[parent][path.Base(name)] = file
		}
	}
	return l
}

func (l listed) ReadDir(name string) ([]fs.DirEntry, error) { return l.folders[name].ReadDir(".") }
