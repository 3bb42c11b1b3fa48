package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// decoder holds what the flags of stempel decode say.
type decoder struct {
	*messageStream
	remote *remote
	schema writerSchema
	form   binaryForm
	bare   bool
}

func decodeCommand(env Environment) *cobra.Command {
	d := decoder{}
	command := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Turn framed messages into JSON lines",
		Long: `Turn each message in FILE, or on standard input, into a line of JSON. A message
is a line of base64, and starts with the id of its schema.

With --schema no registry is needed: the file must be the schema that the
messages were written with.`,
		Example: `  stempel decode messages.txt
  echo 00 00000007 02 | stempel decode --binary hex
  stempel decode --schema order.avsc --bare --binary raw order.bin`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error { return d.finish(d.run(command.Context(), args)) },
	}
	flags := command.Flags()
	d.messageStream, d.remote = newMessageStream(env, flags), declareRemote(command)
	flags.StringVar(&d.schema.subject, "subject", "", "`subject` or :.context: in whose context the ids are sought")
	d.schema.declareFile(command, "`file` of the schema that the messages were written with")
	d.form.declare(command)
	flags.BoolVar(&d.bare, "bare", false, "the messages have no frame")
	return command
}

type decodeFunc func(message []byte, into *serde.JSON) error

func (d *decoder) run(ctx context.Context, args []string) error {
	decode, err := d.prepare(ctx)
	if err != nil {
		return err
	}
	var text serde.JSON
	show := func(message []byte) error {
		err := decode(message, &text)
		if err == nil {
			d.writeJSONLine(text)
		}
		return err
	}
	if d.form == rawMessage {
		return d.withInput(ctx, args, func(input io.Reader) error {
			message, err := io.ReadAll(io.LimitReader(input, mostLineBytes+1))
			if err != nil {
				return err
			}
			if len(message) > mostLineBytes {
				return fmt.Errorf("the message is larger than the limit of %s", humanize.IBytes(mostLineBytes))
			}
			return show(message)
		})
	}
	message := []byte{}
	return d.eachLine(ctx, args, func(_ int, line []byte) (err error) {
		if message, err = d.form.appendBytes(message[:0], line); err != nil {
			return badMessage{fmt.Errorf("not %s (--binary names the form): %w", d.form, err)}
		}
		return show(message)
	})
}

func (f binaryForm) appendBytes(dst, line []byte) ([]byte, error) {
	switch {
	case string(line) == emptyMessage:
		return dst, nil
	case f == hexLines:
		return hex.AppendDecode(dst, bytes.ReplaceAll(line, []byte(" "), nil))
	}
	return base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(line, "="))
}

func (d *decoder) prepare(ctx context.Context) (decodeFunc, error) {
	if d.bare || d.schema.path != "" {
		return d.prepareOffline(ctx)
	}
	registry, err := d.remote.client()
	if err != nil {
		return nil, err
	}
	deserializer, err := serde.NewJSONDeserializer(registry, transcoders,
		serde.WithSubject(d.schema.subject), serde.MessageType(d.schema.messageType), serde.SkipValidation())
	return func(message []byte, into *serde.JSON) error {
		return blameFrame(deserializer.DecodeInto(ctx, "", message, into))
	}, err
}

func (d *decoder) prepareOffline(ctx context.Context) (decodeFunc, error) {
	transcoder, binding, err := d.schema.offline(ctx)
	if err != nil {
		return nil, err
	}
	binding.Validate = false
	decodePayload, err := transcoder.ToJSON(binding)
	if err != nil {
		return nil, err
	}
	// The encoder knows where the message type stands in its file.
	named, err := transcoder.FromJSON(binding)
	if err != nil {
		return nil, err
	}
	var firstID *serde.SchemaID
	unframe := func(message []byte) (serde.Indexes, []byte, error) {
		if d.bare {
			return named.Indexes, message, nil
		}
		id, rest, err := serde.ConsumeID(message)
		switch {
		case err != nil:
			return nil, nil, err
		case firstID == nil:
			firstID = &id
		case id != *firstID:
			return nil, nil, fmt.Errorf("it has schema %s, and earlier messages have %s: %s cannot be both", id, firstID, d.schema.path)
		}
		if binding.Format == schema.Protobuf {
			return serde.ConsumeIndexes(rest)
		}
		return nil, rest, nil
	}
	return func(message []byte, into *serde.JSON) error {
		indexes, payload, err := unframe(message)
		if err == nil {
			err = decodePayload(indexes, payload, into)
		}
		if err != nil {
			return badMessage{err}
		}
		return nil
	}, nil
}
