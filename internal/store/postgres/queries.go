package postgres

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/stempel-registry/stempel/internal/store"
)

const (
	// indexedKeyBytes of a key fit in a B-tree entry, whose limit is 2,704 bytes.
	// What follows them is in key_rest, and is indexed by its digest.
	indexedKeyBytes = 2000
	// lockClass is the first half of the writers' advisory lock: "Stmp".
	lockClass = 0x53746d70
	// revisionsPerBeat is prime, so that no regular pattern of writes misses it, and
	// small, since the server sends nothing until it has some 200 beats.
	revisionsPerBeat = 61
)

// queries is the SQL for a store in one schema.
type queries struct {
	create                                  []string
	format, state, isState                  string
	from, between, below, after             string
	lock, evict, commit, put, claim, listen string
	purge                                   string
	keyIndex                                string
}

const (
	beginRead = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
	// Each statement of a writer must see what was committed before it got the lock.
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED`

	// Rows come straight off an index, whatever the statistics say, so that the
	// first is sent at once. A scan lasts as long as its visitor likes.
	scanSettings = `SELECT set_config('enable_sort', 'off', true), set_config('enable_seqscan', 'off', true),
		set_config('jit', 'off', true), set_config('statement_timeout', '0', true)`
)

// writeSettings keep only remote_apply, which is stronger than on.
var writeSettings = scanSettings + fmt.Sprintf(`,
	set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
	set_config('lock_timeout', '%d', true), set_config('idle_in_transaction_session_timeout', '%d', true)`,
	lockAttempt.Milliseconds(), stallLimit.Milliseconds())

func newQueries(schema string) *queries {
	// The name, unlike the schema's id, is the same after a dump and restore.
	lockKey := strconv.Itoa(int(crc32.ChecksumIEEE([]byte(schema)) >> 1))
	expand := strings.NewReplacer(
		"{schema}", pgx.Identifier{schema}.Sanitize(),
		"{class}", strconv.Itoa(lockClass), "{key}", lockKey, "{channel}", "stempel_"+lockKey,
		"{format}", strconv.Itoa(store.FormatVersion), "{indexed}", strconv.Itoa(indexedKeyBytes),
		"{stall}", strconv.FormatInt(stallLimit.Milliseconds(), 10), "{beat}", strconv.Itoa(revisionsPerBeat),
	).Replace

	const (
		head    = `(SELECT revision, token FROM {schema}.stempel_commits ORDER BY revision DESC LIMIT 1) AS head`
		entries = `SELECT revision, key || key_rest, value FROM {schema}.stempel_entries `
		live    = entries + `WHERE value IS NOT NULL AND key >= substr($1, 1, {indexed}) AND key || key_rest >= $1 `
		insert  = `INSERT INTO {schema}.stempel_entries
			SELECT revision, substr(key, 1, {indexed}), substr(key, {indexed} + 1), value
			FROM unnest($1, $2, $3) AS changes (revision, key, value) `
		// The digest of an empty rest would be most of a usual key's entry.
		wholeKey  = `(key, (CASE key_rest WHEN '' THEN key_rest ELSE sha256(key_rest) END))`
		orReplace = ` ON CONFLICT ` + wholeKey + ` DO UPDATE SET revision = excluded.revision, value = excluded.value`
	)
	return &queries{
		// A NULL value is a tombstone. The commits table has every head from the floor
		// up, to tell a state of this log from a stranger's.
		create: []string{
			expand(`CREATE TABLE {schema}.stempel_store (stempel_format bigint PRIMARY KEY, floor bigint NOT NULL)`),
			expand(`CREATE TABLE {schema}.stempel_commits (revision bigint PRIMARY KEY, token bigint NOT NULL)`),
			// By default a fifth of the rows would have to die before their room is used again.
			expand(`CREATE TABLE {schema}.stempel_entries (revision bigint PRIMARY KEY, key bytea NOT NULL, key_rest bytea NOT NULL, value bytea)
				WITH (autovacuum_vacuum_scale_factor = 0.02)`),
			expand(`CREATE UNIQUE INDEX stempel_entries_key ON {schema}.stempel_entries ` + wholeKey),
			expand(`INSERT INTO {schema}.stempel_store VALUES ({format}, 0)`),
			expand(`INSERT INTO {schema}.stempel_commits VALUES (0, 0)`),
		},
		format:  expand(`SELECT stempel_format::bigint FROM {schema}.stempel_store`),
		state:   expand(`SELECT revision, token, floor, stempel_format, pg_is_in_recovery() FROM {schema}.stempel_store, ` + head),
		isState: expand(`SELECT EXISTS (SELECT FROM {schema}.stempel_commits WHERE revision = $1 AND token = $2)`),

		keyIndex: expand(`{schema}.stempel_entries_key`),

		from:    expand(live + `ORDER BY key, key_rest`),
		between: expand(live + `AND key <= substr($2, 1, {indexed}) AND key || key_rest < $2 ORDER BY key, key_rest`),
		after:   expand(entries + `WHERE revision > $1 ORDER BY revision LIMIT $2`),
		// Some unwanted rows come too, without a value, or a long run of them would be silence.
		below: expand(`SELECT revision, key || key_rest, CASE WHEN key || key_rest < $1 THEN value END FROM {schema}.stempel_entries
			WHERE value IS NOT NULL AND key || key_rest < $1 OR revision % {beat} = 0 ORDER BY revision`),

		lock: expand(`SELECT pg_advisory_xact_lock({class}, {key})`),
		evict: expand(`SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE locktype = 'advisory' AND granted AND classid = {class} AND objid = {key} AND objsubid = 2
			AND datname = current_database() AND wait_event IN ('ClientRead', 'ClientWrite')
			AND state_change < clock_timestamp() - interval '{stall} ms'`),
		put: expand(insert + orReplace),
		// This gives a row if the head was ($4, $5), and is now ($6, $7).
		commit: expand(`WITH moved AS (
				INSERT INTO {schema}.stempel_commits SELECT $6, $7 FROM {schema}.stempel_store, ` + head + `
				WHERE revision = $4 AND token = $5 AND stempel_format = {format} RETURNING 1
			), written AS (` + insert + `WHERE EXISTS (TABLE moved)` + orReplace + `)
			SELECT pg_notify('{channel}', '') FROM moved`),
		// This finds a commit by writing to it, so that the answer waits until the disk
		// and any synchronous standby have it, as the lost answer would have.
		claim:  expand(`UPDATE {schema}.stempel_commits SET token = token WHERE revision = $1 AND token = $2 RETURNING 1`),
		listen: expand(`LISTEN {channel}`),
		purge: expand(`WITH tombstones AS (
				DELETE FROM {schema}.stempel_entries WHERE revision > $1 AND revision <= $2 AND value IS NULL
			), heads AS (DELETE FROM {schema}.stempel_commits WHERE revision >= $1 AND revision < $2)
			UPDATE {schema}.stempel_store SET floor = $2`),
	}
}
