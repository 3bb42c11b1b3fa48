package folder

import (
	"io/fs"
	"slices"
	"testing"
)

func TestListedFilesAreWalkedLikeOthers(t *testing.T) {
	walk := func(files fs.FS) (seen []string) {
		must(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			seen = append(seen, name+" "+entry.Type().String())
			return err
		}))
		return seen
	}
	for _, files := range []Files{{}, tree{"a.avsc": "", "a/b/c.proto": "", "a/b.json": "", "a/b/d/e.json": "", "z/a.avsc": ""}.fs()} {
		if got, want := walk(Listed(files)), walk(files); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
