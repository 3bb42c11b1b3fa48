package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// awaitReader waits, if out is a pipe, until its reader has taken all that was
// written and has stayed a moment longer: head takes more than it prints, and
// only its leaving tells.
func awaitReader(ctx context.Context, out io.Writer) error {
	const stepMillis, stayMillis = 1, 25
	file, isFile := out.(*os.File)
	if !isFile {
		return nil
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return err
	}
	pipe := file.Fd()
	for {
		unread, err := unix.IoctlGetUint32(int(pipe), unix.TIOCINQ)
		if err != nil {
			return err
		}
		wait := stepMillis
		if unread == 0 {
			wait = stayMillis
		}
		// With no event asked for, only a closed far end is reported.
		closed, err := unix.Poll([]unix.PollFd{{Fd: int32(pipe)}}, wait)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case closed > 0:
			return errReaderLeft
		case unread == 0:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		}
	}
}
