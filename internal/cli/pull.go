package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/schema"
)

// puller holds what the flags of stempel pull say.
type puller struct {
	*everyday
	prefix string
	force  bool
}

func pullCommand(e *everyday) *cobra.Command {
	p := &puller{everyday: e}
	command := &cobra.Command{
		Use:   "pull DIR",
		Short: "Write a registry's subjects as a folder of files",
		Long: `Write the latest version of each subject to a file in DIR, and all that the
files do not say to DIR/stempel.yaml. After that, stempel plan DIR shows no
difference. Nothing is deleted, and nothing is overwritten without --force.`,
		Example: `  stempel pull schemas
  stempel pull schemas --prefix :.dev: --force`,
		Args: takes(1, 1),
		RunE: e.connected(p.run),
	}
	command.Flags().StringVar(&p.prefix, "prefix", "", "take only the subjects that start with this `text`, such as orders- or :.dev:")
	command.Flags().BoolVar(&p.force, "force", false, "overwrite files that have other content")
	return command
}

type pulled struct {
	Subjects int      `json:"subjects"`
	Written  []string `json:"written"`
}

func (p *puller) run(ctx context.Context, args []string) error {
	dir := args[0]
	subjects, err := p.fetch(ctx)
	if err != nil {
		return err
	}
	files, err := folder.Layout(subjects)
	if err != nil {
		return err
	}
	written, err := folder.Write(dir, files, p.force)
	if err != nil {
		return err
	}
	// Files that were there before are now part of the same folder.
	loaded, err := folder.Load(os.DirFS(dir), folder.Options{Dir: dir})
	if err != nil {
		return fmt.Errorf("the files were written, but %s as a whole has faults:\n%w", dir, err)
	}
	for _, entry := range loaded.Entries {
		if files[entry.Name] == nil {
			p.note("%s is not from this pull, and was left alone.", entry.Path)
		}
	}
	return printResult(p.everyday, pulled{len(subjects), written},
		plainLine("Pulled %s into %s, and wrote %s.", english.Plural(len(subjects), "subject", ""), dir, english.Plural(len(written), "file", "")))
}

func (p *puller) fetch(ctx context.Context) ([]folder.Subject, error) {
	names, err := p.registry.Subjects(ctx, client.SubjectsRequest{Prefix: p.prefix})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	listing := client.SchemasRequest{Prefix: p.prefix, LatestOnly: true}
	if p.prefix == "" {
		listing.Prefix = client.AllContexts
	}
	// The listing saves a request for each subject, but not every registry has it.
	listed := map[string]client.Schema{}
	for version, err := range p.registry.Schemas(ctx, listing) {
		if err == nil && version.Version > listed[version.Subject].Version {
			listed[version.Subject] = version
		}
	}
	subjects := make([]folder.Subject, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, name := range names {
		group.Go(func() (err error) {
			if subjects[i], err = p.complete(ctx, name, listed[name]); err != nil {
				return fmt.Errorf("pulling %s: %w", name, err)
			}
			return nil
		})
	}
	return subjects, group.Wait()
}

func (p *puller) complete(ctx context.Context, name string, latest client.Schema) (subject folder.Subject, err error) {
	if latest.Version == 0 {
		if latest, err = p.registry.Latest(ctx, name); err != nil {
			return subject, err
		}
	}
	subject.Schema = latest
	subject.Subject = name
	config, err := p.registry.Config(ctx, client.ScopeRequest{Subject: name})
	if err != nil && !errors.Is(err, client.ErrNotFound) {
		return subject, err
	}
	// A value that only another registry knows is left unset, so apply leaves it alone.
	subject.Level, _ = schema.ParseLevel(string(config.Level))
	subject.Policy, _ = schema.ParsePolicy(string(config.Policy))
	return subject, nil
}
