package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// Bodies from largeBody up share room for largestBodiesAtOnce of the largest
// size, which bounds memory while small ones pass them by.
const (
	largeBody           = 1 << 20
	largestBodiesAtOnce = 4
)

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

// ReadBody fails with an [Error] of status 413 or 400.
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
	case err != nil:
		return &Error{http.StatusBadRequest, "The request's body could not be read: " + err.Error()}
	}
	return nil
}

// readWithin waits for room before it reads on in a large body. The room is
// held until the request has been answered.
func (c *Call) readWithin(limit int64, into *bytes.Buffer) error {
	body := http.MaxBytesReader(c.Writer, c.Request.Body, limit)
	if read, err := into.ReadFrom(io.LimitReader(body, largeBody)); err != nil || read < largeBody {
		return err
	}
	size := c.Request.ContentLength
	if size < 0 {
		size = limit
	}
	if err := c.ownRoom.Acquire(c.Request.Context(), size); err != nil {
		return err
	}
	c.roomHeld = size
	into.Grow(int(max(c.Request.ContentLength-largeBody, 0)) + bytes.MinRead)
	_, err := into.ReadFrom(body)
	return err
}
