package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/serde"
)

const (
	mostLineBytes     = 64 << 20
	streamBufferBytes = 64 << 10
)

// messageStream is the input, the output and the failures of a command that
// works through messages.
type messageStream struct {
	Environment
	keepGoing bool
	skipRules bool
	out       *bufio.Writer

	// Kafka reports failures from a goroutine of its own.
	mutex  sync.Mutex
	failed int
}

func newMessageStream(env Environment, flags *pflag.FlagSet) *messageStream {
	s := &messageStream{Environment: env, out: bufio.NewWriterSize(env.Stdout, streamBufferBytes)}
	flags.BoolVar(&s.keepGoing, "keep-going", false, "report a bad message and go on, instead of stopping")
	return s
}

// badMessage marks an error that says nothing of the next message.
type badMessage struct{ error }

func (b badMessage) Unwrap() error { return b.error }

// blameMessage leaves out a registry that is down or refuses: skipping would lose every message.
func blameMessage(err error) error {
	if errors.Is(err, serde.ErrUnframed) || errors.Is(err, serde.ErrCorrupt) || errors.Is(err, serde.ErrMismatch) || errors.Is(err, serde.ErrRuleFailed) {
		return badMessage{err}
	}
	return err
}

// blameFrame is blameMessage for a reader, where the message chooses the schema.
func blameFrame(err error) error {
	if errors.Is(err, client.ErrSchemaNotFound) {
		return badMessage{err}
	}
	return blameMessage(err)
}

// fail returns nil if the command is to go on after this error.
func (s *messageStream) fail(place string, err error) error {
	if err = fmt.Errorf("%s: %w", place, err); !s.keepGoing || !errors.As(err, new(badMessage)) {
		return err
	}
	s.report(err)
	return nil
}

func (s *messageStream) report(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failed++
	s.note("stempel: %v", err)
}

func (s *messageStream) failures() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failed
}

// finish writes out what came before an error, and gives the command's result.
func (s *messageStream) finish(err error) error {
	if flushed := s.out.Flush(); errors.Is(flushed, syscall.EPIPE) {
		err = nil
	} else if err == nil {
		err = flushed
	}
	if err == nil && s.failures() > 0 {
		s.note("Messages left out: %d.", s.failures())
		return errIncompatible
	}
	return err
}

// withInput reads the file that args name, or else standard input. An interrupt ends a waiting read.
func (s *messageStream) withInput(ctx context.Context, args []string, use func(io.Reader) error) error {
	source := s.Stdin
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		source = file
	}
	input, feed := io.Pipe()
	defer input.Close()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(context.Cause(ctx)) })()
	go func() {
		_, err := io.Copy(feed, source)
		feed.CloseWithError(err)
	}()
	return use(flushingReader{input, s.out})
}

// flushingReader lets results out before it waits for more input.
type flushingReader struct {
	input io.Reader
	out   *bufio.Writer
}

func (r flushingReader) Read(into []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.input.Read(into)
}

func (s *messageStream) eachLine(ctx context.Context, args []string, use func(number int, line []byte) error) error {
	return s.withInput(ctx, args, func(input io.Reader) error {
		return textfile.EachLine(input, mostLineBytes, func(number int, line []byte) error {
			if err := use(number, line); err != nil {
				return s.fail(fmt.Sprint("line ", number), err)
			}
			return nil
		})
	})
}

// eachJSONLine says so if a line fails because it is no JSON at all.
func (s *messageStream) eachJSONLine(ctx context.Context, args []string, use func(number int, line []byte) error) error {
	return s.eachLine(ctx, args, func(number int, line []byte) error {
		err := use(number, line)
		if errors.As(err, new(badMessage)) {
			if _, notJSON := jsontext.AppendFormat(nil, line); notJSON != nil {
				return badMessage{fmt.Errorf("not one JSON value in UTF-8 (jq -c puts each on a line of its own): %w", notJSON)}
			}
		}
		return err
	})
}

// writeJSONLine takes nil for null. An error shows at the next flush.
func (s *messageStream) writeJSONLine(compact []byte) {
	_, _ = s.out.Write(append(report.AppendPlainJSON(s.out.AvailableBuffer(), orNull(compact)), '\n'))
}

func orNull(compact []byte) []byte {
	if compact == nil {
		return []byte("null")
	}
	return compact
}
