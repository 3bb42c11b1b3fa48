package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

var messageSchemas = files{
	"order.avsc":  `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"note","type":"string"}]}`,
	"other.avsc":  `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"},{"name":"note","type":"string"},{"name":"n","type":"int","default":0}]}`,
	"key.avsc":    `{"type":"record","name":"Key","fields":[{"name":"id","type":"long"}]}`,
	"order.json":  `{"type":"object","properties":{"id":{"type":"integer"}}}`,
	"order.proto": `syntax = "proto3"; import "money.proto"; message Order { int32 id = 1; message Line { Money price = 1; } }`,
	"money.proto": `syntax = "proto3"; message Money { int32 cents = 1; }`,
}

// messageRig runs commands against a real registry, in which orders-value has id 1.
type messageRig struct {
	*testing.T
	server    *servertest.Server
	variables map[string]string
}

func newMessageRig(t *testing.T) messageRig {
	enter(t, messageSchemas)
	server := servertest.Start(t)
	r := messageRig{t, server, map[string]string{"STEMPEL_URL": server.URL}}
	r.ok("", "register orders-value order.avsc")
	return r
}

func (r messageRig) runWith(ctx context.Context, stdin io.Reader, stdout io.Writer, line string) (status int, stderr string) {
	var errors bytes.Buffer
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	status = Run(ctx, strings.Fields(line), Environment{stdin, stdout, &errors, func(name string) string { return r.variables[name] }})
	return status, errors.String()
}

func (r messageRig) run(stdin, line string) outcome {
	var stdout bytes.Buffer
	status, stderr := r.runWith(r.Context(), strings.NewReader(stdin), &stdout, line)
	return outcome{status, stdout.String(), stderr}
}

func (r messageRig) ok(stdin, line string) string {
	r.Helper()
	got := r.run(stdin, line)
	if got.status != exitFine {
		r.Fatalf("%s: %.500v", line, got)
	}
	return got.stdout
}

func (r messageRig) prints(stdin, line, want string) {
	r.Helper()
	if got := r.ok(stdin, line); got != want {
		r.Errorf("%s prints\n%.500q, want\n%.500q", line, got, want)
	}
}

func (r messageRig) fails(stdin, line string, status int, stdout string, inStderr ...string) {
	r.Helper()
	got := r.run(stdin, line)
	if got.status != status || got.stdout != stdout {
		r.Errorf("%s: got %+v, want status %d and %q", line, got, status, stdout)
	}
	for _, part := range inStderr {
		if !strings.Contains(got.stderr, part) {
			r.Errorf("%s: %q is not in %q", line, part, got.stderr)
		}
	}
}

const (
	firstOrder  = `{"id":1,"note":"a"}` + "\n"
	secondOrder = `{"id":2,"note":"é"}` + "\n"
)

