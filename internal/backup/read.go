package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"io"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// Verify reads a backup to its end, and holds no value in memory.
func Verify(from io.Reader) (Summary, error) { return Read(from, nil) }

// Read visits a backup's records in key order. A value is never nil, and is
// valid only during the visit. The checksum comes last, so nothing that was
// visited can be trusted until Read has returned no error.
func Read(from io.Reader, visit func(store.Change) error) (Summary, error) {
	r := reader{in: bufio.NewReaderSize(from, bufferSize), sum: sha256.New()}
	err := r.readHeader()
	for more := true; more && err == nil; {
		more, err = r.readRecord(visit)
	}
	if err == nil {
		err = r.readEnd()
	}
	if err != nil {
		return Summary{}, err
	}
	return r.summary, nil
}

// IsForeign reports whether a file starts as no backup does, whole or cut.
func IsForeign(file io.Reader) (bool, error) {
	start, err := io.ReadAll(io.LimitReader(file, int64(len(signature))))
	return !strings.HasPrefix(signature, string(start)), err
}

type reader struct {
	in      *bufio.Reader
	sum     hash.Hash
	summary Summary
	lastKey string
	part    []byte
}

func (r *reader) readHeader() error {
	start, err := r.in.Peek(len(signature))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(start) == 0:
		return fault("the file is empty")
	case !strings.HasPrefix(signature, string(start)):
		return fault("the file is not a Stempel backup (if it is compressed, unpack it first)")
	}
	header, err := r.take(len(signature) + 4)
	if err != nil {
		return err
	}
	switch format := binary.BigEndian.Uint32(header[len(signature):]); {
	case format > store.FormatVersion:
		return fault("the backup has format %d, and this release reads up to format %d: use a newer Stempel", format, store.FormatVersion)
	case format == 0:
		return fault("the backup is damaged: there is no format 0")
	}
	taken, err := r.take(8)
	if err == nil {
		r.summary.Taken = time.UnixMilli(int64(binary.BigEndian.Uint64(taken)))
	}
	return err
}

func (r *reader) readRecord(visit func(store.Change) error) (more bool, err error) {
	length, err := r.length(longestKey)
	if err != nil || length == 0 {
		return false, err
	}
	key, err := r.take(length)
	if err != nil {
		return false, err
	}
	if string(key) <= r.lastKey {
		return false, fault("the backup is damaged: the key before byte %d is out of order", r.summary.Bytes)
	}
	r.lastKey = string(key)
	r.summary.Records++
	if length, err = r.length(longestValue); err != nil {
		return false, err
	}
	if visit == nil {
		return true, r.advance(length, false)
	}
	value, err := r.take(length)
	if err != nil {
		return false, err
	}
	return true, visit(store.Change{Key: r.lastKey, Value: value})
}

func (r *reader) readEnd() error {
	end, err := r.take(16)
	if err != nil {
		return err
	}
	records := int64(binary.BigEndian.Uint64(end))
	r.summary.Revision = int64(binary.BigEndian.Uint64(end[8:]))
	computed := r.sum.Sum(nil)
	stated, err := r.take(sha256.Size)
	switch {
	case err != nil:
		return err
	case !bytes.Equal(stated, computed):
		return fault("the backup is damaged: its checksum does not match")
	case records != r.summary.Records:
		return fault("the backup is damaged: it has %d records, and its end mark says %d", r.summary.Records, records)
	}
	if _, err = r.in.Peek(1); err == nil {
		return fault("the backup is damaged: more follows its end mark at byte %d", r.summary.Bytes)
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *reader) length(limit uint32) (int, error) {
	encoded, err := r.take(4)
	if err != nil {
		return 0, err
	}
	length := binary.BigEndian.Uint32(encoded)
	if length > limit {
		return 0, fault("the backup is damaged: the length before byte %d is %d, past the limit of %d", r.summary.Bytes, length, limit)
	}
	return int(length), nil
}

// take returns the next bytes, which are valid until its next call.
func (r *reader) take(length int) ([]byte, error) {
	r.part = r.part[:0]
	err := r.advance(length, true)
	return r.part, err
}

// advance goes piece by piece, so that memory follows the bytes that have come
// and not the length that was claimed.
func (r *reader) advance(length int, keep bool) error {
	for length > 0 {
		piece, err := r.in.Peek(min(length, bufferSize/4))
		r.summary.Bytes += int64(len(piece))
		if errors.Is(err, io.EOF) {
			return fault("the backup is cut short or damaged: it stops at byte %d, before its end mark", r.summary.Bytes)
		} else if err != nil {
			return err
		}
		r.sum.Write(piece)
		if keep {
			r.part = append(r.part, piece...)
		}
		length -= len(piece)
		_, _ = r.in.Discard(len(piece))
	}
	return nil
}
