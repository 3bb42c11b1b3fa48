package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

const unknownSize = -1

// progress counts the bytes that are written to it, and on a terminal shows them.
type progress struct {
	screen io.Writer
	bar    *progressbar.ProgressBar
}

func newProgress(screen io.Writer, doing string, size int64) progress {
	if !isTerminal(screen) {
		return progress{}
	}
	return progress{screen, progressbar.NewOptions64(size,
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

// reading counts what is read from file, and at its end shows a text instead.
func (p progress) reading(file io.Reader, afterwards string) io.Reader {
	return io.MultiReader(io.TeeReader(file, p), onReach(func() { p.replaceWith(afterwards) }))
}

// onReach is an empty reader that tells when it is read.
type onReach func()

func (tell onReach) Read([]byte) (int, error) {
	tell()
	return 0, io.EOF
}

func (p progress) clear() { p.replaceWith("") }

func (p progress) replaceWith(text string) {
	if p.bar != nil {
		_ = p.bar.Exit()
		_, _ = io.WriteString(p.screen, eraseLine+text)
	}
}
