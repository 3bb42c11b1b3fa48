package lab

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/stempel-registry/stempel/bench/internal/load"
)

const patience = 5 * time.Minute

// Process is a running server.
type Process struct {
	URL      string
	Endpoint load.Endpoint
	// Startup is the time from its start to its first answer.
	Startup time.Duration

	command *exec.Cmd
	log     string
	ended   chan struct{}
}

// Command returns a command that ends with the run, and that the user's own
// settings for Stempel do not reach.
func (l *Lab) Command(program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(l.Context, program, arguments...)
	command.Dir = l.folder
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "STEMPEL_") })
	return command
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// launch starts a server, and waits until it answers at the address.
func (l *Lab) launch(command *exec.Cmd, address string) (*Process, error) {
	log, err := os.CreateTemp(l.folder, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	p := &Process{URL: "http://" + address, command: command, log: log.Name(), ended: make(chan struct{})}
	if p.Endpoint, err = load.ParseEndpoint(p.URL); err != nil {
		return nil, err
	}
	start := time.Now()
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() { _ = command.Wait(); close(p.ended) }()
	l.Cleanup(p.Kill)
	probe := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	for time.Since(start) < patience {
		if answer, err := probe.Get(p.URL + "/health/ready"); err == nil {
			p.Startup = time.Since(start)
			return p, answer.Body.Close()
		}
		select {
		case <-p.ended:
			return nil, fmt.Errorf("the server has ended:\n%s", p.Log())
		case <-time.After(max(time.Millisecond, time.Since(start)/100)):
		}
	}
	return nil, fmt.Errorf("the server does not answer:\n%s", p.Log())
}

// Log returns what the process has written.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.log) // it only explains another error
	return string(log)
}

// Stop shuts the server down as an operator does, and waits for its end.
func (p *Process) Stop() error {
	err := p.command.Process.Signal(syscall.SIGTERM)
	<-p.ended
	if !p.command.ProcessState.Success() {
		err = errors.Join(err, fmt.Errorf("%v:\n%s", p.command.ProcessState, p.Log()))
	}
	return err
}

func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

// Usage is what a process has used since its start.
type Usage struct {
	CPU            time.Duration // in steps of 10 ms
	Resident, Peak int64         // bytes
}

func (p *Process) Usage() (Usage, error) {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return Usage{}, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	cpu := time.Duration(stat.CPUTime() * float64(time.Second))
	return Usage{CPU: cpu, Resident: int64(status.VmRSS), Peak: int64(status.VmHWM)}, errors.Join(statErr, statusErr)
}
