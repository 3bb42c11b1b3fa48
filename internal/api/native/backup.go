package native

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/stempel-registry/stempel/client"
)

const (
	defaultStall = time.Minute
	// mostTransfers bounds the temporary files, each of which has the store's size.
	mostTransfers = 4
)

func (c *call) backup() error {
	peer, err := c.beginTransfer()
	if err != nil {
		return err
	}
	defer c.transfers.Add(-1)
	spool, err := c.Registry.Backup(c.Context())
	if err != nil {
		return err
	}
	defer spool.Discard()
	content := spool.Content()
	c.Writer.Header().Set("Content-Type", "application/octet-stream")
	c.Writer.Header().Set("Content-Length", strconv.FormatInt(content.Size(), 10))
	c.Writer.Header().Set("Cache-Control", "no-store")
	if _, err := io.Copy(peer, content); err != nil {
		c.Log.Warn("a backup was not delivered", "error", err)
		panic(http.ErrAbortHandler)
	}
	return nil
}

func (c *call) restore() error {
	peer, err := c.beginTransfer()
	if err != nil {
		return err
	}
	defer c.transfers.Add(-1)
	if err := c.Registry.RequireRestorable(c.Context(), c.Request.ContentLength); err != nil {
		return err
	}
	restored, err := c.Registry.Restore(c.Context(), peer)
	if err != nil {
		return err
	}
	return reply(c, client.Restored{
		Taken: restored.Taken.UTC(), Subjects: restored.Subjects, Versions: restored.Versions, Schemas: restored.Schemas,
		Records: restored.Records, Keys: restored.Keys, KeysLeftOut: restored.KeysLeftOut,
	})
}

// beginTransfer counts a transfer, which the caller takes off again.
func (c *call) beginTransfer() (*steadyPeer, error) {
	if c.context != "" {
		return nil, httpError(http.StatusBadRequest, "A backup holds all contexts: leave /contexts/NAME out of the URL.")
	}
	if c.transfers.Add(1) > mostTransfers {
		c.transfers.Add(-1)
		c.Writer.Header().Set("Retry-After", "5")
		return nil, httpError(http.StatusTooManyRequests, "This node is busy with "+strconv.Itoa(mostTransfers)+" backups or restores.")
	}
	return &steadyPeer{c, http.NewResponseController(c.Writer), cmp.Or(c.options.Stall, defaultStall)}, nil
}

// steadyPeer trades the server's deadline for a whole request for one on each piece.
type steadyPeer struct {
	call    *call
	control *http.ResponseController
	stall   time.Duration
}

func (p *steadyPeer) Write(piece []byte) (int, error) {
	if err := p.control.SetWriteDeadline(time.Now().Add(p.stall)); err != nil {
		return 0, err
	}
	return p.call.Writer.Write(piece)
}

func (p *steadyPeer) Read(piece []byte) (int, error) {
	if err := p.control.SetReadDeadline(time.Now().Add(p.stall)); err != nil {
		return 0, err
	}
	n, err := p.call.Request.Body.Read(piece)
	switch {
	case errors.Is(err, io.EOF):
		// A deadline that passed while the store works would cancel the request.
		_ = p.control.SetReadDeadline(time.Time{})
	case err != nil:
		err = errors.New("the upload stalled or broke off")
	}
	return n, err
}
