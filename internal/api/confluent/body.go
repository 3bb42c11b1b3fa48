package confluent

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Bodies from largeBody up share room for largestBodiesAtOnce of the largest
	// size, which bounds memory while small ones pass them by.
	largeBody           = 1 << 20
	largestBodiesAtOnce = 4
	// A token can take a hundred times its size once decoded, so a body may hold
	// one for every bytesPerToken of the size limit, and tokensAlways in any case.
	bytesPerToken = 128
	tokensAlways  = 1 << 17
)

func (c *call) readBody(into *bytes.Buffer) (err error) {
	if err := checkContentType(c.request.Header.Get("Content-Type")); err != nil {
		return err
	}
	limit := int64(c.options.MaxRequestBytes)
	tooLarge := c.request.ContentLength > limit
	if !tooLarge {
		err = c.readWithin(limit, into)
		_, tooLarge = errors.AsType[*http.MaxBytesError](err)
	}
	switch {
	case tooLarge:
		return httpError(http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than the limit of %d bytes (max-request-size).", limit))
	case err != nil:
		return httpError(http.StatusBadRequest, "The request's body could not be read: "+err.Error())
	}
	return nil
}

// readWithin waits for room before it reads on in a large body. The room is
// held until the request has been answered.
func (c *call) readWithin(limit int64, into *bytes.Buffer) error {
	body := http.MaxBytesReader(c.writer, c.request.Body, limit)
	if read, err := into.ReadFrom(io.LimitReader(body, largeBody)); err != nil || read < largeBody {
		return err
	}
	size := c.request.ContentLength
	if size < 0 {
		size = limit
	}
	if err := c.room.Acquire(c.request.Context(), size); err != nil {
		return err
	}
	c.roomHeld = size
	into.Grow(int(max(c.request.ContentLength-largeBody, 0)) + bytes.MinRead)
	_, err := into.ReadFrom(body)
	return err
}

// checkTokens leaves faults of syntax for decoding to report.
func (c *call) checkTokens(text []byte) error {
	limit := max(c.options.MaxRequestBytes/bytesPerToken, tokensAlways)
	if len(text) <= limit {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for range limit + 1 {
		if _, fault := tokens.ReadToken(); fault != nil {
			return nil
		}
	}
	return httpError(http.StatusRequestEntityTooLarge, fmt.Sprintf(
		"The request's references, metadata and rules exceed the limit of %d JSON tokens, which rises with max-request-size.", limit))
}

func checkContentType(header string) error {
	if header == "" || slices.Contains(mediaTypes, header) {
		return nil
	}
	if given, _, _ := mime.ParseMediaType(header); given == "application/octet-stream" || slices.Contains(mediaTypes, given) {
		return nil
	}
	return httpError(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type: send Content-Type: application/json.")
}
