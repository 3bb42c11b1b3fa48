// Package postgrestest runs real PostgreSQL clusters for tests. Where the
// programs are not installed a test is skipped, or under CI fails.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

var shared = sync.OnceValues(func() (*Cluster, error) { return newCluster(smallSegments, nil) })

// Shared returns the cluster that a test binary's tests share, and that ends with
// it. A test must not stop it.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	require(t, "initdb")
	cluster, err := shared()
	must(t, err)
	return cluster
}

// URL returns the address of a new, empty schema on the shared cluster.
func URL(t testing.TB) string {
	t.Helper()
	return Shared(t).URL(t)
}

// URL makes a user who owns one empty schema, of the same name, and has no other
// privilege. It returns that user's address, password included.
func (c *Cluster) URL(t testing.TB) string {
	t.Helper()
	name, password := "test_"+strings.ToLower(rand.Text()[:10]), rand.Text()
	Exec(t, c.AdminURL(), fmt.Sprintf(`
		CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s';
		CREATE SCHEMA AUTHORIZATION %[1]s`, name, password))
	return c.url(name, password, "postgres")
}

// AdminURL returns the superuser's address.
func (c *Cluster) AdminURL() string { return c.url("postgres", c.password, "postgres") }

// NewDatabase returns the superuser's address of a new database.
func (c *Cluster) NewDatabase() (string, error) {
	name := "db_" + strings.ToLower(rand.Text()[:10])
	return c.url("postgres", c.password, name), execute(c.AdminURL(), "CREATE DATABASE "+name)
}

func (c *Cluster) url(user, password, database string) string {
	address := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: c.Addr(), Path: "/" + database, RawQuery: "sslmode=disable"}
	return address.String()
}

// Via returns an address with its host and port replaced, as for a proxy.
func Via(t testing.TB, address, hostPort string) string {
	t.Helper()
	parsed := parse(t, address)
	parsed.Host = hostPort
	return parsed.String()
}

// Exec runs SQL statements on a connection of their own.
func Exec(t testing.TB, address, statements string) {
	t.Helper()
	must(t, execute(address, statements))
}

func execute(address, statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
