package postgrestest

import (
	"crypto/rand"
	"os"
	"strconv"
	"syscall"
	"testing"
)

// Without fsync a cluster still survives the death of its processes.
var usualSettings = []string{
	"listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=200",
	"shared_buffers=32MB", "fsync=off", "dynamic_shared_memory_type=mmap",
}

const smallSegments = "--wal-segsize=1"

// Cluster is a PostgreSQL server on a loopback port, with data of its own.
type Cluster struct {
	*daemon
	password string
	settings []string
}

// New starts a cluster that the test may stop, restart and put back. Settings,
// such as "fsync=on", override the usual ones.
func New(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	require(t, "initdb")
	c, err := newCluster(smallSegments, settings)
	must(t, err)
	t.Cleanup(c.Remove)
	return c
}

// Durable starts a cluster for a benchmark: it syncs, and has PostgreSQL's default sizes.
func Durable() (*Cluster, error) {
	return newCluster("--wal-segsize=16", []string{"fsync=on", "shared_buffers=128MB"})
}

// Require skips a test, or under CI fails it, if PostgreSQL is not installed.
func Require(t testing.TB) {
	t.Helper()
	require(t, "initdb")
}

func newCluster(segments string, settings []string) (*Cluster, error) {
	d, err := newDaemon()
	if err != nil {
		return nil, err
	}
	c := &Cluster{daemon: d, password: rand.Text(), settings: settings}
	if err := c.write("password", c.password); err != nil {
		return nil, err
	}
	err = c.run("initdb", "--pgdata=data", "--username=postgres", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", segments, "--no-sync")
	if err != nil {
		return nil, err
	}
	if err := c.start(); err != nil {
		return nil, err
	}
	return c, execute(c.AdminURL(), `REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC; REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
}

func (c *Cluster) start() error {
	arguments := []string{"-D", "data", "-p", strconv.Itoa(c.port)}
	for _, settings := range [][]string{usualSettings, c.settings} {
		for _, setting := range settings {
			arguments = append(arguments, "-c", setting)
		}
	}
	return c.launch(c.AdminURL(), "postgres", arguments...)
}

// Start starts a stopped cluster on the same port, and waits until it answers.
func (c *Cluster) Start(t testing.TB) {
	t.Helper()
	must(t, c.start())
}

// Stop cuts all connections and shuts the cluster down cleanly.
func (c *Cluster) Stop(t testing.TB) {
	t.Helper()
	must(t, c.end(syscall.SIGINT))
}

// Crash ends the cluster with no checkpoint, so that the next start recovers.
func (c *Cluster) Crash(t testing.TB) {
	t.Helper()
	must(t, c.end(syscall.SIGQUIT))
}

// Save copies the running cluster. putBack restarts it in that state.
func (c *Cluster) Save(t testing.TB) (putBack func()) {
	t.Helper()
	saved := "saved-" + rand.Text()
	c.copyTo(t, c.daemon, saved)
	return func() {
		t.Helper()
		c.Crash(t)
		must(t, os.RemoveAll(c.path("data")))
		must(t, c.run("cp", "-Rp", saved, "data"))
		c.Start(t)
	}
}

// Standby starts a read-only replica of the cluster, with the same users.
func (c *Cluster) Standby(t testing.TB) *Cluster {
	t.Helper()
	d, err := newDaemon()
	must(t, err)
	t.Cleanup(d.Remove)
	c.copyTo(t, d, "data", "--write-recovery-conf")
	standby := &Cluster{daemon: d, password: c.password, settings: c.settings}
	standby.Start(t)
	return standby
}

// Demote restarts the cluster as a standby, as a failover leaves an old primary.
func (c *Cluster) Demote(t testing.TB) {
	t.Helper()
	c.Stop(t)
	must(t, c.write("data/standby.signal", ""))
	c.Start(t)
}

// Promote makes a standby a primary.
func (c *Cluster) Promote(t testing.TB) {
	t.Helper()
	Exec(t, c.AdminURL(), `SELECT pg_promote()`)
}

func (c *Cluster) copyTo(t testing.TB, d *daemon, folder string, options ...string) {
	t.Helper()
	must(t, d.run("pg_basebackup", append(options, "--dbname", c.AdminURL(), "--pgdata", folder, "--checkpoint=fast", "--no-sync", "--no-manifest")...))
}
