package serde

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// DefaultMaxInflatedSize is 16 MiB.
const DefaultMaxInflatedSize = 16 << 20

// mostPooledBytes keeps one huge message from pinning its buffer.
const mostPooledBytes = 1 << 20

type inflater struct {
	source  bytes.Reader
	stream  io.ReadCloser
	bounded io.LimitedReader
	plain   bytes.Buffer
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate lends use the content of a zlib stream. Content of more
// than limit bytes is an [ErrCorrupt], as soon as it passes the limit.
func inflate(compressed []byte, limit int, use func(plain []byte) error) error {
	z := inflaters.Get().(*inflater)
	err := z.inflate(compressed, limit)
	if err == nil {
		err = use(z.plain.Bytes())
	}
	if z.source.Reset(nil); z.plain.Cap() > mostPooledBytes {
		z.plain = bytes.Buffer{}
	}
	inflaters.Put(z)
	return err
}

func (z *inflater) inflate(compressed []byte, limit int) (err error) {
	z.source.Reset(compressed)
	z.plain.Reset()
	if z.stream == nil {
		z.stream, err = zlib.NewReader(&z.source)
	} else {
		err = z.stream.(zlib.Resetter).Reset(&z.source, nil)
	}
	if err == nil {
		z.bounded = io.LimitedReader{R: z.stream, N: max(int64(limit), int64(limit)+1)}
		_, err = z.plain.ReadFrom(&z.bounded)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w: its zlib stream: %w", ErrCorrupt, err)
	case z.plain.Len() > limit:
		return fmt.Errorf("%w: it inflates to more than the limit of %d bytes", ErrCorrupt, limit)
	case z.source.Len() > 0:
		return fmt.Errorf("%w: %d bytes follow its zlib stream", ErrCorrupt, z.source.Len())
	}
	return nil
}

type deflater struct {
	stream     *zlib.Writer
	compressed bytes.Buffer
}

var deflaters = sync.Pool{New: func() any {
	z := new(deflater)
	z.stream = zlib.NewWriter(&z.compressed)
	return z
}}

// Deflate compresses, in place, what follows the prefix of a [GlueZlib] message
// that begins at start. It refuses what a reader with the same limit would.
func Deflate(buffer []byte, start, limit int) ([]byte, error) {
	buffer, plain := buffer[:start+glueHeaderSize], buffer[start+glueHeaderSize:]
	if len(plain) > limit {
		return nil, fmt.Errorf("its %d bytes are more than the limit of %d that a reader inflates", len(plain), limit)
	}
	z := deflaters.Get().(*deflater)
	z.compressed.Reset()
	z.stream.Reset(&z.compressed)
	// Writing to a buffer cannot fail.
	_, _ = z.stream.Write(plain)
	_ = z.stream.Close()
	buffer = append(buffer, z.compressed.Bytes()...)
	if z.compressed.Cap() > mostPooledBytes {
		z.compressed = bytes.Buffer{}
	}
	deflaters.Put(z)
	return buffer, nil
}
