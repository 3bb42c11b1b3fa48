package avroserde_test

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

const outsideProgram = `package main

import "github.com/stempel-registry/stempel/serde/avroserde"

func main() {
	_, written := avroserde.NewSerializer[string](nil, "\"string\"")
	_, read := avroserde.NewDeserializer[any](nil, "")
	println(written, read)
}
`

func TestAnOutsideProgramLinksNoProtobufSQLiteOrServer(t *testing.T) {
	const module = "github.com/stempel-registry/stempel"
	root, directory := st.Must(filepath.Abs("../..")), t.TempDir()
	// Our own requirements spare the go command the network.
	requirements := strings.Replace(string(st.Must(os.ReadFile(filepath.Join(root, "go.mod")))), "module "+module, "module outside", 1)
	for name, text := range map[string]string{
		"main.go": outsideProgram,
		"go.mod":  fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, module, root),
		"go.sum":  string(st.Must(os.ReadFile(filepath.Join(root, "go.sum")))),
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "go", arguments...)
		command.Dir, command.Env = directory, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	run("build", "-o", "program", ".")
	linked := run("list", "-deps", ".") + st.Must(buildinfo.ReadFile(filepath.Join(directory, "program"))).String()
	forbidden := regexp.MustCompile(`(?m)^.*(protobuf|bufbuild|sqlite|pgx|cel-go|jsonschema|stempel/internal/|runtime/cgo).*$`)
	if found := forbidden.FindAllString(linked, -1); found != nil || !strings.Contains(linked, "github.com/twmb/avro") {
		t.Errorf("links %q among:\n%s", found, linked)
	}
}
