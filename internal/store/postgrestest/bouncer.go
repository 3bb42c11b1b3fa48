package postgrestest

import (
	"fmt"
	"testing"
)

// Bouncer starts PgBouncer in transaction mode for an address's user, and returns
// the address that leads through it. It hands its few server connections out in
// turn and wipes each after a transaction, so that no session state can last.
func Bouncer(t testing.TB, address string) string {
	t.Helper()
	require(t, "pgbouncer")
	d, err := newDaemon()
	must(t, err)
	t.Cleanup(d.Remove)
	server := parse(t, address)
	password, _ := server.User.Password()
	must(t, d.write("users", fmt.Sprintf("%q %q\n", server.User.Username(), password)))
	must(t, d.write("pgbouncer.ini", fmt.Sprintf(`
[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
server_reset_query_always = 1
server_login_retry = 1
`, server.Hostname(), server.Port(), d.port)))
	bounced := Via(t, address, d.Addr())
	must(t, d.launch(bounced, "pgbouncer", "pgbouncer.ini"))
	return bounced
}
