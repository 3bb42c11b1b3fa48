package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/serde"
)

// consumer holds what the flags of stempel consume say, and its buffers.
type consumer struct {
	*messageStream
	remote  *remote
	brokers *brokers
	part    kafka.Range
	subject string
	// message and keyMessage settle a Protobuf frame that fits several types.
	message, keyMessage string
	count               int
	envelope, rawKeys   bool

	keys, values       *serde.Deserializer[serde.JSON]
	keyType, valueType typeWatcher
	printed            int
	frames             []serde.Header
	headers            []envelopeHeader
	key, value         serde.JSON
	line               []byte
	keyID, valueID     jsontext.Value
}

var (
	errEnoughRecords = errors.New("enough records")
	errReaderLeft    = errors.New("the output's reader has left")
)

func consumeCommand(env Environment) *cobra.Command {
	c := &consumer{}
	command := &cobra.Command{
		Use:   "consume TOPIC",
		Short: "Print a Kafka topic as JSON lines",
		Long: `Print the value of each committed record in a topic as a line of JSON, and stop
at the topic's end. A tombstone is null. No offset is committed without --group.

A position is start, end, an offset, a distance from the end such as -10, or a
time such as 2026-01-31T09:00:00Z. It counts for each partition.`,
		Example: `  stempel consume orders --brokers kafka:9092
  stempel consume orders --from -10 --follow --envelope
  stempel consume orders --partition 2 --from 1500 --count 1
  stempel consume orders --group audit --kafka-tls --kafka-sasl scram-sha-512 --kafka-user ann`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			c.part.Topic = args[0]
			return c.finish(c.run(command.Context()))
		},
	}
	flags := command.Flags()
	c.messageStream, c.remote, c.brokers = newMessageStream(env, flags), declareRemote(command), declareBrokers(command)
	flags.Var(positionValue(&c.part.From), "from", "first position to read (default: start)")
	flags.Var(positionValue(&c.part.Until), "until", "first position not to read (default: end)")
	flags.BoolVarP(&c.part.Follow, "follow", "f", false, "wait for new records until interrupted")
	flags.Int32SliceVarP(&c.part.Partitions, "partition", "p", nil, "`number` of a partition to read; can be repeated; none means all")
	flags.StringVar(&c.part.Group, "group", "", "`name` of a consumer group to resume from and commit to")
	flags.VarP(countValue(&c.count, math.MaxInt), "count", "n", "stop after this many records")
	flags.BoolVar(&c.envelope, "envelope", false, "also print partition, offset, time, headers, key and schema ids")
	flags.BoolVar(&c.rawKeys, "raw-keys", false, "take no key for a framed message")
	flags.StringVar(&c.subject, "subject", "", "`subject` or :.context: in whose context the ids are sought")
	flags.StringVar(&c.message, "message", "", "Protobuf `type` of the values, where a frame fits several")
	flags.StringVar(&c.keyMessage, "key-message", "", "the same `type` for the keys")
	c.declareSkipRules(flags)
	command.MarkFlagsMutuallyExclusive("until", "follow")
	return command
}

func (c *consumer) run(ctx context.Context) error {
	connection, err := c.brokers.connection()
	if err != nil {
		return err
	}
	if err := c.prepare(); err != nil {
		return err
	}
	// A closed pipe must not kill the process before it has left its group.
	closedPipes := make(chan os.Signal, 1)
	signal.Notify(closedPipes, syscall.SIGPIPE)
	defer signal.Stop(closedPipes)
	err = connection.Read(ctx, c.part, func(records []*kgo.Record) (int, error) {
		done, err := c.printAll(ctx, records)
		if err := c.out.Flush(); err != nil {
			return 0, err
		}
		if c.part.Group != "" && done > 0 {
			if err := awaitReader(ctx, c.Stdout); err != nil {
				return 0, err
			}
		}
		return done, err
	})
	if errors.Is(err, errEnoughRecords) || errors.Is(err, errReaderLeft) || c.part.Follow && ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return nil
	}
	return err
}

