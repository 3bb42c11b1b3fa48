// Package textfile reads text files as people save them, and rewrites them in
// the same manner.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a file's content at the time that it was read.
type File struct {
	Path string
	// Text is UTF-8 with no byte order mark, and its lines end in \n.
	Text string
	// Regular is false for a pipe or a device.
	Regular bool
	raw     []byte
}

// Read reads a file as UTF-8, or as what its byte order mark says.
func Read(path string, mostBytes int) (*File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	file, err := From(opened, path, mostBytes)
	if err != nil {
		return nil, err
	}
	file.Regular = info.Mode().IsRegular()
	return file, nil
}

// MostRaw is where reading stops: in UTF-16 with CRLF, one byte of text takes up to four.
func MostRaw(mostBytes int) int64 { return 4 * (min(int64(mostBytes), 1<<40) + 1) }

// From is [Read] for a regular file that is open. One past the limit is returned
// with the error, as far as it was read.
func From(opened io.Reader, path string, mostBytes int) (*File, error) {
	mostRaw := MostRaw(mostBytes)
	raw, err := io.ReadAll(io.LimitReader(opened, mostRaw))
	if err != nil {
		return nil, err
	}
	file := &File{Path: path, Regular: true, raw: raw}
	decoded := file.decoded()
	file.Text = strings.ReplaceAll(decoded, "\r\n", "\n")
	if newlineOf(decoded) == "\r" {
		file.Text = strings.ReplaceAll(decoded, "\r", "\n")
	}
	if len(file.Text) > mostBytes || int64(len(raw)) == mostRaw {
		return file, fmt.Errorf("%s is larger than the limit of %s", path, humanize.IBytes(uint64(mostBytes)))
	}
	return file, nil
}

func (f *File) decoded() string {
	// The decoders replace what is malformed, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), f.raw)
	return string(text)
}

func (f *File) encoder() transform.Transformer {
	switch {
	case bytes.HasPrefix(f.raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	case bytes.HasPrefix(f.raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder()
	case bytes.HasPrefix(f.raw, []byte("\ufeff")):
		return unicode.UTF8BOM.NewEncoder()
	}
	return transform.Nop
}

// newlineOf returns what most lines of a text end in.
func newlineOf(text string) string {
	switch lines := strings.Count(text, "\n"); {
	case lines == 0 && strings.Contains(text, "\r"):
		return "\r"
	case 2*strings.Count(text, "\r\n") > lines:
		return "\r\n"
	}
	return "\n"
}
