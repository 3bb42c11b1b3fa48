package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// configFields are the settings that have a flag, under its name.
var configFields = map[string]client.ConfigField{
	"level": client.LevelField, "policy": client.PolicyField, "normalize": client.NormalizeField,
	"group": client.GroupField, "alias": client.AliasField,
}

func configCommand(e *everyday) *cobra.Command {
	var update client.UpdateConfigRequest
	var normalize, reset, changes bool
	var unset []string
	names := slices.Sorted(maps.Keys(configFields))
	command := &cobra.Command{
		Use:   "config [SUBJECT]",
		Short: "Show or change the compatibility level and other settings",
		Long: `Show the settings in force for a subject, for a context written :.NAME:, or for
the default context. With flags, change them first.`,
		Example: `  stempel config
  stempel config orders-value --level FULL_TRANSITIVE
  stempel config :.dev: --policy LENIENT --normalize
  stempel config orders-value --reset`,
		Args:              takes(0, 1),
		ValidArgsFunction: e.completes(subjectArgument),
		PreRunE: func(command *cobra.Command, _ []string) error {
			flags := command.Flags()
			if flags.Changed("normalize") {
				update.Set.Normalize = &normalize
			}
			for _, name := range unset {
				if configFields[name] == "" || flags.Changed(name) {
					return fmt.Errorf("--unset %q: it takes any of %s that is not also being set", name, strings.Join(names, ", "))
				}
				update.Clear = append(update.Clear, configFields[name])
			}
			for _, name := range names {
				if flags.Changed(name) && flags.Lookup(name).Value.String() == "" {
					return fmt.Errorf("--%s is empty: to remove it, use --unset %[1]s", name)
				}
			}
			if changes = len(unset) > 0 || slices.ContainsFunc(names, flags.Changed); changes && reset {
				return errors.New("--reset cannot go with other changes")
			}
			return nil
		},
		RunE: e.connected(func(ctx context.Context, args []string) (err error) {
			update.Subject = argument(args, 0)
			if reset {
				err = unlessAbsent(e.registry.DeleteConfig(ctx, update.Subject))
			} else if changes {
				err = e.updateConfig(ctx, update)
			}
			if err != nil {
				return err
			}
			return e.showConfig(ctx, update.Subject)
		}),
	}
	// None of these is a setting: a variable meant for stempel check must not change a registry.
	flags := command.Flags()
	flags.Var(levelValue(&update.Set.Level), "level", "set the compatibility level")
	flags.Var(policyValue(&update.Set.Policy), "policy", "set the compatibility policy")
	flags.BoolVar(&normalize, "normalize", false, "normalize schemas, or with =false do not")
	flags.StringVar(&update.Set.Group, "group", "", "compare only versions with the same value of this metadata `property`")
	flags.StringVar(&update.Set.Alias, "alias", "", "make the subject stand for another `subject`")
	flags.StringSliceVar(&unset, "unset", nil, "remove the settings with these `names`")
	flags.BoolVar(&reset, "reset", false, "remove all settings, so that they are inherited")
	completeChoices(command, "level", schema.Levels()...)
	completeChoices(command, "policy", schema.Policies()...)
	completeChoices(command, "unset", names...)
	return command
}

// updateConfig keeps the level in force unless it is meant to change. Confluent's
// registry drops an inherited level as soon as a subject has any other setting.
func (e *everyday) updateConfig(ctx context.Context, update client.UpdateConfigRequest) error {
	if update.Set.Level != "" || slices.Contains(update.Clear, client.LevelField) {
		_, err := e.registry.UpdateConfig(ctx, update)
		return err
	}
	scope := client.ScopeRequest{Subject: update.Subject, Effective: true}
	before, err := e.registry.Config(ctx, scope)
	if err != nil {
		return err
	}
	if _, err := e.registry.UpdateConfig(ctx, update); err != nil {
		return err
	}
	after, err := e.registry.Config(ctx, scope)
	if err == nil && after.Level != before.Level {
		_, err = e.registry.UpdateConfig(ctx, client.UpdateConfigRequest{Subject: update.Subject, Set: client.Config{Level: before.Level}})
	}
	return err
}

func (e *everyday) showConfig(ctx context.Context, subject string) error {
	config, err := e.registry.Config(ctx, client.ScopeRequest{Subject: subject, Effective: true})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(config, json.Deterministic(true))
	if err != nil {
		return err
	}
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return err
	}
	rows := [][]string{{"SETTING", "VALUE"}}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := fields[name].String()
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		rows = append(rows, []string{name, value})
	}
	return printResult(e, config, plainTable(rows))
}
