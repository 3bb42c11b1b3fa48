// Package commands times each command of the stempel binary, and the Go client.
package commands

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/client"
)

// scene is some commands that share their data.
type scene struct {
	size, least int
	unit        string
	play        func(*stage) error
}

var scenes = []scene{
	{100, 2, "KB", oneFile},
	{100, 2, "imports", manyImports},
	{1000, 10, "files", wholeFolder},
	{1000, 2, "versions of a subject", longHistory},
	{10_000, 20, "versions", wholeRegistry},
	{50_000, 10, "messages", messages},
}

// Run is the section.
func Run(l *lab.Lab) error {
	l.Printf("Each command is a process, timed from its start to its end against a server on SQLite. Memory is the command's own peak. " +
		"In the larger folder a file also has about twice as many imports, direct or not.")
	table := l.Table("Command", "Usual size", "Time", "Memory", "At ten times the size", "Memory", "Ratio", "The job needs")
	var failures []error
	for _, s := range scenes {
		size := l.Size(s.size, s.least)
		usual, usualErr := s.at(l, size)
		large, largeErr := s.at(l, 10*size)
		failures = append(failures, usualErr, largeErr)
		for i := range min(len(usual), len(large)) {
			a, b := usual[i], large[i]
			table.Row(a.name, lab.Count(size)+" "+s.unit, lab.Time(a.took), lab.Bytes(a.peak), lab.Time(b.took), lab.Bytes(b.peak),
				lab.Number(float64(b.took)/float64(a.took)), fmt.Sprint(a.needs))
		}
	}
	table.Print()
	return errors.Join(append(failures, clientCalls(l))...)
}

// at gives the scene a lab of its own, so that its servers and files go with it.
func (s scene) at(l *lab.Lab, size int) (figures []figure, err error) {
	l.Logf("%s %s", lab.Count(size), s.unit)
	err = lab.Run(l.Context, l.Settings, func(l *lab.Lab) (err error) {
		on := &stage{Lab: l, size: size}
		if on.folder, err = l.Folder(); err != nil {
			return err
		}
		if on.server, err = l.Serve(lab.Options{}); err != nil {
			return err
		}
		err = s.play(on)
		figures = on.figures
		return err
	})
	return figures, err
}

// stage is a scene at one size.
type stage struct {
	*lab.Lab
	size    int
	folder  string
	server  *lab.Server
	figures []figure
}

type figure struct {
	job
	took time.Duration
	peak int64
}

// The ratios that a job needs at ten times the size.
const (
	constant = 1
	linear   = 10
)

// job is one command line, and what it must answer.
type job struct {
	// name is empty for a job that only prepares others.
	name  string
	needs int
	args  string
	// repeatable jobs are timed several times.
	repeatable bool
	status     int
	// says is a part of the output or of the progress.
	says string
	// lines, if set, is how many the output has.
	lines int
	// into names a file that keeps the output for later jobs.
	into string
}

// do runs jobs in the stage's folder, and against its server unless they name another.
func (s *stage) do(jobs ...job) error {
	for _, j := range jobs {
		f := figure{job: j}
		var times []time.Duration
		for spent := time.Duration(0); len(times) == 0 || j.repeatable && spent < s.Duration(200*time.Millisecond); {
			took, peak, err := s.once(j)
			if err != nil {
				return fmt.Errorf("stempel %.200s: %w", j.args, err)
			}
			times, spent, f.peak = append(times, took), spent+took, max(f.peak, peak)
		}
		if f.took = load.Median(times); j.name != "" {
			s.figures = append(s.figures, f)
		}
	}
	return nil
}

func (s *stage) once(j job) (took time.Duration, peak int64, err error) {
	output, err := os.Create(s.path(cmp.Or(j.into, "output")))
	if err != nil {
		return 0, 0, err
	}
	defer output.Close()
	var progress bytes.Buffer
	command := s.Command(s.Stempel, strings.Fields(j.args)...)
	command.Dir, command.Stdout, command.Stderr = s.folder, output, &progress
	command.Env = append(command.Env, "STEMPEL_URL="+s.server.URL)
	if took, peak, err = watch(command); command.ProcessState == nil {
		return 0, 0, err
	}
	printed, err := os.ReadFile(output.Name())
	switch status, lines := command.ProcessState.ExitCode(), bytes.Count(printed, []byte("\n")); {
	case err != nil:
	case status != j.status:
		err = fmt.Errorf("exit status %d: %.500s%.500s", status, printed, &progress)
	case j.lines > 0 && lines != j.lines:
		err = fmt.Errorf("%d lines, want %d", lines, j.lines)
	case !bytes.Contains(printed, []byte(j.says)) && !strings.Contains(progress.String(), j.says):
		err = fmt.Errorf("no %q in: %.500s%.500s", j.says, printed, &progress)
	}
	return took, peak, err
}

// watch samples the peak while the command runs: the one in its rusage would be
// at least that of this process, which started it.
func watch(command *exec.Cmd) (took time.Duration, peak int64, err error) {
	start := time.Now()
	if err := command.Start(); err != nil {
		return 0, 0, err
	}
	ended := make(chan error)
	go func() {
		err := command.Wait()
		took = time.Since(start)
		ended <- err
	}()
	process, _ := procfs.NewProc(command.Process.Pid) // it may have ended already
	for {
		if status, err := process.NewStatus(); err == nil {
			peak = max(peak, int64(status.VmHWM))
		}
		select {
		case err := <-ended:
			return took, peak, err
		case <-time.After(max(time.Millisecond, time.Since(start)/200)):
		}
	}
}

func (s *stage) path(name string) string { return filepath.Join(s.folder, name) }

func (s *stage) write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o700), os.WriteFile(s.path(name), []byte(text), 0o600))
}

func clientOf(l *lab.Lab, server *lab.Server) (*client.Client, error) {
	registry, err := client.New(client.Options{URLs: []string{server.URL}})
	if err == nil {
		l.Cleanup(registry.Close)
	}
	return registry, err
}
