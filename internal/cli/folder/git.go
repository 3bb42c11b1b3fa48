package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"testing/fstest"
	"unicode"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/textfile"
)

// AtRef returns the schema files and manifests that options.Dir had at a git
// ref. A folder that the ref lacks is empty, as is HEAD before the first commit.
func AtRef(ctx context.Context, ref string, options Options) (Files, error) {
	if ref == "" || strings.HasPrefix(ref, "-") || strings.Contains(ref, ":") || strings.ContainsFunc(ref, unicode.IsControl) {
		return nil, fmt.Errorf("%q is not a git ref: give a branch, a tag or a commit", ref)
	}
	dir := cmp.Or(options.Dir, ".")
	var listing []byte
	err := git(ctx, dir, "", func(out *bufio.Reader) (err error) {
		listing, err = io.ReadAll(out)
		return err
	}, "ls-tree", "-r", "-z", ref)
	if err != nil && (ref != "HEAD" || !awaitsFirstCommit(ctx, dir)) {
		return nil, fmt.Errorf("reading git:%s: %w\nIn a shallow clone, fetch the ref first", ref, err)
	}
	var names []string
	var requests strings.Builder
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		if len(fields) != 3 || fields[1] != "blob" || schemafile.FormatOf(name) == "" && !IsManifest(path.Base(name)) {
			continue
		}
		object := fields[2]
		if isLink := fields[0] == "120000"; isLink && !strings.ContainsFunc(name, unicode.IsControl) {
			object = ref + ":./" + name
		}
		names = append(names, name)
		requests.WriteString(object + "\n")
	}
	files, most := Files{}, textfile.MostRaw(options.limits().SchemaBytes)
	err = git(ctx, dir, requests.String(), func(out *bufio.Reader) error {
		for _, name := range names {
			content, isFile, err := readObject(out, most)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if isFile {
				files[name] = &fstest.MapFile{Data: content}
			}
		}
		return nil
	}, "cat-file", "--batch", "--follow-symlinks")
	if err != nil {
		return nil, fmt.Errorf("reading git:%s: %w", ref, err)
	}
	return files, nil
}

// awaitsFirstCommit reports whether HEAD names a branch that does not exist yet.
func awaitsFirstCommit(ctx context.Context, dir string) bool {
	succeeds := func(args ...string) bool {
		return git(ctx, dir, "", func(*bufio.Reader) error { return nil }, args...) == nil
	}
	return succeeds("symbolic-ref", "-q", "HEAD") && !succeeds("rev-parse", "-q", "--verify", "HEAD")
}

// readObject reads one answer of cat-file, and keeps at most so many bytes. A
// link that leads nowhere, or out of the repository, is no file.
func readObject(out *bufio.Reader, most int64) (content []byte, isFile bool, err error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return nil, false, err
	}
	fields := strings.Fields(header)
	if len(fields) < 2 {
		return nil, false, fmt.Errorf("git answers %q", header)
	}
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil {
		return nil, false, fmt.Errorf("git answers %q", header)
	}
	content = make([]byte, min(size, most))
	if _, err := io.ReadFull(out, content); err != nil {
		return nil, false, err
	}
	_, err = out.Discard(int(size) - len(content) + len("\n"))
	return content, fields[1] == "blob", err
}

func git(ctx context.Context, dir, input string, read func(*bufio.Reader) error, args ...string) error {
	command := exec.CommandContext(ctx, "git", args...)
	var complaint bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(input), &complaint
	// In a hook git sets these, and would then take dir for the top of the work tree.
	for _, variable := range command.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "GIT_DIR" && name != "GIT_WORK_TREE" {
			command.Env = append(command.Env, variable)
		}
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	_, _ = io.Copy(io.Discard, out)
	if err := command.Wait(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return readErr
}
