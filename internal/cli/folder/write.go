package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/textfile"
)

// Write puts files into a folder, and returns the paths of those that it changed.
// It writes nothing if a file has other content, unless it may overwrite, and
// never through a link that leads out of the folder.
func Write(dir string, files Files, overwrite bool) (written []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var wanted, differing []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch info, err := root.Lstat(name); {
		case errors.Is(err, fs.ErrNotExist):
			wanted = append(wanted, name)
		case err != nil:
			return nil, fmt.Errorf("nothing was written to %s: %w", dir, err)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("nothing was written: %s is a folder or a link", filepath.Join(dir, name))
		case !holds(filepath.Join(dir, name), files[name].Data):
			wanted, differing = append(wanted, name), append(differing, filepath.Join(dir, name))
		}
	}
	if len(differing) > 0 && !overwrite {
		return nil, fmt.Errorf("nothing was written, since these files have other content; --force overwrites them:\n\t%s", strings.Join(differing, "\n\t"))
	}
	for _, name := range wanted {
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return written, err
		}
		if err := root.WriteFile(name, files[name].Data, 0o666); err != nil {
			return written, err
		}
		written = append(written, filepath.Join(dir, name))
	}
	return written, nil
}

// holds disregards encoding and line ends, which git may have changed.
func holds(path string, content []byte) bool {
	wanted, _ := textfile.From(bytes.NewReader(content), path, len(content))
	found, err := textfile.Read(path, len(content))
	return err == nil && found.Text == wanted.Text
}
