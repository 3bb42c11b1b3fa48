package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EachLine reads a stream as Read does a file, and hands over each line that is
// not blank, trimmed. The line is valid until use returns.
func EachLine(stream io.Reader, mostBytes int, use func(number int, line []byte) error) error {
	lines := bufio.NewScanner(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 0, min(64<<10, mostBytes)), mostBytes+len("\r\n"))
	lines.Split(new(lineSplitter).split)
	number := 1
	for ; lines.Scan(); number++ {
		// After a failed read, the scanner would pass half a line for a whole one.
		if lines.Err() != nil {
			break
		}
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := use(number, line); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %s", number, humanize.IBytes(uint64(mostBytes)))
	}
	return lines.Err()
}

// lineSplitter ends a line at LF, CRLF or CR. It remembers how far it has
// looked, so that a long line that comes in pieces is searched once.
type lineSplitter struct{ searched int }

func (s *lineSplitter) split(data []byte, atEnd bool) (advance int, line []byte, err error) {
	for i := s.searched; i < len(data); i++ {
		if data[i] != '\n' && data[i] != '\r' {
			continue
		}
		if data[i] == '\r' && i+1 == len(data) && !atEnd {
			break
		}
		s.searched = 0
		if bytes.HasPrefix(data[i:], []byte("\r\n")) {
			return i + 2, data[:i], nil
		}
		return i + 1, data[:i], nil
	}
	if atEnd && len(data) > 0 {
		s.searched = 0
		return len(data), data, nil
	}
	s.searched = max(len(data)-1, 0)
	return 0, nil, nil
}
