package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/internal/backup"
)

func backupCommand(env Environment) *cobra.Command {
	e := &everyday{Environment: env}
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save one consistent moment of a running registry",
		Long: `Save all of a running registry's data to FILE, or with - to standard output.
An earlier backup in FILE is replaced only once the new one is whole and verified.`,
		Example: `  stempel backup registry.backup
  stempel backup - | gzip > registry.backup.gz`,
		Args: takes(1, 1),
		RunE: e.connected(func(ctx context.Context, args []string) (err error) {
			var saved backup.Summary
			fetch := func(to io.Writer) (err error) {
				saved, err = e.fetchBackup(ctx, to)
				return err
			}
			switch {
			case args[0] != "-":
				err = replaceBackup(args[0], fetch)
			case isTerminal(e.Stdout):
				err = errors.New("a backup is binary: redirect standard output, or name a file")
			default:
				err = fetch(e.Stdout)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(e.Stderr, "Backed up revision %d: %d records, %s.\n", saved.Revision, saved.Records, humanize.Bytes(uint64(saved.Bytes)))
			return err
		}),
	}
	e.remote = declareRemote(command)
	return command
}

func (e *everyday) fetchBackup(ctx context.Context, to io.Writer) (saved backup.Summary, err error) {
	err = e.registry.Backup(ctx, func(file io.Reader, size int64) (err error) {
		progress := newProgress(e.Stderr, "Backing up", size)
		defer progress.clear()
		saved, err = backup.Verify(io.TeeReader(file, io.MultiWriter(to, progress)))
		if backup.IsFault(err) {
			return fmt.Errorf("what the registry sent is of no use: %w", err)
		}
		return err
	})
	return saved, err
}

// replaceBackup leaves path as it was, unless write succeeds and is on disk.
func replaceBackup(path string, write func(io.Writer) error) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	if err := requireReplaceable(path); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".stempel-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err = write(draft); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	// Not every system can sync a directory.
	if directory, err := os.Open(filepath.Dir(path)); err == nil {
		_ = directory.Sync()
		_ = directory.Close()
	}
	return nil
}

// requireReplaceable keeps a slip of the hand from replacing the store itself.
func requireReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file: name one, or - for standard output", path)
	}
	earlier, err := os.Open(path)
	if err != nil {
		return err
	}
	defer earlier.Close()
	if foreign, err := backup.IsForeign(earlier); err != nil || !foreign {
		return err
	}
	return fmt.Errorf("%s exists and is not a backup: remove it, or choose another name", path)
}
