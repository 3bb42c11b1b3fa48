package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// checker holds what the flags of stempel check say.
type checker struct {
	Environment
	files   localFiles
	options schema.Options
	output  outputFormat
	fix     bool
	// against, root and remote are for the form with --against.
	against, root string
	remote        *remote
}

func checkCommand(env Environment) *cobra.Command {
	defaults := registry.DefaultSettings()
	c := checker{
		Environment: env, output: textOutput,
		options: schema.Options{Level: defaults.Level, Policy: defaults.Policy, Explain: true},
	}
	command := &cobra.Command{
		Use:   "check OLD NEW | PATH... --against URL | git:REF",
		Short: "Tell whether a change to a schema breaks a reader",
		Long: `Tell whether the schema in NEW may follow the one in OLD. No server is needed.

The extension gives the format: .avsc, .proto or .json. Imports are read from
beside each file, then from the -I folders. The exit status is 0 if the change
is compatible, 1 if it is not, and 2 if the check could not run.

With --against, check the files and folders in PATH against a registry or a git
ref instead, together with everything that uses them.`,
		Example: `  stempel check old/order.avsc order.avsc
  stempel check old/order.proto order.proto --level FULL -I vendor --fix
  stempel check <(git show main:order.json) order.json --format github
  stempel check schemas --against git:origin/main
  stempel check schemas/money.avsc --against https://registry.example`,
		Args: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("against") {
				return takes(1, len(paths))(command, paths)
			}
			if len(paths) != 2 {
				return fmt.Errorf("check takes two files, OLD and NEW, but got %d; or give --against", len(paths))
			}
			return nil
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("against") {
				return c.runAgainst(command, paths)
			}
			return c.run(command.Context(), paths[0], paths[1])
		},
	}
	flags := command.Flags()
	c.files.declare(command)
	flags.Var(choiceValue(&c.output, textOutput, jsonOutput, githubOutput), "format", "form of the output")
	flags.BoolVar(&c.fix, "fix", false, "write the suggested fix to NEW")
	flags.StringVar(&c.against, "against", "", "the registry's `URL`, or git:REF, to check the paths against")
	flags.StringVar(&c.root, "root", "", "with --against, the `folder` that holds all the schemas")
	c.remote = declareRemote(command)
	_ = flags.MarkHidden("url")
	for _, name := range []string{"fix", "include", "type"} {
		command.MarkFlagsMutuallyExclusive("against", name)
	}
	declareSettings(command, func(flags *pflag.FlagSet) {
		flags.Var(levelValue(&c.options.Level), "level", "compatibility level")
		flags.Var(policyValue(&c.options.Policy), "policy", "compatibility policy")
	})
	return command
}

func (c *checker) run(ctx context.Context, oldPath, newPath string) error {
	var candidate *schemafile.Loaded
	var check report.Check
	github := report.GitHub{Workspace: c.Getenv("GITHUB_WORKSPACE")}
	err := untilInterrupted(ctx, func() (err error) {
		candidate, check, err = c.compare(ctx, oldPath, newPath)
		return err
	})
	if fault, ok := errors.AsType[*schemafile.Fault](err); ok && c.output == githubOutput {
		_, _ = io.WriteString(c.Stdout, github.Fault(fault.File.Path, fault.Position, fault.Cause))
	}
	if err != nil {
		return err
	}
	printers := map[outputFormat]func(io.Writer, report.Check) error{textOutput: report.Text, jsonOutput: report.JSON, githubOutput: github.Check}
	if err := printers[c.output](c.Stdout, check); err != nil {
		return err
	}
	switch {
	case c.fix:
		return c.mend(candidate, check.Result)
	case !check.Compatible:
		return errIncompatible
	}
	return nil
}

func (c *checker) compare(ctx context.Context, oldPath, newPath string) (*schemafile.Loaded, report.Check, error) {
	// As in the registry, a schema that is already in use need only be understood.
	old, err := c.files.load(ctx, oldPath, schemafile.FormatOf(newPath), schema.Stored)
	if err != nil {
		return nil, report.Check{}, err
	}
	candidate, err := c.files.load(ctx, newPath, schemafile.FormatOf(oldPath), schema.New)
	if err != nil {
		return nil, report.Check{}, err
	}
	before := schema.Version{Number: 1, Label: oldPath, Schema: old.Schema}
	result := schema.Check(candidate.Schema, func(yield func(schema.Version) bool) { yield(before) }, c.options)
	return candidate, report.Check{Path: newPath, Schema: candidate.Schema, Old: before, Options: c.options, Result: result}, nil
}

func (c *checker) mend(candidate *schemafile.Loaded, result schema.Result) error {
	path := candidate.Path
	switch {
	case result.Compatible:
		c.note("%s needs no fix, and is unchanged.", path)
		return nil
	case result.Suggestion == "":
		c.note("There is no fix to suggest, so %s is unchanged.", path)
		return errIncompatible
	}
	if err := candidate.Rewrite(result.Suggestion); err != nil {
		return fmt.Errorf("the fix was not written: %w", err)
	}
	c.note("Wrote the fix to %s, which now passes the check.", path)
	return nil
}
