//go:build !linux

package cli

import (
	"context"
	"io"
)

// awaitReader does not wait here: it rests on Linux telling a pipe's writer how much is unread.
func awaitReader(context.Context, io.Writer) error { return nil }
