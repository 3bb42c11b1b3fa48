package lab

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// Store is what `stempel serve --store` takes.
type Store string

// SQLite returns the path of a file that does not exist yet.
func (l *Lab) SQLite() (Store, error) {
	folder, err := l.Folder()
	return Store(filepath.Join(folder, "stempel.db")), err
}

// Postgres returns a new database in the section's own cluster, which has
// PostgreSQL's default settings and so syncs every commit.
func (l *Lab) Postgres() (Store, error) {
	c, err := l.postgres()
	if err != nil {
		return "", err
	}
	address, err := c.NewDatabase()
	return Store(address), err
}

func (l *Lab) startPostgres() (*postgrestest.Cluster, error) {
	c, err := postgrestest.Durable()
	if err == nil {
		l.Cleanup(c.Remove)
	}
	return c, err
}

func (s Store) IsPostgres() bool { return strings.HasPrefix(string(s), "postgres://") }

// Size returns the bytes of SQLite's files, or of the PostgreSQL database.
func (s Store) Size(ctx context.Context) (size int64, err error) {
	if s.IsPostgres() {
		conn, err := pgx.Connect(ctx, string(s))
		if err != nil {
			return 0, err
		}
		defer conn.Close(ctx)
		err = conn.QueryRow(ctx, `SELECT pg_database_size(current_database())`).Scan(&size)
		return size, err
	}
	files, err := os.ReadDir(filepath.Dir(string(s)))
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, err
}
