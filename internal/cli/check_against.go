package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/plan"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/registry"
)

func (c *checker) runAgainst(command *cobra.Command, paths []string) error {
	printer := planPrinter{&everyday{Environment: c.Environment, remote: c.remote, output: c.output}}
	run := func(ctx context.Context, paths []string) error {
		trees, err := plan.Trees(paths, c.root)
		if err != nil {
			return err
		}
		var all report.Plan
		for _, tree := range trees {
			one, err := c.checkTree(ctx, printer, tree)
			if err != nil {
				return printer.faults(err)
			}
			all.Refused, all.Skipped = all.Refused || one.Refused, append(all.Skipped, one.Skipped...)
			all.Steps, all.Users = append(all.Steps, one.Steps...), append(all.Users, one.Users...)
		}
		return printer.print(all)
	}
	switch {
	case strings.HasPrefix(c.against, "git:"):
		return run(command.Context(), paths)
	case !strings.Contains(c.against, "://"):
		return errors.New("--against takes a registry's URL, or git:REF")
	case command.Flags().Changed("level"):
		c.note("The level is that of the registry or of %s: --level is for git refs and pairs of files.", folder.ManifestName)
	}
	c.remote.urls = c.against
	return printer.connected(run)(command, paths)
}

func (c *checker) checkTree(ctx context.Context, printer planPrinter, tree plan.Tree) (report.Plan, error) {
	settings := registry.DefaultSettings()
	settings.Level, settings.Policy, settings.Limits = c.options.Level, c.options.Policy, c.files.loader.Limits
	options := tree.Options(settings.Limits)
	files, err := loadFolder(ctx, options)
	if _, faulty := errors.AsType[folder.Faults](err); faulty && tree.Narrower != "" {
		c.note("Not all of %s reads as schemas, so only %s is searched for imports and users.", tree.Root, tree.Narrower)
		tree.Root = tree.Narrower
		options = tree.Options(settings.Limits)
		files, err = loadFolder(ctx, options)
	}
	if err != nil {
		return report.Plan{}, err
	}
	sent, shown := plan.Scope(files.Entries, func(entry *folder.Entry) bool { return tree.Chooses(entry.Path) })
	skipped := slices.DeleteFunc(files.Skipped, func(file folder.Skipped) bool { return !tree.Touches(file.Path) })
	for _, file := range skipped {
		// Without their manifest, files could get other subjects, and pass as new.
		if tree.Guessed && folder.IsManifest(filepath.Base(file.Path)) {
			return report.Plan{}, fmt.Errorf("%s has a manifest of its own: name that folder as a path", filepath.Dir(file.Path))
		}
	}
	files.Uncounted = slices.DeleteFunc(files.Uncounted, func(file folder.Uncounted) bool { return !tree.Chooses(file.Path) })
	var decided client.Plan
	if ref, isGit := strings.CutPrefix(c.against, "git:"); isGit {
		decided, err = plan.Git{Ref: ref, Options: options, Present: files, Settings: settings, Note: printer.note}.Apply(ctx, plan.Request(sent, true))
	} else if err = plan.RefuseDamaged(ctx, printer.registry, files.Uncounted); err == nil && len(sent) > 0 {
		decided, err = plan.Remote{Registry: printer.registry, Settings: settings, Note: printer.note}.Apply(ctx, plan.Request(sent, true))
	}
	return planReport(decided, sent, shown, skipped), err
}