func (c *consumer) prepare() error {
	registry, err := c.remote.client()
	if err != nil {
		return err
	}
	withRules, err := c.dataRules()
	if err != nil {
		return err
	}
	options := []serde.Option{serde.SkipValidation(), withRules}
	if c.subject != "" {
		options = append(options, serde.WithSubject(c.subject))
	}
	if c.values, err = serde.NewJSONDeserializer(registry, transcodersWith(&c.valueType), append(options, serde.MessageType(c.message))...); err != nil {
		return err
	}
	c.keys, err = serde.NewJSONDeserializer(registry, transcodersWith(&c.keyType), append(options, serde.MessageType(c.keyMessage), serde.ForKeys())...)
	return err
}

func (c *consumer) printAll(ctx context.Context, records []*kgo.Record) (done int, err error) {
	for i, record := range records {
		if err := c.print(ctx, record); err != nil {
			if err := c.fail(fmt.Sprintf("partition %d, offset %d", record.Partition, record.Offset), blameFrame(offerSkipping(err))); err != nil {
				return i, err
			}
		} else if c.printed++; c.printed == c.count {
			return i + 1, errEnoughRecords
		}
	}
	return len(records), nil
}

func (c *consumer) print(ctx context.Context, record *kgo.Record) (err error) {
	c.frames, c.keyType.positions, c.valueType.positions = c.frames[:0], c.keyType.positions[:0], c.valueType.positions[:0]
	for _, header := range record.Headers {
		c.frames = append(c.frames, serde.Header(header))
	}
	if err := c.values.DecodeInto(ctx, record.Topic, record.Value, &c.value, c.frames...); err != nil {
		return err
	}
	if !c.envelope {
		c.writeJSONLine(c.value)
		return nil
	}
	shown := envelope{
		Partition: record.Partition, Offset: record.Offset, Timestamp: record.Timestamp.UTC(), Value: jsontext.Value(c.value),
	}
	if record.Value != nil {
		frame, err := c.values.Frame(ctx, record.Topic, record.Value, c.frames...)
		if err != nil {
			return err
		}
		c.valueID = appendSchemaID(c.valueID[:0], frame.ID)
		shown.ValueSchema, shown.ValueFraming = c.valueID, versionFramingOf(frame)
	}
	c.headers = showHeaders(c.headers[:0], record.Headers, shown.ValueFraming)
	shown.Headers = c.headers
	if err := c.showKey(ctx, record, &shown); err != nil {
		return fmt.Errorf("key (--raw-keys prints it as it is): %w", err)
	}
	shown.KeyMessage, shown.ValueMessage = c.keyType.positions, c.valueType.positions
	if c.line, err = shown.appendJSON(c.line[:0]); err != nil {
		return badMessage{err}
	}
	c.writeJSONLine(c.line)
	return nil
}

func (c *consumer) showKey(ctx context.Context, record *kgo.Record, shown *envelope) (err error) {
	frame, notFramed := serde.ReadFrame(record.Key, true, c.frames...)
	switch framed := notFramed == nil; {
	case record.Key == nil:
	// A 64-bit number below 2²⁴, a common key, looks like a frame with id 0.
	case framed && !c.rawKeys && frame.ID != serde.ID(0):
		if frame, err = c.keys.Frame(ctx, record.Topic, record.Key, c.frames...); err != nil {
			return err
		}
		err = c.keys.DecodeInto(ctx, record.Topic, record.Key, &c.key, c.frames...)
		c.keyID = appendSchemaID(c.keyID[:0], frame.ID)
		shown.Key, shown.KeySchema, shown.KeyFraming = jsontext.Value(c.key), c.keyID, versionFramingOf(frame)
	case !framed && utf8.Valid(record.Key) && !bytes.Contains(record.Key, []byte{0}):
		c.key, err = jsontext.AppendQuote(c.key[:0], record.Key)
		shown.Key = jsontext.Value(c.key)
	default:
		shown.KeyBytes = record.Key
	}
	return err
}
