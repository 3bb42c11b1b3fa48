package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stempel-registry/stempel/internal/store"
)

// ErrInUse is why Open refuses a file that is taken.
var ErrInUse = errors.New("it is in use by another Stempel process, or another program has locked it")

// applicationID marks a SQLite file as ours: "Stmp".
const applicationID = 0x53746d70

// The header of a SQLite file: https://sqlite.org/fileformat2.html#the_database_header
const (
	headerMagic         = "SQLite format 3\x00"
	headerSize          = 100
	userVersionOffset   = 60
	applicationIDOffset = 68
)

// claim is a store file that this process has taken. The handle stays open until
// SQLite is done, since closing any handle drops a process's POSIX locks.
type claim struct {
	path   string // absolute, and free of symbolic links
	handle *os.File
	info   fs.FileInfo
}

// claims keeps a second Open in this process out, which the file lock does not.
var claims struct {
	sync.Mutex
	held []*claim
}

// claimFile takes the file at path, or a new one, if it is fit to be a store.
func claimFile(path string) (*claim, error) {
	claims.Lock()
	defer claims.Unlock()
	if info, err := os.Stat(path); err == nil {
		if err := checkClaimable(info); err != nil {
			return nil, err
		}
	}
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("its folder does not exist: %w", err)
	}
	if err != nil {
		return nil, err
	}
	c := &claim{handle: handle}
	if err := c.examine(); err != nil {
		_ = handle.Close()
		return nil, err
	}
	claims.held = append(claims.held, c)
	return c, nil
}

func checkClaimable(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%w but a folder", store.ErrNotAStore)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%w but a device, pipe or socket", store.ErrNotAStore)
	case slices.ContainsFunc(claims.held, func(c *claim) bool { return os.SameFile(c.info, info) }):
		return ErrInUse
	}
	return nil
}

func (c *claim) examine() (err error) {
	if c.info, err = c.handle.Stat(); err != nil {
		return err
	}
	if c.path, err = filepath.EvalSymlinks(c.handle.Name()); err != nil {
		return err
	}
	if c.path, err = filepath.Abs(c.path); err != nil {
		return err
	}
	if err := lock(c.handle); err != nil {
		return err
	}
	return c.checkHeader()
}

// checkHeader reads the file's marks without SQLite, which would recover or
// checkpoint a stranger's database just by opening it.
func (c *claim) checkHeader() error {
	var header [headerSize]byte
	n, err := c.handle.ReadAt(header[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if n == 0 {
		return nil
	}
	if header == [headerSize]byte{} {
		// A power cut during creation leaves this, with a journal that undoes it.
		if _, err := os.Stat(c.path + "-journal"); err == nil {
			return nil
		}
	}
	if n < headerSize || !bytes.HasPrefix(header[:], []byte(headerMagic)) {
		return store.ErrNotAStore
	}
	return checkIdentity(
		int64(binary.BigEndian.Uint32(header[applicationIDOffset:])),
		int64(binary.BigEndian.Uint32(header[userVersionOffset:])))
}

func checkIdentity(application, format int64) error {
	if application != applicationID {
		return fmt.Errorf("%w but another program's SQLite database", store.ErrNotAStore)
	}
	return store.CheckFormat(format)
}

func (c *claim) release() error {
	claims.Lock()
	defer claims.Unlock()
	claims.held = slices.DeleteFunc(claims.held, func(held *claim) bool { return held == c })
	return c.handle.Close()
}
