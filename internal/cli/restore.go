package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func restoreCommand(env Environment) *cobra.Command {
	e := &everyday{Environment: env}
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into an empty registry",
		Long: `Put the backup in FILE, or with - on standard input, into a running registry
that is empty. It takes all of the backup or nothing.`,
		Example: `  stempel restore registry.backup
  gunzip < registry.backup.gz | stempel restore -`,
		Args: takes(1, 1),
		RunE: e.connected(func(ctx context.Context, args []string) error {
			if args[0] != "-" {
				return e.restoreFile(ctx, args[0])
			}
			if isTerminal(e.Stdin) {
				return errors.New("a backup is binary: redirect standard input, or name a file")
			}
			return e.restore(ctx, e.Stdin, unknownSize)
		}),
	}
	e.remote = declareRemote(command)
	return command
}

func (e *everyday) restoreFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a directory", path)
	case info.Size() > 0:
		return e.restore(ctx, file, info.Size())
	}
	return e.restore(ctx, file, unknownSize)
}

func (e *everyday) restore(ctx context.Context, file io.Reader, size int64) error {
	progress := newProgress(e.Stderr, "Restoring", size)
	restored, err := e.registry.Restore(ctx, progress.reading(file, "Checking and storing the backup..."), size)
	progress.clear()
	if err != nil {
		return err
	}
	text := plainLine("Restored the backup of %s. Subjects: %d, versions: %d, schemas: %d.",
		restored.Taken.Format(time.RFC3339), restored.Subjects, restored.Versions, restored.Schemas)
	if len(restored.Keys) > 0 {
		text += plainLine("Access control is on, and these keys are back: %s. Revoke again any that was revoked after the backup.", strings.Join(restored.Keys, ", "))
	}
	if len(restored.KeysLeftOut) > 0 {
		text += plainLine("Left out, since this registry has them or their names, or has revoked them: %s.", strings.Join(restored.KeysLeftOut, ", "))
	}
	_, err = io.WriteString(e.Stdout, text)
	return err
}
