package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/cli/kafka"
)

// brokers holds the settings of a command that talks to Kafka.
type brokers struct {
	kafka.Connection
	addresses                 string
	secure                    bool
	caFile, certFile, keyFile string
}

// declareBrokers adds --brokers, and the TLS and SASL settings, to a command.
func declareBrokers(command *cobra.Command) *brokers {
	b := &brokers{}
	declareSettings(command, func(flags *pflag.FlagSet) {
		flags.StringVar(&b.addresses, "brokers", "127.0.0.1:9092", "`host:port` of a Kafka broker, or several with commas between")
		flags.BoolVar(&b.secure, "kafka-tls", false, "talk TLS to Kafka; each of the three PEM files implies it")
		flags.StringVar(&b.caFile, "kafka-ca-cert", "", "PEM `file` of the authorities to trust for Kafka")
		flags.StringVar(&b.certFile, "kafka-client-cert", "", "PEM `file` of the certificate to show Kafka")
		flags.StringVar(&b.keyFile, "kafka-client-key", "", "PEM `file` of that certificate's key")
		flags.Var(choiceValue(&b.Mechanism, kafka.Plain, kafka.ScramSHA256, kafka.ScramSHA512), "kafka-sasl", "how to log in to Kafka")
		flags.StringVar(&b.User, "kafka-user", "", "`name` to log in to Kafka with")
		flags.StringVar(&b.Password, "kafka-password", "", "`password` of that user")
		flags.DurationVar(&b.Timeout, "kafka-timeout", 30*time.Second, "longest wait for an answer of Kafka")
	})
	completeChoices(command, "kafka-sasl", kafka.Plain, kafka.ScramSHA256, kafka.ScramSHA512)
	return b
}

// connection checks the settings. It makes no request.
func (b *brokers) connection() (connection kafka.Connection, err error) {
	connection = b.Connection
	connection.Brokers = strings.Fields(strings.ReplaceAll(b.addresses, ",", " "))
	switch {
	case len(connection.Brokers) == 0:
		err = errors.New("--brokers names no broker")
	case b.Timeout < time.Second:
		err = errors.New("--kafka-timeout must be at least 1s")
	case b.Mechanism == "" && b.User+b.Password != "":
		err = errors.New("a Kafka login needs --kafka-sasl: plain, scram-sha-256 or scram-sha-512")
	case b.Mechanism != "" && (b.User == "" || b.Password == ""):
		err = errors.New("--kafka-sasl needs --kafka-user and --kafka-password")
	case b.secure || b.caFile+b.certFile+b.keyFile != "":
		connection.TLS, err = loadTLS(b.caFile, b.certFile, b.keyFile)
	}
	return connection, err
}
