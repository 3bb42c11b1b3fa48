// Release builds the archives of a release, and their checksums. Run it at the
// top of the checkout:
//
//	go run ./release -version v1.2.3
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

var versionForm = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func main() {
	version := flag.String("version", "", "the release's `version`, such as v1.2.3")
	targets := flag.String("targets", allTargets, "the systems to build for")
	out := flag.String("out", "dist", "the `folder` for the archives")
	flag.Parse()
	if err := release(*version, strings.Split(*targets, ","), *out, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(2)
	}
}

func release(version string, targets []string, out string, progress io.Writer) error {
	if !versionForm.MatchString(version) {
		return errors.New("give a -version such as v1.2.3 or v1.2.3-rc.1")
	}
	if _, err := os.Stat(program); err != nil {
		return fmt.Errorf("run this at the top of the checkout: %w", err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, text := range targets {
		system, arch, ok := strings.Cut(text, "/")
		if !ok || system == "" || arch == "" {
			return fmt.Errorf("%q is not a target such as linux/amd64", text)
		}
		fmt.Fprintln(progress, "building", text)
		files, err := target{system, arch}.contents(version)
		if err != nil {
			return fmt.Errorf("%s: %w", text, err)
		}
		name, archive, err := pack(fmt.Sprintf("stempel_%s_%s_%s", version[1:], system, arch), files, system == "windows")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}
