package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

func keyCommand(env Environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "key",
		Short: "Create, list and revoke API keys",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("use stempel key create, list or revoke")
		},
	}
	command.AddCommand(buildEveryday(env, createKeyCommand, listKeysCommand, revokeKeyCommand)...)
	return command
}

func createKeyCommand(e *everyday) *cobra.Command {
	var request client.CreateKeyRequest
	var expires string
	command := &cobra.Command{
		Use:   "create NAME --grant ROLE:PATTERN",
		Short: "Create a key, and print its secret once",
		Long: `Create a key, and print its secret, which cannot be shown again. The roles are
reader, writer, owner and admin. The first key turns access control on for good.`,
		Example: `  stempel key create orders-service --grant 'writer:orders-*' --grant 'reader:*'
  stempel key create ci --grant 'reader:*' --expires 90d
  stempel key create operator --grant admin`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE:           refuseEmptyFlags,
		RunE: e.connected(func(ctx context.Context, args []string) (err error) {
			if request.Name = args[0]; len(request.Grants) == 0 {
				return errors.New("a key needs a --grant, such as 'reader:*' or 'writer:orders-*'")
			}
			if request.Expires, err = parseExpiry(expires, time.Now()); err != nil {
				return err
			}
			created, err := e.registry.CreateKey(ctx, request)
			if err != nil {
				return explainNoStempel(err)
			}
			note := plainLine("Created the key %s. Its secret is shown only this once.", created.Name)
			if created.Creator == "" {
				note += "Access control is now on. To manage keys, use one with the grant admin, or start the registry with STEMPEL_ADMIN_KEY.\n"
			}
			_, _ = io.WriteString(e.Stderr, note)
			return printResult(e, created, plainLine("%s", created.Secret))
		}),
	}
	command.Flags().StringArrayVar(&request.Grants, "grant", nil, "what the key may do, as `ROLE:PATTERN`; may be repeated")
	command.Flags().StringVar(&expires, "expires", "", "`when` the key ends: 90d, 12h, a date (at 00:00 UTC) or an RFC 3339 time")
	return command
}

// parseExpiry gives the zero time for no text.
func parseExpiry(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if span, err := parseSpan(text); err == nil {
		return now.Add(span), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.After(now) {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("--expires %q is not a time to come: give 90d, 12h, a date such as %s, or an RFC 3339 time", text, now.AddDate(1, 0, 0).Format(time.DateOnly))
}

func listKeysCommand(e *everyday) *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List the keys, without their secrets",
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: e.connected(func(ctx context.Context, _ []string) error {
			keys, err := e.registry.Keys(ctx)
			if err != nil {
				return explainNoStempel(err)
			}
			rows := [][]string{{"NAME", "GRANTS", "EXPIRES", "SIGV4", "CREATED", "BY"}}
			for _, key := range keys {
				signs := "no"
				if key.SigV4 {
					signs = "yes"
				}
				rows = append(rows, []string{key.Name, strings.Join(key.Grants, " "), expiryOf(key), signs, key.Created.Format(time.RFC3339), key.Creator})
			}
			return printResult(e, keys, plainTable(rows))
		}),
	}
}

func expiryOf(key client.Key) string {
	switch {
	case key.Expires.IsZero():
		return "never"
	case key.Expires.Before(time.Now()):
		return key.Expires.Format(time.RFC3339) + " (expired)"
	}
	return key.Expires.Format(time.RFC3339)
}

func revokeKeyCommand(e *everyday) *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a key for good, on every node",
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: e.connected(func(ctx context.Context, args []string) error {
			key, err := e.registry.RevokeKey(ctx, args[0])
			if err != nil {
				return explainNoStempel(err)
			}
			return printResult(e, key, plainLine("Revoked the key %s.", key.Name))
		}),
	}
}
