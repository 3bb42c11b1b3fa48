package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

// Writer writes a backup. Without [Writer.Finish] it counts as cut short.
type Writer struct {
	// out keeps its first error, and returns it from every later call.
	out     *bufio.Writer
	sum     hash.Hash
	summary Summary
	frame   []byte
}

// NewWriter starts a backup.
func NewWriter(to io.Writer, taken time.Time) *Writer {
	w := &Writer{sum: sha256.New(), summary: Summary{Taken: time.UnixMilli(taken.UnixMilli())}}
	w.out = bufio.NewWriterSize(io.MultiWriter(to, w.sum), bufferSize)
	header := binary.BigEndian.AppendUint32([]byte(signature), store.FormatVersion)
	_ = w.write(binary.BigEndian.AppendUint64(header, uint64(taken.UnixMilli())))
	return w
}

// Add writes a record. Keys must come in rising order.
func (w *Writer) Add(record store.Change) error {
	if record.Key == "" || len(record.Key) > longestKey || len(record.Value) > longestValue {
		return fmt.Errorf("record %.100q does not fit the backup format", record.Key)
	}
	w.summary.Records++
	w.frame = append(binary.BigEndian.AppendUint32(w.frame[:0], uint32(len(record.Key))), record.Key...)
	w.frame = binary.BigEndian.AppendUint32(w.frame, uint32(len(record.Value)))
	_ = w.write(w.frame)
	return w.write(record.Value)
}

// Finish writes the end mark and the checksum.
func (w *Writer) Finish(revision int64) (Summary, error) {
	w.summary.Revision = revision
	end := binary.BigEndian.AppendUint32(nil, 0)
	end = binary.BigEndian.AppendUint64(end, uint64(w.summary.Records))
	_ = w.write(binary.BigEndian.AppendUint64(end, uint64(revision)))
	_ = w.out.Flush()
	_ = w.write(w.sum.Sum(nil))
	return w.summary, w.out.Flush()
}

func (w *Writer) write(part []byte) error {
	n, err := w.out.Write(part)
	w.summary.Bytes += int64(n)
	return err
}
