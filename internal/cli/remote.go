package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/pemfile"
)

// remote holds the settings of a command that talks to a registry.
type remote struct {
	urls, user, password, token string
	caFile, certFile, keyFile   string
	timeout                     time.Duration
}

// declareRemote adds --url, the credentials and the TLS settings to a command.
func declareRemote(command *cobra.Command) *remote {
	r := &remote{}
	declareSettings(command, func(flags *pflag.FlagSet) {
		flags.StringVar(&r.urls, "url", "http://127.0.0.1:8081", "`URL` of the registry, or several with commas between")
		flags.StringVar(&r.token, "token", "", "bearer `token` for the registry")
		flags.StringVar(&r.user, "user", "", "`name` for basic authentication with the registry")
		flags.StringVar(&r.password, "password", "", "`password` of that user")
		flags.StringVar(&r.caFile, "ca-cert", "", "PEM `file` of the authorities to trust for the registry")
		flags.StringVar(&r.certFile, "client-cert", "", "PEM `file` of the certificate to show the registry")
		flags.StringVar(&r.keyFile, "client-key", "", "PEM `file` of that certificate's key")
		flags.DurationVar(&r.timeout, "timeout", 30*time.Second, "longest wait for one answer of the registry")
	})
	return r
}

// client makes no request. The caller closes it.
func (r *remote) client() (*client.Client, error) {
	secure, err := loadTLS(r.caFile, r.certFile, r.keyFile)
	if err != nil {
		return nil, err
	}
	if r.token != "" && (r.user != "" || r.password != "") {
		return nil, errors.New("give either --token, or --user and --password")
	}
	return client.New(client.Options{
		URLs: strings.Split(r.urls, ","), Username: r.user, Password: r.password, Token: r.token, TLS: secure, Timeout: r.timeout,
	})
}

// loadTLS reads PEM files, any of which may be "". The key may be in the certificate's file.
func loadTLS(caFile, certFile, keyFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile != "" {
		var err error
		if config.RootCAs, err = pemfile.Authorities(caFile); err != nil {
			return nil, err
		}
	}
	if certFile == "" {
		if keyFile != "" {
			return nil, fmt.Errorf("the key in %s needs its certificate", keyFile)
		}
		return config, nil
	}
	certificate, certErr := pemfile.Read(certFile)
	key, keyErr := pemfile.Read(cmp.Or(keyFile, certFile))
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", certFile, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}
