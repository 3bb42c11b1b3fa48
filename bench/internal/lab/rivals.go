package lab

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// ceilingVariable makes this program the ceiling, at the address that it holds.
const ceilingVariable = "STEMPEL_BENCH_CEILING"

// ServeCeiling starts [workload.Ceiling] as a pinned process.
func (l *Lab) ServeCeiling() (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	command, err := l.serverCommand(true, self)
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, ceilingVariable+"="+address)
	return l.launch(command, address)
}

// BecomeCeiling does not return in a process that [Lab.ServeCeiling] has started.
func BecomeCeiling() {
	if address := os.Getenv(ceilingVariable); address != "" {
		fmt.Fprintln(os.Stderr, http.ListenAndServe(address, http.HandlerFunc(workload.Ceiling)))
		os.Exit(1)
	}
}

const peerConfig = `server: {host: %q, port: %s, read_timeout: 120, write_timeout: 120}
storage: %s
compatibility: {default_level: BACKWARD}
logging: {level: error, format: json}
security: {auth: {enabled: false}}
`

// peerPostgres gives the peer two connections for each of the load's, so that none waits for one.
const peerPostgres = `{type: postgresql, postgresql: {host: %q, port: %s, database: %q, user: %q, password: %q,
  ssl_mode: disable, max_open_conns: 64, max_idle_conns: 64, conn_max_lifetime: 3600}}`

// ServePeer starts AxonOps Schema Registry, pinned and with its request log off, on
// a PostgreSQL store or else in memory.
func (l *Lab) ServePeer(store Store) (*Process, error) {
	storage := "{type: memory}"
	if store.IsPostgres() {
		database, err := url.Parse(string(store))
		if err != nil {
			return nil, err
		}
		password, _ := database.User.Password()
		storage = fmt.Sprintf(peerPostgres, database.Hostname(), database.Port(), strings.TrimPrefix(database.Path, "/"), database.User.Username(), password)
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address) // a listener has given it
	config := filepath.Join(l.folder, "peer-"+port+".yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, peerConfig, host, port, storage), 0o600); err != nil {
		return nil, err
	}
	command, err := l.serverCommand(true, l.Peer, "-config", config)
	if err != nil {
		return nil, err
	}
	return l.launch(command, address)
}
