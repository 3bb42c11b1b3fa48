package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/plan"
	"github.com/stempel-registry/stempel/internal/registry"
)

// applier holds what the flags of stempel plan and stempel apply say.
type applier struct {
	planPrinter
	settings      registry.Settings
	dryRun, prune bool
	prunePrefix   string
}

func planCommand(env Environment) *cobra.Command {
	return declareApplier(env, true, &cobra.Command{
		Use:   "plan DIR",
		Short: "Show what applying a folder of schemas would change",
		Long: `Show which subjects would be new, changed or refused if the folder were applied.
The exit status is 0 if it can be applied, 1 if it would be refused, and 2 if
the plan could not be made.`,
		Example: "  stempel plan schemas --url https://registry.example",
	})
}

func applyCommand(env Environment) *cobra.Command {
	return declareApplier(env, false, &cobra.Command{
		Use:   "apply DIR",
		Short: "Make a folder's schemas the latest versions, all or none",
		Long: `Make each file the latest version of its subject. If one is refused, nothing
changes. Nothing is deleted without --prune. With a registry that is not Stempel,
everything is checked first, but the writes are not atomic.`,
		Example: "  stempel apply schemas\n  stempel apply schemas --prune --prune-prefix orders-",
	})
}

func declareApplier(env Environment, dryRun bool, command *cobra.Command) *cobra.Command {
	a := &applier{planPrinter: planPrinter{&everyday{Environment: env, output: textOutput}}, settings: registry.DefaultSettings(), dryRun: dryRun}
	command.Args, command.RunE, a.remote = takes(1, 1), a.connected(a.run), declareRemote(command)
	flags := command.Flags()
	flags.Var(choiceValue(&a.output, textOutput, jsonOutput, githubOutput), "format", "form of the output")
	completeChoices(command, "format", textOutput, jsonOutput, githubOutput)
	flags.BoolVar(&a.prune, "prune", false, "soft-delete the subjects in the folder's contexts that have no file")
	flags.StringVar(&a.prunePrefix, "prune-prefix", "", "with --prune, delete only subjects whose name starts with this `text`")
	declareSettings(command, func(flags *pflag.FlagSet) { declareSchemaLimits(flags, &a.settings.Limits) })
	command.PreRunE = func(*cobra.Command, []string) error {
		// An empty prefix is likely an unset shell variable, and would match everything.
		if flags.Changed("prune-prefix") && (!a.prune || a.prunePrefix == "") {
			return errors.New("--prune-prefix needs --prune, and cannot be empty")
		}
		return nil
	}
	return command
}

func (a *applier) run(ctx context.Context, args []string) error {
	if err := plan.RefusePart(args[0]); err != nil {
		return err
	}
	files, err := loadFolder(ctx, folder.Options{Dir: args[0], Limits: a.settings.Limits})
	if err == nil {
		err = plan.RefuseDamaged(ctx, a.registry, files.Uncounted)
	}
	if err != nil {
		return a.faults(err)
	}
	if len(files.Entries) == 0 {
		for _, skipped := range files.Skipped {
			a.note("Skipped %s: %s", skipped.Path, skipped.Reason)
		}
		return fmt.Errorf("%s holds no schemas", args[0])
	}
	request := plan.Request(files.Entries, a.dryRun)
	if a.prune {
		if request.Delete, err = plan.Strays(ctx, a.registry, files, a.prunePrefix); err != nil {
			return err
		}
	}
	decided, err := plan.Remote{Registry: a.registry, Settings: a.settings, Note: a.note}.Apply(ctx, request)
	if err != nil {
		return err
	}
	return a.print(planReport(decided, files.Entries, nil, files.Skipped))
}
