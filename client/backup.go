package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// The refusals of a restore, which only Stempel has.
const (
	ErrNotEmpty      Code = 40990
	ErrInvalidBackup Code = 42290
)

// Backup asks a Stempel registry for one consistent moment of all its data, and
// has read take it in. Size is -1 if it is not known. Read is called at most once.
//
// [Options.Timeout] bounds each pause in the stream, not the whole. The registry
// gets ten times as long to prepare the file.
func (c *Client) Backup(ctx context.Context, read func(file io.Reader, size int64) error) error {
	request := get(nil, "stempel", "v1", "backup")
	request.transfer = &transfer{}
	var outcome error
	err := c.do(ctx, request, func(response *http.Response) error {
		// The outcome is kept from do, which might try again.
		outcome = read(download{response, request.transfer.watch, c.options.Timeout}, response.ContentLength)
		return nil
	})
	return errors.Join(err, outcome)
}

// Restored tells what a restore brought in.
type Restored struct {
	// Taken is when the backup was made.
	Taken    time.Time `json:"taken"`
	Subjects int       `json:"subjects"`
	Versions int       `json:"versions"`
	Schemas  int       `json:"schemas"`
	Records  int64     `json:"records"`
	// Keys names those that came in, and KeysLeftOut those that the registry had
	// revoked, or whose name was taken.
	Keys        []string `json:"keys,omitempty"`
	KeysLeftOut []string `json:"keysLeftOut,omitempty"`
}

// Restore streams a backup into an empty Stempel registry, which takes all of
// it or nothing. Size is -1 if it is not known. Once any of the file has been read,
// no other node is tried.
//
// [Options.Timeout] bounds each pause in the stream, not the whole. The registry
// gets ten times as long to store the file.
func (c *Client) Restore(ctx context.Context, file io.Reader, size int64) (Restored, error) {
	request := call{method: http.MethodPost, path: []string{"stempel", "v1", "restore"}, transfer: &transfer{upload: file, size: size}}
	var restored Restored
	err := c.do(ctx, request, func(response *http.Response) error {
		body, err := io.ReadAll(c.bounded(response))
		if err != nil {
			return err
		}
		return json.Unmarshal(body, &restored)
	})
	return restored, err
}

// preparing is how many timeouts the registry gets for its own part of a transfer.
const preparing = 10

// transfer is the state of a call that may take any time while it moves.
type transfer struct {
	upload io.Reader
	size   int64
	begun  atomic.Bool
	// watch ends the attempt in hand when it fires.
	watch *time.Timer
}

var errStalled = errors.New("the transfer stalled")

func (c *Client) attemptTransfer(ctx context.Context, to node, call call, target string, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := call.transfer
	t.watch = time.AfterFunc(preparing*c.options.Timeout, func() { cancel(errStalled) })
	defer t.watch.Stop()
	if t.upload == nil {
		return c.send(ctx, to, call, target, nil, read)
	}
	err := c.send(ctx, to, call, target, upload{t, t.watch, c.options.Timeout}, read)
	if err != nil && t.begun.Load() && hadNoEffect(err) {
		// Not wrapped, or it would be sent again without its start.
		return errors.New(err.Error())
	}
	return err
}

// upload and download run the watch only while the registry is waited for.
type upload struct {
	*transfer
	watch   *time.Timer
	timeout time.Duration
}

func (u upload) Read(piece []byte) (int, error) {
	u.begun.Store(true)
	u.watch.Stop()
	n, err := u.upload.Read(piece)
	if err != nil {
		u.watch.Reset(preparing * u.timeout)
	} else {
		u.watch.Reset(u.timeout)
	}
	return n, err
}

type download struct {
	response *http.Response
	watch    *time.Timer
	timeout  time.Duration
}

func (d download) Read(piece []byte) (int, error) {
	d.watch.Reset(d.timeout)
	defer d.watch.Stop()
	n, err := d.response.Body.Read(piece)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the backup broke off: %w", &linkError{d.response.Request.URL.Host, err})
	}
	return n, err
}
