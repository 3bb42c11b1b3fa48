package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/internal/store"
)

// selectSchema prefers a schema that has our tables to one that could take them.
// Tables that the user may not read are another registry's.
// It looks along the search path and then, unless the URL gave one, at the only
// schema that an ordinary user owns.
const selectSchema = `
WITH owned AS (
	SELECT nspname FROM pg_namespace JOIN pg_roles ON pg_roles.oid = nspowner
	WHERE rolname = current_user AND NOT rolsuper AND nspname !~ '^pg_'
), candidates AS (
	SELECT nspname, pg_namespace.oid, array_position(current_schemas(false), nspname) AS place,
		EXISTS (SELECT FROM pg_class WHERE relnamespace = pg_namespace.oid AND relname IN ` + tableNames + `
			AND has_table_privilege(pg_class.oid, 'SELECT')) AS taken
	FROM pg_namespace
	WHERE nspname = ANY (current_schemas(false))
		OR $1 = '' AND nspname IN (TABLE owned) AND (SELECT count(*) FROM owned) = 1
)
SELECT nspname::text FROM candidates WHERE taken OR has_schema_privilege(oid, 'CREATE')
ORDER BY taken DESC, place LIMIT 1`

const (
	tableNames = `('stempel_store', 'stempel_commits', 'stempel_entries')`
	tableCount = 3

	selectTables = `
SELECT count(*), count(attname) > 0
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
LEFT JOIN pg_attribute ON attrelid = pg_class.oid AND relname = 'stempel_store' AND attname = 'stempel_format'
WHERE nspname = $1 AND relname IN ` + tableNames
)

var errNoSchema = errors.New("the user may create tables in no schema on the search path: " +
	"make one with CREATE SCHEMA NAME AUTHORIZATION USER, and end the URL with ?search_path=NAME")

// tables is what a schema has under our names.
type tables struct {
	count  int64
	marked bool
}

func (t *tables) find(schema string) statement {
	return statement{selectTables, []argument{text(schema)}, func(r row) error {
		t.count, t.marked = r.bigint(0), r.boolean(1)
		return nil
	}}
}

// setUp creates the tables where there are none, and checks any others.
func (s *Store) setUp(ctx context.Context, searchPath string) error {
	schema, err := s.chooseSchema(ctx, searchPath)
	if err != nil {
		return err
	}
	s.sql = newQueries(schema)
	var found tables
	if err := exchangeOnce(ctx, s.pool, readSilence, found.find(schema)); err != nil {
		return err
	}
	if found.count == 0 {
		if found, err = s.create(ctx, schema); err != nil {
			return err
		}
	}
	if !found.marked {
		return fmt.Errorf("%w: schema %q has other tables by Stempel's names", store.ErrNotAStore, schema)
	}
	err = exchangeOnce(ctx, s.pool, readSilence, statement{sql: s.sql.format, each: func(r row) error { return store.CheckFormat(r.bigint(0)) }})
	if err != nil {
		return err
	}
	if found.count != tableCount {
		return fmt.Errorf("%w: schema %q has only some of the tables %s", store.ErrNotAStore, schema, tableNames)
	}
	_, err = s.head(ctx)
	return err
}

func (s *Store) chooseSchema(ctx context.Context, searchPath string) (schema string, err error) {
	path := []argument{text(searchPath)}
	err = exchangeOnce(ctx, s.pool, readSilence,
		statement{sql: beginRead},
		statement{sql: `SELECT set_config('search_path', $1, true) WHERE $1 <> ''`, arguments: path},
		statement{selectSchema, path, func(r row) error { schema = string(r[0]); return nil }},
		statement{sql: "COMMIT"})
	if err == nil && schema == "" {
		err = errNoSchema
	}
	return schema, err
}

// create looks again under the lock, since other nodes may be starting too.
func (s *Store) create(ctx context.Context, schema string) (found tables, err error) {
	l, err := s.lock(ctx, found.find(schema))
	if err != nil {
		return found, err
	}
	defer l.release()
	if found.count > 0 {
		return found, nil
	}
	var statements []statement
	for _, sql := range s.sql.create {
		statements = append(statements, statement{sql: sql})
	}
	err = l.exchange(ctx, append(statements, found.find(schema), statement{sql: "COMMIT"})...)
	return found, err
}
