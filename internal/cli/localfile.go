package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// localFiles holds the flags that say how to read a schema from a file.
type localFiles struct {
	loader schemafile.Loader
	format schema.Format
}

func (l *localFiles) declare(command *cobra.Command) {
	l.loader.Limits = registry.DefaultSettings().Limits
	command.Flags().StringArrayVarP(&l.loader.Includes, "include", "I", nil, "`folder` that holds imports; can be repeated")
	command.Flags().Var(choiceValue(&l.format, formats.All()...), "type", "format of the schema, whatever its extension")
	completeChoices(command, "type", formats.All()...)
	declareSettings(command, func(flags *pflag.FlagSet) { declareSchemaLimits(flags, &l.loader.Limits) })
}

// load takes the format from --type, else from the extension, else from likely.
func (l *localFiles) load(ctx context.Context, path string, likely schema.Format, strictness schema.Strictness) (*schemafile.Loaded, error) {
	for _, folder := range l.loader.Includes {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("-I %s is not a folder", folder)
		}
	}
	format := cmp.Or(l.format, schemafile.FormatOf(path), likely)
	if format == "" {
		return nil, fmt.Errorf("%s does not end in .avsc, .proto or .json: give the format with --type", path)
	}
	var loaded *schemafile.Loaded
	if err := untilInterrupted(ctx, func() (err error) {
		loaded, err = l.loader.Load(path, format, strictness)
		return err
	}); err != nil {
		return nil, err
	}
	return loaded, nil
}

// untilInterrupted lets a signal end work that cannot watch a context, such as reading a pipe.
func untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func loadFolder(ctx context.Context, options folder.Options) (*folder.Folder, error) {
	if info, err := os.Stat(options.Dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", options.Dir)
	}
	var files *folder.Folder
	if err := untilInterrupted(ctx, func() (err error) {
		files, err = folder.Load(os.DirFS(options.Dir), options)
		return err
	}); err != nil {
		return nil, err
	}
	return files, nil
}
