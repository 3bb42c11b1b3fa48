package backup

import (
	"io"
	"os"
)

// Spool is a backup in a temporary file. It stands between the store and the
// network, so that a slow peer keeps no transaction open.
type Spool struct {
	file *os.File
	size int64
	// named is set on a system that cannot remove a file while it is open.
	named bool
}

// NewSpool creates the file. Where it can, it takes the name away at once, so
// that even a killed process leaves nothing behind.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "stempel-backup-*")
	if err != nil {
		return nil, err
	}
	return &Spool{file: file, named: os.Remove(file.Name()) != nil}, nil
}

func (s *Spool) Write(part []byte) (int, error) {
	n, err := s.file.Write(part)
	s.size += int64(n)
	return n, err
}

// Content reads what has been written, from the start.
func (s *Spool) Content() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.size) }

// Discard gives the disk space back.
func (s *Spool) Discard() {
	_ = s.file.Close()
	if s.named {
		_ = os.Remove(s.file.Name())
	}
}
