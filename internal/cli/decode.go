package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/serde"
)

// decoder holds what the flags of stempel decode say.
type decoder struct {
	*messageStream
	remote *remote
	schema writerSchema
	form   binaryForm
	bare   bool
	// headers holds contentType, if that is given.
	contentType string
	headers     []serde.Header
}

func decodeCommand(env Environment) *cobra.Command {
	d := decoder{}
	command := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Turn framed messages into JSON lines",
		Long: `Turn each message in FILE, or on standard input, into a line of JSON. A message
is a line of base64, and starts with the id of its schema, in the framing of
Confluent, Glue or Azure. An Event Hubs message has it in its --content-type.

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
	flags.StringVar(&d.contentType, "content-type", "", "Azure's content `type` of the messages: avro/binary+ID or application/json+ID")
	d.declareSkipRules(flags)
	command.MarkFlagsMutuallyExclusive("bare", "content-type")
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

func (d *decoder) prepare(ctx context.Context) (decodeFunc, error) {
	if d.contentType != "" {
		d.headers = []serde.Header{serde.ContentType(d.contentType)}
		if _, err := serde.ReadFrame(nil, false, d.headers...); err != nil {
			return nil, fmt.Errorf("--content-type %q is not avro/binary+ or application/json+ and an id of 32 hex digits", d.contentType)
		}
	}
	if d.bare || d.schema.path != "" {
		return d.prepareOffline(ctx)
	}
	registry, err := d.remote.client()
	if err != nil {
		return nil, err
	}
	withRules, err := d.dataRules()
	if err != nil {
		return nil, err
	}
	deserializer, err := serde.NewJSONDeserializer(registry, transcoders, withRules,
		serde.WithSubject(d.schema.subject), serde.MessageType(d.schema.messageType), serde.SkipValidation())
	return func(message []byte, into *serde.JSON) error {
		return blameFrame(offerSkipping(deserializer.DecodeInto(ctx, "", message, into, d.headers...)))
	}, err
}

// offlineReader reads one kind of frame: those of Confluent's, or those that name a version.
type offlineReader struct {
	decode  serde.Decoder[serde.JSON]
	firstID *serde.SchemaID
}

func (d *decoder) prepareOffline(ctx context.Context) (decodeFunc, error) {
	transcoder, binding, err := d.schema.offline(ctx)
	if err != nil {
		return nil, err
	}
	binding.Validate = false
	var byID, byVersion offlineReader
	if byID.decode, err = transcoder.ToJSON(binding); err != nil {
		return nil, err
	}
	// The encoder knows where the message type stands in its file.
	named, err := transcoder.FromJSON(binding)
	if err != nil {
		return nil, err
	}
	binding.Framing = serde.Glue
	if byVersion.decode, err = transcoder.ToJSON(binding); err != nil {
		return nil, err
	}
	decode := func(message []byte, into *serde.JSON) error {
		if d.bare {
			return byID.decode(named.Indexes, message, into)
		}
		frame, err := serde.ReadFrame(message, false, d.headers...)
		if err != nil {
			return err
		}
		reader := &byID
		if frame.Framing != serde.Confluent {
			reader = &byVersion
		}
		if reader.firstID == nil {
			reader.firstID = new(frame.ID)
		} else if frame.ID != *reader.firstID {
			return fmt.Errorf("it has schema %s, and earlier messages have %s: %s cannot be both", frame.ID, reader.firstID, d.schema.path)
		}
		return frame.Open(message, binding.Format, serde.DefaultMaxInflatedSize, func(indexes serde.Indexes, payload []byte) error {
			return reader.decode(indexes, payload, into)
		})
	}
	return func(message []byte, into *serde.JSON) error {
		if err := decode(message, into); err != nil {
			return badMessage{err}
		}
		return nil
	}, nil
}
