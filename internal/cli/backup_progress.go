package cli

import (
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"
)

const unknownSize = -1

// progress counts the bytes that are written to it, and on a terminal shows them.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(screen io.Writer, doing string, size int64) progress {
	if !isTerminal(screen) {
		return progress{}
	}
	return progress{progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(screen), progressbar.OptionSetDescription(doing), progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)}
}

// Write never fails: trouble with the terminal is no reason to end a transfer.
func (p progress) Write(piece []byte) (int, error) {
	if p.bar != nil {
		_ = p.bar.Add(len(piece))
	}
	return len(piece), nil
}

func (p progress) clear() {
	if p.bar != nil {
		_ = p.bar.Exit()
		_ = p.bar.Clear()
	}
}

// isTerminal takes a reader or a writer.
func isTerminal[Stream any](stream Stream) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && isatty.IsTerminal(file.Fd())
}
