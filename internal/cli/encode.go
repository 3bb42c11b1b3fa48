package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// encoder holds what the flags of stempel encode say.
type encoder struct {
	*messageStream
	remote *remote
	schema writerSchema
	form   binaryForm
	bare   bool
	// contentType is the last that was announced.
	contentType string
}

func encodeCommand(env Environment) *cobra.Command {
	e := encoder{}
	command := &cobra.Command{
		Use:   "encode [FILE]",
		Short: "Turn JSON lines into framed messages",
		Long: `Turn each line of JSON in FILE, or on standard input, into a message that starts
with its schema's id, and print it as a line of base64.

Nothing is registered. With --schema and either --id or --bare, no registry is needed.
With --framing azure the messages are bare, and their content type goes to standard error.`,
		Example: `  stempel encode --subject orders-value orders.jsonl
  echo '{"id":1}' | stempel encode --id 7 --binary hex
  echo '{"id":1}' | stempel encode --schema order.avsc --bare --binary raw > order.bin`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error { return e.finish(e.run(command.Context(), args)) },
	}
	flags := command.Flags()
	e.messageStream, e.remote = newMessageStream(env, flags), declareRemote(command)
	e.schema.declare(command, "`subject` whose schema to write with")
	e.form.declare(command)
	flags.BoolVar(&e.bare, "bare", false, "leave out the frame")
	e.schema.framing.declare(command)
	command.MarkFlagsMutuallyExclusive("bare", "framing")
	return command
}

func (e *encoder) run(ctx context.Context, args []string) error {
	if e.form == rawMessage && isTerminal(e.Stdout) {
		return errors.New("raw bytes are not written to a terminal: redirect the output, or use --binary hex")
	}
	encode, err := e.prepare(ctx)
	if err != nil {
		return err
	}
	var message []byte
	if e.form == rawMessage {
		return e.encodeOne(ctx, args, encode)
	}
	return e.eachJSONLine(ctx, args, func(_ int, line []byte) (err error) {
		if message, err = encode(message[:0], line); err != nil {
			return err
		}
		// An error shows at the next flush.
		_, _ = e.out.Write(e.form.appendLine(e.out.AvailableBuffer(), message))
		return nil
	})
}

type encodeFunc func(dst []byte, text serde.JSON) ([]byte, error)

func (e *encoder) encodeOne(ctx context.Context, args []string, encode encodeFunc) error {
	var message []byte
	seen := false
	err := e.eachJSONLine(ctx, args, func(_ int, line []byte) error {
		if seen {
			return errors.New("--binary raw holds one message, since nothing would part it from the next: use base64 or hex")
		}
		encoded, err := encode(nil, line)
		message, seen = encoded, err == nil
		return err
	})
	switch {
	case err != nil:
		return err
	case !seen:
		return errors.New("the input holds no message")
	}
	_, err = e.out.Write(message)
	return err
}

func (e *encoder) prepare(ctx context.Context) (encodeFunc, error) {
	if e.bare || e.schema.path != "" && e.schema.id != "" {
		return e.prepareOffline(ctx)
	}
	registry, err := e.remote.client()
	if err != nil {
		return nil, err
	}
	withRules, err := e.dataRules()
	if err != nil {
		return nil, err
	}
	serializer, err := e.schema.serializer(ctx, registry, withRules)
	return func(dst []byte, text serde.JSON) ([]byte, error) {
		if e.schema.framing != azureFraming {
			message, err := serializer.Append(ctx, dst, "", text)
			return message, blameMessage(err)
		}
		message, contentType, err := serializer.AppendWithContentType(ctx, dst, "", text)
		e.announce(contentType)
		return message, blameMessage(err)
	}, err
}

func (e *encoder) announce(contentType string) {
	if contentType != "" && contentType != e.contentType {
		e.contentType = contentType
		e.note("Content type: %s", contentType)
	}
}

// offlinePrefix returns what stands before each payload.
func (e *encoder) offlinePrefix(format schema.Format, indexes serde.Indexes) ([]byte, error) {
	if e.bare {
		return nil, nil
	}
	id, err := e.schema.parseID()
	if err != nil {
		return nil, err
	}
	if e.schema.framing == azureFraming {
		contentType, err := id.ContentType(format)
		e.announce(contentType)
		return nil, err
	}
	prefix, err := e.schema.framing.vendor().Prefix(id, format)
	return append(prefix, indexes...), err
}

func (e *encoder) prepareOffline(ctx context.Context) (encodeFunc, error) {
	transcoder, binding, err := e.schema.offline(ctx)
	if err != nil {
		return nil, err
	}
	if e.schema.subject != "" || e.schema.version != 0 || e.bare && e.schema.id != "" {
		return nil, errors.New("--schema goes with only one of --subject, --id and --bare")
	}
	payloads, err := transcoder.FromJSON(binding)
	if err != nil {
		return nil, err
	}
	frame, err := e.offlinePrefix(binding.Format, payloads.Indexes)
	if err != nil {
		return nil, err
	}
	return func(dst []byte, text serde.JSON) ([]byte, error) {
		message, err := payloads.Append(append(dst, frame...), text)
		if err == nil && e.schema.framing == glueZlibFraming {
			message, err = serde.Deflate(message, len(dst), serde.DefaultMaxInflatedSize)
		}
		if err != nil {
			return dst, badMessage{err}
		}
		return message, nil
	}, nil
}
