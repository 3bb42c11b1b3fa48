package exchange

import (
	"bufio"
	"sync"

	"github.com/go-json-experiment/json"
)

// Without a buffer, each 4 KB of a list would be a system call.
var listWriters = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 32<<10) }}

// StreamJSON answers with a list or a page, whose size then does not bound memory.
func StreamJSON[Body any](c *Call, contentType []string, body Body) {
	c.Writer.Header()["Content-Type"] = contentType
	out := listWriters.Get().(*bufio.Writer)
	defer listWriters.Put(out)
	defer out.Reset(nil)
	out.Reset(c.Writer)
	// An error here means that the client has left.
	_ = json.MarshalWrite(out, body, EncodeOptions)
	_ = out.Flush()
}
