package postgrestest

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const patience = time.Minute

// sweep runs once its input closes, which it does however the test binary ends.
const sweep = `trap '' INT TERM; read _
if pid=$(cat "$1/pid"); then kill -QUIT "$pid"; sleep 1; fi
rm -rf "$1"`

// daemon is a server program with a folder and a port of its own.
type daemon struct {
	folder string
	port   int

	sweeper *exec.Cmd
	release io.Closer

	process *os.Process // nil while it is stopped
	ended   chan struct{}
}

func newDaemon() (d *daemon, err error) {
	d = &daemon{}
	if d.port, err = freePort(); err != nil {
		return nil, err
	}
	if d.folder, err = os.MkdirTemp("", "stempel-postgres-"); err != nil {
		return nil, err
	}
	d.sweeper = exec.Command("sh", "-c", sweep, "sweep", d.folder)
	if d.release, err = d.sweeper.StdinPipe(); err != nil {
		return nil, err
	}
	return d, errors.Join(d.sweeper.Start(), handOver(d.folder))
}

// freePort keeps below the ports of outgoing connections, one of which could
// otherwise take it during a restart.
func freePort() (port int, err error) {
	for range 100 {
		port = 15000 + rand.IntN(15000)
		var listener net.Listener
		if listener, err = net.Listen("tcp", loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Addr returns the host and port.
func (d *daemon) Addr() string { return loopback(d.port) }

func (d *daemon) path(name string) string { return filepath.Join(d.folder, name) }

func (d *daemon) write(name, content string) error {
	return errors.Join(os.WriteFile(d.path(name), []byte(content), 0o600), handOver(d.path(name)))
}

// find looks where Debian keeps its programs, newest first, and then on the path.
func find(program string) (string, error) {
	places, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + program) // the pattern is sound
	slices.Reverse(places)
	for _, place := range append(places, program, "/usr/sbin/"+program) {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed", program)
}

func require(t testing.TB, program string) {
	t.Helper()
	_, err := find(program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
}

func (d *daemon) command(program string, arguments ...string) (*exec.Cmd, error) {
	path, err := find(program)
	if err != nil {
		return nil, err
	}
	command := exec.Command(path, arguments...)
	command.Dir = d.folder
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	dropRoot(command)
	return command, nil
}

func (d *daemon) run(program string, arguments ...string) error {
	command, err := d.command(program, arguments...)
	if err != nil {
		return err
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// launch starts the server, and waits until a query to the address succeeds.
func (d *daemon) launch(address, program string, arguments ...string) error {
	command, err := d.command(program, arguments...)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(d.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	d.process, d.ended = command.Process, ended
	if err := d.write("pid", strconv.Itoa(d.process.Pid)); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		select {
		case <-ended:
			return fmt.Errorf("%s has ended:\n%s", program, d.Log())
		case <-time.After(20 * time.Millisecond):
		}
		if err = execute(address, `SELECT 1`); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s does not answer: %w\n%s", program, err, d.Log())
}

// PID returns the process id of the running server.
func (d *daemon) PID() int { return d.process.Pid }

// Log returns what the server has logged.
func (d *daemon) Log() string {
	log, _ := os.ReadFile(d.path("log")) // there is none before the first start
	return string(log)
}

func (d *daemon) end(signal os.Signal) error {
	if d.process == nil {
		return nil
	}
	_ = d.process.Signal(signal) // it may have ended already
	select {
	case <-d.ended:
		d.process = nil
		return os.Remove(d.path("pid"))
	case <-time.After(patience):
		return fmt.Errorf("the server does not end:\n%s", d.Log())
	}
}

// Remove ends the server and deletes its data.
func (d *daemon) Remove() {
	_ = d.end(syscall.SIGQUIT) // the sweeper tries again
	_ = d.release.Close()
	_ = d.sweeper.Wait()
}
