package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
	"github.com/stempel-registry/stempel/internal/cli/migrate/glue"
	"github.com/stempel-registry/stempel/internal/cli/migrate/topic"
)

const sourceForms = "an http:// or https:// URL, kafka://HOST:PORT[/TOPIC] or glue://REGION"

// origin holds the settings of a migration's source, which shares none with the target.
type origin struct {
	remote
	brokers   *brokers
	keysTopic string
}

func declareOrigin(command *cobra.Command) *origin {
	o := &origin{brokers: declareBrokers(command)}
	// --from names the brokers.
	command.Flags().Lookup("brokers").Hidden = true
	declareSettings(command, func(flags *pflag.FlagSet) {
		flags.StringVar(&o.urls, "from", "", "the `source`: "+sourceForms)
		flags.StringVar(&o.keysTopic, "from-keys-topic", "", "`topic` that holds the KEKs and DEKs of a Kafka source, if not "+topic.DefaultKeysName)
		flags.StringVar(&o.token, "from-token", "", "bearer `token` for the source")
		flags.StringVar(&o.user, "from-user", "", "`name` or API key for basic authentication with the source")
		flags.StringVar(&o.password, "from-password", "", "`password` of that user")
		flags.StringVar(&o.caFile, "from-ca-cert", "", "PEM `file` of the authorities to trust for the source")
		flags.StringVar(&o.certFile, "from-client-cert", "", "PEM `file` of the certificate to show the source")
		flags.StringVar(&o.keyFile, "from-client-key", "", "PEM `file` of that certificate's key")
	})
	return o
}

// open never repeats --from in an error, since it may hold a password.
func (o *origin) open(ctx context.Context, target *remote) (source migrate.Source, release func(), err error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(o.urls), "://")
	release = func() {}
	switch scheme = strings.ToLower(scheme); {
	case scheme == "http" || scheme == "https":
		registry, err := o.registry(target)
		if err != nil {
			return nil, nil, fmt.Errorf("the source: %w", err)
		}
		return registry, registry.Close, nil
	case scheme != "kafka" && scheme != "glue" || rest == "":
		return nil, nil, errors.New("--from needs " + sourceForms)
	case strings.Contains(rest, "@") || cmp.Or(o.token, o.user, o.password, o.caFile, o.certFile, o.keyFile) != "":
		return nil, nil, errors.New("the credentials in --from and --from-* are for a URL: Kafka takes --kafka-*, and Glue AWS's variables and files")
	case scheme == "glue":
		source, err = glue.New(ctx, strings.TrimSuffix(rest, "/"))
		return source, release, err
	}
	var name string
	o.brokers.addresses, name, _ = strings.Cut(rest, "/")
	connection, err := o.brokers.connection()
	return topic.New(connection, name, o.keysTopic), release, err
}

func (o *origin) registry(target *remote) (*migrate.Registry, error) {
	secure, err := loadTLS(o.caFile, o.certFile, o.keyFile)
	if err != nil {
		return nil, err
	}
	return migrate.NewRegistry(client.Options{
		URLs: strings.Split(o.urls, ","), Username: o.user, Password: o.password, Token: o.token, TLS: secure, Timeout: target.timeout,
	})
}
