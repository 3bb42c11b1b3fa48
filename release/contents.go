package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	program         = "./cmd/stempel"
	versionVariable = "github.com/stempel-registry/stempel/internal/server.releaseVersion"
)

type target struct{ system, arch string }

func (t target) goTool(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

// contents builds the program, and returns it with all else that its archive holds.
func (t target) contents(version string) ([]file, error) {
	binary, err := t.build(version)
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return nil, err
	}
	files := []file{binary, notices}
	docs, err := filepath.Glob("docs/*")
	if err != nil {
		return nil, err
	}
	paths := append([]string{"README.md", "LICENSE", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md"}, docs...)
	if t.system == "linux" {
		paths = append(paths, "release/stempel.service")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{strings.TrimPrefix(filepath.ToSlash(path), "release/"), 0o644, text})
	}
	return files, nil
}

func (t target) build(version string) (file, error) {
	folder, err := os.MkdirTemp("", "stempel-release")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(folder)
	name := "stempel"
	if t.system == "windows" {
		name += ".exe"
	}
	path := filepath.Join(folder, name)
	if _, err := t.goTool("build", "-trimpath", "-ldflags", "-s -w -X "+versionVariable+"="+version, "-o", path, program); err != nil {
		return file{}, err
	}
	binary, err := os.ReadFile(path)
	return file{name, 0o755, binary}, err
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// notices gathers the licences of the linked modules, which ask to go with a binary.
func (t target) notices() (file, error) {
	listed, err := t.goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return file{}, err
	}
	root, err := t.goTool("env", "GOROOT")
	if err != nil {
		return file{}, err
	}
	var text []byte
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq("Go "+root+"\n"+listed, "\n"))) {
		module, folder, _ := strings.Cut(line, " ")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return file{}, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return file{}, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), notice)
		}
	}
	return file{"THIRD-PARTY-LICENSES", 0o644, text}, nil
}
