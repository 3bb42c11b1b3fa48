package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/transform"

	"github.com/stempel-registry/stempel/internal/linediff"
)

// Rewrite replaces the file's text in one step. Its encoding, line ends and
// mode stay, and a symbolic link stays a link.
func (f *File) Rewrite(text string) error {
	if !f.Regular {
		return fmt.Errorf("%s is not a regular file", f.Path)
	}
	content, _, err := transform.String(f.encoder(), f.withLineEnds(text))
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	info, err := f.checkWritable(target)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".stempel-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	keepOwner(draft, info)
	if err := errors.Join(err, draft.Chmod(info.Mode()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// checkWritable refuses what a rename would pass over: a read-only file, and
// an edit made since it was read.
func (f *File) checkWritable(target string) (fs.FileInfo, error) {
	opened, err := os.OpenFile(target, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	now, err := io.ReadAll(opened)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(now, f.raw) {
		return nil, fmt.Errorf("%s has changed since it was read", f.Path)
	}
	return opened.Stat()
}

// withLineEnds gives changed lines the file's usual ending; the rest keep theirs.
func (f *File) withLineEnds(text string) string {
	saved := f.decoded()
	newline := newlineOf(saved)
	if newline == "\r" || saved == f.Text {
		return strings.ReplaceAll(text, "\n", newline)
	}
	var result strings.Builder
	reached := 0
	// savedUpTo returns the saved form of f.Text from where it last stopped.
	savedUpTo := func(offset int) string {
		length := 0
		for ; reached < offset; reached, length = reached+1, length+1 {
			if strings.HasPrefix(saved[length:], "\r\n") {
				length++
			}
		}
		part := saved[:length]
		saved = saved[length:]
		return part
	}
	for _, edit := range linediff.Edits(f.Text, text) {
		result.WriteString(savedUpTo(edit.Start))
		result.WriteString(strings.ReplaceAll(edit.New, "\n", newline))
		savedUpTo(edit.End)
	}
	return result.String() + saved
}
