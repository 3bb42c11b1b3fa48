package cli

import (
	"log/slog"
	"math"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/server"
)

const mostReferences = 100_000

func serveCommand() *cobra.Command {
	config := server.DefaultConfig()
	logFormat, logLevel := server.TextLog, slog.LevelInfo
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the registry",
		Long: `Run the registry until it gets SIGTERM or SIGINT.

Each flag can also be given as a variable, such as STEMPEL_DEFAULT_LEVEL, or as
a key of the config file. A flag beats a variable, and a variable the file.`,
		Example: `  stempel serve
  stempel serve --listen 127.0.0.1:9000 --store /var/lib/stempel/stempel.db
  stempel serve --tls-cert cert.pem --tls-key key.pem
  PGPASSWORD=... stempel serve --store postgres://stempel@db.example.com/stempel
  STEMPEL_DEFAULT_LEVEL=FULL stempel serve --config server.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			log := server.NewLog(command.ErrOrStderr(), logFormat, logLevel)
			if os.Getenv("GOGC") == "" {
				go paceCollector(command.Context())
			}
			opened, err := server.Open(command.Context(), config, log)
			if err != nil {
				return err
			}
			releaseProgramPages()
			if os.Getenv("GOMAXPROCS") == "" {
				go spareThread(command.Context(), opened.Strained)
			}
			log.Info("serving", "url", opened.URL(), "store", opened.StoreName())
			defer log.Info("stopped")
			return opened.Run(command.Context())
		},
	}
	declareSettings(command, func(flags *pflag.FlagSet) {
		core, limits := &config.Registry, &config.Registry.Limits
		flags.StringVar(&config.Listen, "listen", config.Listen, "`address` to listen on")
		flags.StringVar(&config.Store, "store", config.Store, "SQLite `file` that holds the data, or a postgres:// URL")
		flags.StringVar(&config.TLSCert, "tls-cert", "", "PEM `file` of the certificate and its chain; serves HTTPS instead of HTTP")
		flags.StringVar(&config.TLSKey, "tls-key", "", "PEM `file` of the certificate's private key")
		declareAccess(flags, &config)
		flags.Var(levelValue(&core.Level), "default-level", "compatibility level where no config sets one")
		flags.Var(policyValue(&core.Policy), "default-policy", "compatibility policy where no config sets one")
		flags.BoolVar(&core.LockModes, "lock-modes", false, "refuse every change of mode")
		flags.Var(spanValue(&core.AuditRetention), "audit-retention", "how long audit entries are kept, such as 400d (default for ever)")
		flags.StringVar(&config.Glue.Region, "glue-region", config.Glue.Region, "AWS `region` in the ARNs that Glue clients get")
		flags.StringVar(&config.Glue.Account, "glue-account", config.Glue.Account, "AWS account, of 12 `digits`, in those ARNs")
		flags.Var(sizeValue(&core.CacheBytes), "cache-size", "memory for parsed schemas")
		flags.Var(sizeValue(&config.MaxRequestBytes), "max-request-size", "largest request body")
		flags.Var(sizeValue(&core.RestoreBytes), "max-restore-size", "largest backup that can be restored")
		declareSchemaLimits(flags, limits)
		flags.Var(sizeValue(&limits.NameBytes), "max-name-size", "longest subject name")
		flags.Var(countValue(&config.Clients.Connections, math.MaxInt32), "max-connections", "most open connections")
		flags.Var(countValue(&core.CostlyChecks, math.MaxInt16), "max-costly-checks", "most slow checks that run at once (default half of the cores)")
		flags.Var(choiceValue(&logFormat, server.TextLog, server.JSONLog), "log-format", "how the log is written")
		flags.TextVar(&logLevel, "log-level", logLevel, "least `level` that is logged: debug, which has each request, info, warn or error")
	})
	return command
}

func declareSchemaLimits(flags *pflag.FlagSet, limits *registry.Limits) {
	flags.Var(sizeValue(&limits.SchemaBytes), "max-schema-size", "largest schema text")
	flags.Var(countValue(&limits.Depth, registry.DeepestNesting), "max-depth", "deepest nesting in a schema")
	flags.Var(countValue(&limits.References, mostReferences), "max-references", "most schemas that one refers to, directly or not")
	flags.Var(sizeValue(&limits.ClosureBytes), "max-references-size", "largest total text of those schemas")
}
