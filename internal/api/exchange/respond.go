package exchange

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// EncodeOptions allow for error messages that quote what users sent, which need
// not be valid UTF-8.
var EncodeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Send answers. contentType is the header's values, which callers can share.
func (c *Call) Send(status int, contentType []string, body []byte) {
	// Up to this size net/http finds the length itself; beyond it, it would chunk.
	const measuredByServer = 2048
	header := c.Writer.Header()
	if len(body) > measuredByServer {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	header["Content-Type"], header["Date"] = contentType, date()
	c.Writer.WriteHeader(status)
	// An error here means that the client has left.
	_, _ = c.Writer.Write(body)
}

type formattedSecond struct {
	ends   time.Time
	header []string
}

var lastDate atomic.Pointer[formattedSecond]

// date is the header that net/http would otherwise format anew for each answer.
func date() []string {
	last := lastDate.Load()
	if last == nil || time.Until(last.ends) <= 0 {
		now := time.Now()
		last = &formattedSecond{now.Add(time.Second - time.Duration(now.Nanosecond())), []string{now.UTC().Format(http.TimeFormat)}}
		lastDate.Store(last)
	}
	return last.header
}

// SendJSON sends nothing if it fails.
func SendJSON[Body any](c *Call, status int, contentType []string, body *Body) error {
	buffer := BorrowBuffer()
	defer ReturnBuffer(buffer)
	if err := json.MarshalWrite(buffer, body, EncodeOptions); err != nil {
		return err
	}
	c.Send(status, contentType, buffer.Bytes())
	return nil
}
