package postgres

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

func TestNodesStartAtOnce(t *testing.T) {
	for _, address := range []string{postgrestest.URL(t), postgrestest.Bouncer(t, postgrestest.URL(t))} {
		const nodes = 8
		var group sync.WaitGroup
		for node := range nodes {
			group.Go(func() {
				s, err := Open(t.Context(), address)
				if err == nil {
					defer s.Close()
					_, err = s.CommitLocked(t.Context(), store.Head{}, ignore, deciding(filler(fmt.Sprint(node), 1)))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if got := count(t, open(t, address)); got != nodes {
			t.Errorf("%d entries, want %d", got, nodes)
		}
	}
}

func TestChoiceOfSchema(t *testing.T) {
	address, admin := postgrestest.URL(t), postgrestest.Shared(t).AdminURL()
	user := query[string](t, address, `SELECT current_user`)
	postgrestest.Exec(t, address, `CREATE TABLE schemas (unrelated int)`)
	write(t, open(t, address), filler("a", 1))

	// The user's only schema is found though it is not on the search path.
	odd := `"Odd {key} ""` + user + `"`
	postgrestest.Exec(t, admin, `ALTER SCHEMA `+user+` RENAME TO `+odd)
	if got := count(t, open(t, address)); got != 1 {
		t.Errorf("%d entries, want 1", got)
	}

	postgrestest.Exec(t, admin, `CREATE SCHEMA AUTHORIZATION `+user)
	for _, path := range []string{odd, user + "," + odd} {
		named := postgrestest.Bouncer(t, address) + "&search_path=" + url.PathEscape(path)
		if got := count(t, open(t, named)); got != 1 {
			t.Errorf("%s: %d entries, want 1", path, got)
		}
	}
	_, err := Open(t.Context(), address+"&search_path=public,absent")
	wantError(t, err, errNoSchema)
}

func TestAnotherUsersRegistryIsPassedBy(t *testing.T) {
	theirs, ours := postgrestest.URL(t), postgrestest.URL(t)
	owner, user := query[string](t, theirs, `SELECT current_user`), query[string](t, ours, `SELECT current_user`)
	write(t, open(t, theirs), filler("a", 1))
	postgrestest.Exec(t, theirs, `GRANT USAGE ON SCHEMA `+owner+` TO PUBLIC`)
	if got := count(t, open(t, ours+"&search_path="+user+","+owner)); got != 0 {
		t.Errorf("%d entries, want none", got)
	}
}

func TestRefusedTablesStayUntouched(t *testing.T) {
	const contents = `SELECT string_agg(relname || pg_class.xmin || pg_relation_size(oid), ' ' ORDER BY relname)
		FROM pg_class WHERE relnamespace = current_schema()::regnamespace`
	for change, test := range map[string]struct {
		onStore bool
		want    error
	}{
		`CREATE TABLE stempel_entries (x int)`: {false, store.ErrNotAStore},
		`CREATE TABLE stempel_store (x int); CREATE TABLE stempel_commits (); CREATE TABLE stempel_entries ()`: {false, store.ErrNotAStore},
		`DROP TABLE stempel_entries`:  {true, store.ErrNotAStore},
		`DROP TABLE stempel_store`:    {true, store.ErrNotAStore},
		`DELETE FROM stempel_commits`: {true, store.ErrNotAStore},
		`UPDATE stempel_store SET stempel_format = stempel_format + 1; DROP TABLE stempel_commits`: {true, store.ErrNewerFormat},
	} {
		address := postgrestest.URL(t)
		if test.onStore {
			open(t, address)
		}
		postgrestest.Exec(t, address, change)
		before := query[string](t, address, contents)
		_, err := Open(t.Context(), address)
		wantError(t, err, test.want)
		if after := query[string](t, address, contents); after != before {
			t.Errorf("after %s the schema went from %s to %s", change, before, after)
		}
	}
}

func TestUpgradeByAnotherNode(t *testing.T) {
	address := postgrestest.URL(t)
	s := open(t, address)
	postgrestest.Exec(t, address, `UPDATE stempel_store SET stempel_format = stempel_format + 1`)
	_, err := s.Head(t.Context())
	wantError(t, err, store.ErrNewerFormat)
	for _, commit := range committers {
		_, err := commit(t, s, filler("a", 1))
		wantError(t, err, store.ErrNewerFormat)
	}
	if got := query[int](t, address, `SELECT count(*) FROM stempel_entries`); got != 0 {
		t.Errorf("%d entries were written", got)
	}
}

func TestPasswordNeverShows(t *testing.T) {
	host := postgrestest.Shared(t).Addr()
	_, port, _ := net.SplitHostPort(host)
	for address, cause := range map[string]string{
		"postgres://me:hunter@HOST/db":                         "authentication failed",
		"POSTGRESQL://me:hunter%40hunter@HOST/db":              "authentication failed",
		"postgres://me@HOST/db?password=hunter":                "authentication failed",
		"postgres://me:hunter@HOST/db?sslmode=sometimes":       "sslmode",
		"postgres://HOST/db?sslmode=sometimes&password=hunter": "sslmode",
		"postgres://HOST/db?password=hunter%zzhunter":          "%25",
		"postgres://HOST/db?sslpassword=hunter%zz":             "%25",
		"postgres://me:hunter%zzhunter@HOST/db":                "%25",
		"postgres://me:hunter@hunter@HOST/db":                  "%40",
		"postgres://me:hunter/hunter@HOST/db":                  "%2F",
		"postgres://me:hunter?hunter@HOST/db":                  "%3F",
		"postgres://127.0.0.1:" + port + "/hunter@HOST/db":     "%2F",
		"postgres://me:hunter#hunter@HOST/db":                  "",
		"postgres://me:hunter hunter@HOST/db":                  "",
		"postgres://127.0.0.1:hunter/db":                       "USER:PASSWORD@HOST",
		"postgres:/me:hunter@HOST/db":                          "postgres://",
	} {
		_, err := Open(t.Context(), strings.Replace(address, "HOST", host, 1))
		if err == nil || strings.Contains(err.Error(), "hunter") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got error %v, want one about %q with no password", address, err, cause)
		}
	}
	address := postgrestest.URL(t)
	parsed, err := url.Parse(address)
	must(t, err)
	if got, want := open(t, address).String(), "postgres://"+parsed.User.Username()+"@"+host+"/postgres"; got != want {
		t.Errorf("the store is named %s, want %s", got, want)
	}
}

func TestListensOnlyOnItsOwnConnection(t *testing.T) {
	address := postgrestest.URL(t)
	s := open(t, address)
	for hint, deadline := s.listener.nextHint(), time.Now().Add(10*time.Second); ; {
		write(t, s, filler("a", 1))
		select {
		case <-hint:
		case <-time.After(20 * time.Millisecond):
			if time.Now().Before(deadline) {
				continue
			}
			t.Error("no hint came")
		}
		break
	}
	bounced := open(t, postgrestest.Bouncer(t, address))
	must(t, listenOnce(t.Context(), &bounced.pool.Config().ConnConfig.Config, "not to be run"))
}

func TestPurgeInSteps(t *testing.T) {
	address := postgrestest.URL(t)
	s := open(t, address)
	changes := make([]store.Change, 2*purgeStep+1)
	for i := range changes {
		changes[i].Key = fmt.Sprint(i % 100)
	}
	head := write(t, s, changes...)
	must(t, s.Purge(t.Context(), head.Revision))
	if rows := query[int](t, address, `SELECT (SELECT count(*) FROM stempel_entries) + (SELECT count(*) FROM stempel_commits)`); rows != 1 || headOf(t, s) != head {
		t.Errorf("%d rows are left, want only the head", rows)
	}
}