func TestEncodeAndDecode(t *testing.T) {
	r := newMessageRig(t)
	r.ok("", "register protos order.proto")
	r.ok("", "register jsons order.json")
	r.ok("", "register orders-value other.avsc")
	r.ok("", "register :.dev:keys key.avsc")
	const line = `{"price":{"cents":5}}` + "\n"
	for _, c := range []struct{ json, encode, binary, decode string }{
		{firstOrder + secondOrder, "--id 1", "AAAAAAECAmE=\nAAAAAAEEBMOp\n", ""},
		{firstOrder, "--subject orders-value --version 1 --binary hex", "0000000001020261\n", "--binary hex"},
		{firstOrder, "--subject orders-value --schema order.avsc --binary raw", "\x00\x00\x00\x00\x01\x02\x02a", "--binary raw"},
		{`{"id":1,"note":"a","n":3}` + "\n", "--subject orders-value --binary hex", "000000000502026106\n", "--binary hex"},
		{line, "--subject protos --schema order.proto --message Order.Line --binary hex", "00000000030400000a020805\n", "--binary hex"},
		{`{"id":1}` + "\n", "--subject jsons --binary raw", "\x00\x00\x00\x00\x04{\"id\":1}", "--binary raw"},
		{`{"id":1}` + "\n", "--subject :.dev:keys --binary hex", "000000000602\n", "--binary hex --subject :.dev:"},
		{firstOrder, "--schema order.avsc --id 99 --binary hex", "0000000063020261\n", "--schema order.avsc --binary hex"},
		{line, "--schema order.proto --id 99 --message Order.Line --binary hex", "00000000630400000a020805\n", "--schema order.proto --binary hex"},
		{line, "--schema order.proto --bare --message Order.Line", "CgIIBQ==\n", "--schema order.proto --bare --message Order.Line"},
	} {
		r.prints(c.json, "encode "+c.encode, c.binary)
		r.prints(c.binary, "decode "+c.decode, c.json)
	}
	r.prints("{}", "encode --schema order.proto --bare", "-\n")
	if got := r.ok("-\n-\n", "decode --schema order.proto --bare"); strings.Count(got, "}\n") != 2 {
		t.Errorf("two empty messages give %q", got)
	}
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	r := newMessageRig(t)
	for command, lines := range map[string]string{"encode --id 1": firstOrder + secondOrder, "decode": "AAAAAAECAmE=\nAAAAAAEEBMOp\n"} {
		want, windows := r.ok(lines, command), strings.ReplaceAll(lines, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		must(t, err)
		for _, saved := range []string{"\ufeff" + lines, windows, utf16, strings.ReplaceAll(lines, "\n", "\r"), "\n " + strings.TrimSpace(lines)} {
			r.prints(saved, command, want)
		}
	}
	long := `{"id":1,"note":"` + strings.Repeat("x", 1<<20) + `"}` + "\n"
	r.prints(r.ok(long, "encode --id 1"), "decode", long)
	r.fails(strings.Repeat("x", mostLineBytes+3), "encode --id 1", 2, "", "line 1 is longer than the limit of 64 MiB")

	_, stderr := r.runWith(t.Context(), iotest.OneByteReader(strings.NewReader("\r\n\r\nx\r\n")), io.Discard, "encode --id 1")
	if !strings.Contains(stderr, "line 3:") {
		t.Errorf("CRLF in pieces: %s", stderr)
	}
}

func TestMessagesNeverSteerATerminal(t *testing.T) {
	r := newMessageRig(t)
	const hostile = `{"id":1,"note":"\u001b[2J\u007f\u009b\u202e"}` + "\n"
	r.prints(r.ok(hostile, "encode --id 1"), "decode", hostile)
	if got := r.run(`{"\u001b\u009b":1}`+"\n\x1b[2J", "encode --id 1 --keep-going"); got.status != 1 || strings.ContainsAny(got.stderr, "\x1b\u009b") {
		t.Errorf("%q", got.stderr)
	}
}

func TestBadMessages(t *testing.T) {
	r := newMessageRig(t)
	const one, bad = "AAAAAAECAmE=\n", `{"id":"x"}` + "\n\n"
	r.fails(firstOrder+bad+firstOrder, "encode --id 1", 2, one, "line 2:")
	r.fails(bad+"{\n"+firstOrder, "encode --id 1 --keep-going", 1, one, "line 1: schema 1", "line 3: not one JSON value", "left out: 2")
	r.fails(`{"id":1,"note":"`+"\xe9"+`"}`, "encode --id 1", 2, "", "line 1: not one JSON value in UTF-8")
	r.fails(firstOrder, "encode --id 9 --keep-going", 2, "", "not found")
	r.fails(firstOrder, "encode --subject nothing", 2, "", `subject "nothing"`)
	r.fails(firstOrder, "encode --subject orders-value --schema other.avsc", 2, "", "no version is the schema in other.avsc")
	r.fails(firstOrder, "encode", 2, "", "--subject or --id")
	r.fails(firstOrder+firstOrder, "encode --id 1 --binary raw", 2, "", "line 2:", "one message")
	r.fails("!\nAAAAAAk=\naGVsbG8=\nAAAAAAEC\n"+one, "decode --keep-going", 1, firstOrder, "line 1: not base64", "line 2: schema 9", "line 3: message is not framed", "line 4: schema 1: message is corrupt")
	r.fails(one+"AAAAAAICAmE=", "decode --schema order.avsc", 2, firstOrder, "line 2: it has schema 2")
	r.server.Stop()
	r.fails(one+one, "decode --keep-going", 2, "", "line 1:")
}

func closedPipe(t *testing.T) *os.File {
	read, write, err := os.Pipe()
	must(t, err)
	must(t, read.Close())
	t.Cleanup(func() { write.Close() })
	return write
}

func TestAClosedPipeEndsEncodeQuietly(t *testing.T) {
	r := newMessageRig(t)
	if status, stderr := r.runWith(t.Context(), strings.NewReader(firstOrder), closedPipe(t), "encode --id 1"); status != 0 || stderr != "" {
		t.Errorf("%d: %s", status, stderr)
	}
}

func TestAFrameThatFitsTwoTypesNeedsItsName(t *testing.T) {
	r := newMessageRig(t)
	const text = `syntax = "proto3"; message M { map<string, string> m = 1; message A { int32 a = 1; } message B { int32 b = 1; } }`
	if err := os.WriteFile("nested.proto", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r.ok("", "register nested-value nested.proto")
	frame := r.ok(`{"b":7}`, "encode --subject nested-value --message M.B")
	r.fails(frame, "decode", exitCouldNotRun, "", "M.A", "M.B")
	r.prints(frame, "decode --message M.B", `{"b":7}`+"\n")
}
