package registry

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/store"
)

// Backup copies one moment of the store, with records of every kind but sessions,
// into a temporary file. The caller discards it.
func (r *Registry) Backup(ctx context.Context) (*backup.Spool, error) {
	if err := r.RequireAdmin(ctx, "take a backup"); err != nil {
		return nil, err
	}
	spool, err := backup.NewSpool()
	if err != nil {
		return nil, r.transferFailed(ctx, noTemporaryFile, err)
	}
	file := backup.NewWriter(spool, time.Now())
	head, err := r.store.Read(ctx, store.Range{}, func(entry store.Entry) error {
		// A restore must not sign anyone in again.
		if strings.HasPrefix(entry.Key, sessionRecord) {
			return nil
		}
		return file.Add(entry.Change)
	})
	if err == nil {
		_, err = file.Finish(head.Revision)
	}
	if err != nil {
		spool.Discard()
		if _, isDisk := errors.AsType[*fs.PathError](err); isDisk {
			return nil, r.transferFailed(ctx, noTemporaryFile, err)
		}
		return nil, r.transferFailed(ctx, "No backup was made: the store could not be read", err)
	}
	return spool, nil
}

const noTemporaryFile = "The server cannot hold the backup in its temporary directory (TMPDIR)"

// transferFailed keeps the cause, which may name hosts and paths, for the log.
func (r *Registry) transferFailed(ctx context.Context, what string, cause error) error {
	if ctx.Err() == nil {
		r.log.Error("a backup or restore failed", "error", cause)
	}
	return refuse(Unavailable, "%s; the registry's log has the cause.", what)
}
