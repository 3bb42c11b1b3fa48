// Package peertest holds the set-up that the interop tests share.
package peertest

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"testing"
)

// Must takes a call's results directly, which leaves no room for a testing.T.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Process is somebody's client in a process of its own: a JSON line in, a JSON line out.
type Process struct {
	t        testing.TB
	requests *json.Encoder
	answers  *json.Decoder
}

// Start runs a command until the test ends.
func Start(t testing.TB, command *exec.Cmd) Process {
	t.Helper()
	command.Stderr = os.Stderr
	in, out := Must(command.StdinPipe()), Must(command.StdoutPipe())
	Check(t, command.Start())
	t.Cleanup(func() { Check(t, errors.Join(in.Close(), command.Wait())) })
	return Process{t, json.NewEncoder(in), json.NewDecoder(out)}
}

// Call returns the client's exception as an error. A process that gives no answer
// also fails the test, so that it cannot pass for a refusal.
func (p Process) Call(request, answer any) error {
	p.t.Helper()
	var line json.RawMessage
	var outcome struct{ Error string }
	err := errors.Join(p.requests.Encode(request), p.answers.Decode(&line), json.Unmarshal(line, answer), json.Unmarshal(line, &outcome))
	if err != nil {
		p.t.Errorf("the peer gave no answer: %v", err)
	} else if outcome.Error != "" {
		err = errors.New(outcome.Error)
	}
	return err
}
