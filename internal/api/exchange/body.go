package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Bodies from largeBody up share room for largestBodiesAtOnce of the largest
// size, which bounds memory while small ones pass them by.
const (
	largeBody           = 1 << 20
	largestBodiesAtOnce = 4
)

// smallBody is what any request with a body counts for, since it has a goroutine and buffers too.
const smallBody = 32 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// BorrowBuffer returns an empty buffer. Give it to [ReturnBuffer] afterwards.
func BorrowBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func ReturnBuffer(buffer *bytes.Buffer) {
	const largestKept = 256 << 10
	if buffer.Cap() <= largestKept {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// ReadBody fails with an [Error] of status 413, 400 or 503.
func (c *Call) ReadBody(into *bytes.Buffer) (err error) {
	if c.signedBody != nil {
		// A swap spares a copy, and each buffer keeps one owner.
		*into, *c.signedBody = *c.signedBody, *into
		return nil
	}
	limit := int64(c.maxRequestBytes)
	tooLarge := c.Request.ContentLength > limit
	if !tooLarge {
		err = c.readWithin(limit, into)
		_, tooLarge = errors.AsType[*http.MaxBytesError](err)
	}
	switch {
	case tooLarge:
		return &Error{http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than the limit of %d bytes (max-request-size).", limit)}
	case errors.Is(err, errCrowded):
		c.Writer.Header().Set("Retry-After", "1")
		return err
	case err != nil:
		return &Error{http.StatusBadRequest, "The request's body could not be read: " + err.Error()}
	}
	return nil
}

// readWithin waits for room before it reads on in a large body. The room is
// held until the request has been answered.
func (c *Call) readWithin(limit int64, into *bytes.Buffer) error {
	// A body ends at its stated length, which is within the limit.
	body, size := c.Request.Body, c.Request.ContentLength
	if size < 0 {
		body, size = http.MaxBytesReader(c.Writer, body, limit), limit
	}
	c.share.sender = registry.WorkerName(c.Context())
	// The first piece tells whether a body of unknown length is small.
	for _, piece := range [...]int64{smallBody, min(size, largeBody-1) + 1 - smallBody} {
		if err := c.share.grow(piece); err != nil {
			return err
		}
		c.piece = io.LimitedReader{R: body, N: piece}
		if read, err := into.ReadFrom(&c.piece); err != nil || read < piece {
			return err
		}
	}
	if err := c.share.awaitRoom(c.Context(), size); err != nil {
		return err
	}
	into.Grow(int(max(c.Request.ContentLength-largeBody, 0)) + bytes.MinRead)
	_, err := into.ReadFrom(body)
	return err
}
