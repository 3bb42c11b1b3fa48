// Package kafka connects to brokers, and reads a range of a topic.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Mechanism is a way to log in by SASL.
type Mechanism string

const (
	Plain       Mechanism = "PLAIN"
	ScramSHA256 Mechanism = "SCRAM-SHA-256"
	ScramSHA512 Mechanism = "SCRAM-SHA-512"
)

// Connection says how to reach a cluster.
type Connection struct {
	Brokers []string
	// TLS is nil for plain text.
	TLS *tls.Config
	// Mechanism is empty for no login.
	Mechanism      Mechanism
	User, Password string
	// Timeout bounds the wait for a broker's answer, retries included. A
	// reader that follows a topic looks for new partitions this often.
	Timeout time.Duration
}

// Open returns a client once a broker has answered it.
func (c Connection) Open(ctx context.Context, more ...kgo.Opt) (*kgo.Client, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("stempel"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(c.Timeout), kgo.RetryTimeout(c.Timeout), kgo.MetadataMinAge(time.Second),
	}
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	if login := c.login(); login != nil {
		options = append(options, kgo.SASL(login))
	}
	client, err := kgo.NewClient(append(options, more...)...)
	if err != nil {
		return nil, fmt.Errorf("settings for Kafka: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if err := client.Ping(ctx); err != nil {
		client.Close()
		return nil, fmt.Errorf("cannot connect to Kafka at %s: %w", strings.Join(c.Brokers, ","), err)
	}
	return client, nil
}

func (c Connection) login() sasl.Mechanism {
	switch c.Mechanism {
	case Plain:
		return plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()
	case ScramSHA256:
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism()
	case ScramSHA512:
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism()
	}
	return nil
}

// ErrNoTopic matches the error for a topic that does not exist.
var ErrNoTopic = errors.New("there is no topic")

// Describe returns a topic's partitions and their leaders. It creates no topic.
func Describe(ctx context.Context, client *kgo.Client, topic string) (kadm.TopicDetail, error) {
	metadata, err := kadm.NewClient(client).Metadata(ctx, topic)
	detail := metadata.Topics[topic]
	if err == nil {
		err = detail.Err
	}
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return detail, fmt.Errorf("%w %q", ErrNoTopic, topic)
	case err != nil:
		return detail, fmt.Errorf("topic %q: %w", topic, err)
	}
	return detail, nil
}
