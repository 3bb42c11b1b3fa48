package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/kafka"
	"github.com/stempel-registry/stempel/serde"
)

const (
	anyPartition      = -1
	mostBufferedBytes = 2 * mostLineBytes
)

// producer holds what the flags of stempel produce say.
type producer struct {
	*messageStream
	withRules              serde.Option
	remote                 *remote
	brokers                *brokers
	topic                  string
	keySchema, valueSchema writerSchema
	partition              int32
	mostBatchBytes         int
	envelope, createTopic  bool

	framesAllKeys bool
	registry      *client.Client
	keys, values  *serde.Serializer[serde.JSON]
}

var errKafkaRefused = errors.New("not sent, since Kafka failed an earlier record")

func produceCommand(env Environment) *cobra.Command {
	p := &producer{mostBatchBytes: 1 << 20}
	command := &cobra.Command{
		Use:   "produce TOPIC [FILE]",
		Short: "Write JSON lines to a Kafka topic",
		Long: `Write each line of JSON in FILE, or on standard input, to a topic as a record's
value, with the latest schema of the subject TOPIC-value. Nothing is registered.

With --envelope a line is a whole record, as consume --envelope prints it. A key
that is a string is sent as text; any other is written with the subject TOPIC-key.
A null value is a tombstone.`,
		Example: `  stempel produce orders orders.jsonl --brokers kafka:9092
  echo '{"key":"o-1","value":{"id":1}}' | stempel produce orders --envelope
  stempel consume orders --envelope | stempel produce orders-copy --envelope --subject orders-value`,
		Args: takes(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			p.topic = args[0]
			return p.run(command.Context(), args[1:])
		},
	}
	flags := command.Flags()
	p.messageStream, p.remote, p.brokers = newMessageStream(env, flags), declareRemote(command), declareBrokers(command)
	p.valueSchema.declare(command, "`subject` of the values (default: TOPIC-value)")
	flags.BoolVar(&p.envelope, "envelope", false, "each line holds a value, and may hold a key, headers and a time")
	flags.StringVar(&p.keySchema.subject, "key-subject", "", "`subject` to write all keys with, strings too")
	flags.StringVar(&p.keySchema.messageType, "key-message", "", "`name` of the keys' Protobuf message type")
	p.valueSchema.framing.declare(command, headerFraming)
	flags.Int32VarP(&p.partition, "partition", "p", anyPartition, "`number` of the partition; -1 chooses by key, as Java's producer does")
	flags.BoolVar(&p.createTopic, "create-topic", false, "create the topic, with the broker's defaults, if it is missing")
	flags.Var(sizeValue(&p.mostBatchBytes), "max-batch-size", "largest batch, and so largest record, that the topic takes")
	return command
}

func (p *producer) run(ctx context.Context, args []string) (err error) {
	if !p.envelope && p.keySchema.subject+p.keySchema.messageType != "" {
		return errors.New("only lines read with --envelope have keys")
	}
	connection, err := p.brokers.connection()
	if err != nil {
		return err
	}
	if p.registry, err = p.remote.client(); err != nil {
		return err
	}
	p.keySchema.framing = p.valueSchema.framing.forKeys()
	p.framesAllKeys = p.keySchema.subject != ""
	p.valueSchema.subject = cmp.Or(p.valueSchema.subject, p.topic+"-value")
	if p.withRules, err = p.dataRules(); err != nil {
		return err
	}
	if p.values, err = p.valueSchema.serializer(ctx, p.registry, p.withRules); err != nil {
		return err
	}
	cluster, err := p.connect(ctx, connection)
	if err != nil {
		return err
	}
	defer cluster.Close()

	var written atomic.Int64
	// What has been read is still sent after an interrupt.
	sending := context.WithoutCancel(ctx)
	err = p.eachJSONLine(ctx, args, func(number int, line []byte) error {
		if !p.keepGoing && p.failures() > 0 {
			return errKafkaRefused
		}
		record, err := p.record(ctx, line)
		if err != nil {
			return blameMessage(err)
		}
		// The client's own delivery timeout counts from the record's time, which may be long past.
		delivery, cancel := context.WithTimeout(sending, connection.Timeout)
		cluster.Produce(delivery, record, func(_ *kgo.Record, err error) {
			defer cancel()
			if err != nil {
				p.report(fmt.Errorf("line %d: Kafka did not confirm the record: %w", number, err))
			} else {
				written.Add(1)
			}
		})
		return nil
	})
	err = errors.Join(err, cluster.Flush(sending))
	p.note("Records written: %d.", written.Load())
	if err == nil && !p.keepGoing && p.failures() > 0 {
		return fmt.Errorf("records that failed: %d", p.failures())
	}
	return p.finish(err)
}

