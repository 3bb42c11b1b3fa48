package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stempel-registry/stempel/internal/pemfile"
	"github.com/stempel-registry/stempel/internal/ticking"
)

const reloadInterval = time.Second

// certificate is the server's own, kept in step with its files. Their contents
// are compared, since a renewal may swap a link or keep a file's time.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger
	current           atomic.Pointer[tls.Certificate]
	// loaded is the text that current was made from.
	loaded []byte
}

func (c *certificate) load() (changed bool, err error) {
	chain, err := pemfile.Read(c.certFile)
	if err != nil {
		return false, fmt.Errorf("tls-cert: %w", err)
	}
	key, err := pemfile.Read(c.keyFile)
	if err != nil {
		return false, fmt.Errorf("tls-key: %w", err)
	}
	text := slices.Concat(chain, key)
	if c.loaded != nil && bytes.Equal(text, c.loaded) {
		return false, nil
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return false, fmt.Errorf("tls-cert %q and tls-key %q must be a PEM certificate and its unencrypted key: %w", c.certFile, c.keyFile, err)
	}
	c.loaded = text
	c.current.Store(&pair)
	return true, nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.current.Load(), nil
}

// follow runs until ctx ends. Files that are unfit leave the last good pair in use.
func (c *certificate) follow(ctx context.Context) {
	failures := 0
	ticking.Every(ctx, reloadInterval, func() {
		changed, err := c.load()
		if err != nil {
			// The first may have come between the writing of the two files.
			if failures++; failures == 2 {
				c.log.Error("reloading the certificate failed, so the old one stays in use", "error", err)
			}
			return
		}
		if failures = 0; changed {
			c.log.Info("reloaded the certificate", "expires", c.current.Load().Leaf.NotAfter)
		}
	})
}
