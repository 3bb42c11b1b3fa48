package lab

import (
	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

// Options say how Stempel is started.
type Options struct {
	Store  Store // a new SQLite file if empty
	Pinned bool  // to one core; see [Lab.PinLoad]
	Flags  []string
	Env    []string // as NAME=value
}

// Server is a running Stempel. To restart it, stop it and serve its Options again.
type Server struct {
	*Process
	Options
}

// Serve starts Stempel on a free port, and returns once it is ready.
func (l *Lab) Serve(options Options) (*Server, error) {
	address, err := freeAddress()
	if err == nil && options.Store == "" {
		options.Store, err = l.SQLite()
	}
	if err != nil {
		return nil, err
	}
	command, err := l.serverCommand(options.Pinned, l.Stempel, append([]string{"serve", "--listen", address, "--store", string(options.Store)}, options.Flags...)...)
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, options.Env...)
	process, err := l.launch(command, address)
	if err != nil {
		return nil, err
	}
	return &Server{process, options}, nil
}

// Fill registers new subjects in the three formats, each with a number of versions of about 1 KB.
func (l *Lab) Fill(s *Server, subjects, versionsEach int) ([]*corpus.Subject, error) {
	plan := l.Plan()
	filled := corpus.Subjects(subjects, plan.SchemaBytes)
	return filled, s.Target("Stempel").Fill(plan, filled, versionsEach)
}

// Target returns the server as one for the six workloads.
func (p *Process) Target(name string) *workload.Target {
	return &workload.Target{Name: name, Server: p.Endpoint}
}