func (p *producer) connect(ctx context.Context, connection kafka.Connection) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.DefaultProduceTopic(p.topic), kgo.MaxBufferedBytes(mostBufferedBytes),
		kgo.ProducerBatchMaxBytes(int32(min(p.mostBatchBytes, mostLineBytes))),
		kgo.AllowIdempotentProduceCancellation(),
	}
	if p.partition != anyPartition {
		options = append(options, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	}
	cluster, err := connection.Open(ctx, options...)
	if err != nil {
		return nil, err
	}
	if err := p.checkTopic(ctx, cluster); err != nil {
		cluster.Close()
		return nil, err
	}
	return cluster, nil
}

func (p *producer) checkTopic(ctx context.Context, cluster *kgo.Client) error {
	topic, err := kafka.Describe(ctx, cluster, p.topic)
	if _, exists := topic.Partitions[p.partition]; err == nil && !exists && p.partition != anyPartition {
		return fmt.Errorf("topic %q has no partition %d", p.topic, p.partition)
	}
	switch {
	case !errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
		return err
	case !p.createTopic:
		return fmt.Errorf("%w: --create-topic makes it", err)
	}
	const brokersDefault = -1
	if _, err := kadm.NewClient(cluster).CreateTopic(ctx, brokersDefault, brokersDefault, nil, p.topic); err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return fmt.Errorf("creating topic %q: %w", p.topic, err)
	}
	return nil
}

func (p *producer) record(ctx context.Context, line []byte) (record *kgo.Record, err error) {
	record = &kgo.Record{Partition: p.partition}
	if !p.envelope {
		record.Value, err = p.frame(ctx, p.values, p.valueSchema.framing, line, record)
		return record, err
	}
	whole, err := parseEnvelope(line)
	if err != nil {
		return nil, badMessage{err}
	}
	record.Timestamp, record.Headers = whole.Timestamp, whole.recordHeaders()
	if record.Key, err = p.key(ctx, whole, record); err != nil {
		return nil, fmt.Errorf("key: %w", err)
	}
	if whole.Value.Kind() != 'n' || whole.ValueSchema != nil {
		record.Value, err = p.frame(ctx, p.values, p.valueSchema.framing, whole.Value, record)
		if err == nil && len(whole.Headers) > 0 && !p.valueSchema.framing.isBare() {
			err = refuseFrameHeaders(record)
		}
	}
	return record, cmp.Or(p.valueSchema.written.expect(whole.ValueMessage, "--message"), err)
}

func (p *producer) key(ctx context.Context, whole envelope, record *kgo.Record) (key []byte, err error) {
	switch kind := whole.Key.Kind(); {
	case whole.Key == nil, kind == 'n' && whole.KeySchema == nil:
		return whole.KeyBytes, nil
	case kind == '"' && whole.KeySchema == nil && !p.framesAllKeys:
		return jsontext.AppendUnquote([]byte{}, whole.Key)
	case p.keys == nil:
		chosen := &p.keySchema
		chosen.subject = cmp.Or(chosen.subject, client.ContextOf(p.valueSchema.subject)+p.topic+"-key")
		if p.keys, err = chosen.serializer(ctx, p.registry, serde.ForKeys(), p.withRules); err != nil {
			return nil, err
		}
	}
	key, err = p.frame(ctx, p.keys, p.keySchema.framing, whole.Key, record)
	return key, cmp.Or(p.keySchema.written.expect(whole.KeyMessage, "--key-message"), err)
}

// frame encodes a key or a value, and adds its header to the record if it has one.
func (p *producer) frame(ctx context.Context, serializer *serde.Serializer[serde.JSON], f framing, text []byte, record *kgo.Record) ([]byte, error) {
	room := make([]byte, 0, len(text)/2)
	if !f.isBare() {
		return serializer.Append(ctx, room, p.topic, text)
	}
	payload, header, err := serializer.AppendWithHeader(ctx, room, p.topic, text)
	record.Headers = append(record.Headers, kgo.RecordHeader(header))
	return payload, err
}
