//go:build unix

package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// asStempel makes the test binary run as the program.
const asStempel = "RUN_AS_STEMPEL"

func TestMain(m *testing.M) {
	if os.Getenv(asStempel) != "" {
		main()
	}
	m.Run()
}

func stempel(t *testing.T, folder string, args ...string) *exec.Cmd {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = folder, append(os.Environ(), asStempel+"=1", "STEMPEL_LISTEN=127.0.0.1:0")
	return command
}

// serve starts a registry in folder, and returns it with its address.
func serve(t *testing.T, folder string) (*exec.Cmd, string) {
	command := stempel(t, folder, "serve")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
	if address == "" {
		t.Fatalf("the server said: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return command, address
}

func shell(t *testing.T, script, address string) string {
	if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") == "" {
		t.Skip("curl is not installed")
	}
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(script, "localhost:8081", address)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// TestTheReadmeStory runs the README's curl lines. What follows "# →" in them
// must be in the output, in that order.
func TestTheReadmeStory(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	story := regexp.MustCompile("(?s)```sh\n(R=.*?)```").FindStringSubmatch(string(readme))[1]
	folder := t.TempDir()
	server, address := serve(t, folder)
	output := shell(t, story, address)
	for _, shown := range regexp.MustCompile(`# → (.*)`).FindAllStringSubmatch(story, -1) {
		for part := range strings.SplitSeq(shown[1], "…") {
			_, rest, found := strings.Cut(output, part)
			if !found {
				t.Fatalf("the README shows %s, but the output goes on: %s", part, output)
			}
			output = rest
		}
	}

	second, err := stempel(t, folder, "serve").CombinedOutput()
	if err == nil || !strings.Contains(string(second), "stempel.db") {
		t.Errorf("a second server on the same file: %v, %s", err, second)
	}

	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		if got := shell(t, "curl -s localhost:8081/subjects/klanten-value/versions", address); got != "[1,2]" {
			t.Errorf("the versions are %s", got)
		}
		if err := server.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := server.Wait(); signal == syscall.SIGKILL {
			server, address = serve(t, folder)
		} else if err != nil {
			t.Errorf("after SIGTERM: %v", err)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(folder, "*")); len(files) != 1 {
		t.Errorf("a clean stop leaves one file, not %v", files)
	}
}

// TestTheSecurityGuide runs the guide's shell blocks as one script.
func TestTheSecurityGuide(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	guide, err := os.ReadFile("../../docs/security.md")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.Symlink(stempel(t, folder).Path, filepath.Join(folder, "stempel")); err != nil {
		t.Fatal(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	t.Chdir(folder)
	t.Setenv(asStempel, "1")
	// The trap stops the server if a step fails.
	script := "export PATH=$PWD:$PATH\ntrap 'kill $! 2>/dev/null || true; wait' EXIT\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		script += strings.ReplaceAll(block[1], "127.0.0.1:8081", free.Addr().String())
	}
	output := shell(t, script, "")
	if !regexp.MustCompile(`(?s)"status":"up".*"id":1,.*"error_code":401.*shop +confluent +version.registered`).MatchString(output) {
		t.Errorf("the guide prints:\n%s", output)
	}
}
