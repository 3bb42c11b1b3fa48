package folder

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func commitAll(t testing.TB, dir string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	for _, args := range []string{"init -q", "add -A", "-c user.name=n -c user.email=n@example.com -c commit.gpgsign=false commit -qm all"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
}

func TestAFolderAtARef(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "mes schémas")
	must(t, os.CopyFS(top, tree{"mes schémas/a b/é.avsc": record("A", "B"), "mes schémas/stempel.yaml": "level: FULL", "shared/b.avsc": record("B")}.fs()))
	must(t, os.Symlink("../shared/b.avsc", filepath.Join(dir, "b.avsc")))
	commitAll(t, top)
	const want = "b FULL\né FULL B=b"
	if got := summary(os.DirFS(dir), Options{Dir: dir}); got != want {
		t.Errorf("the disk has\n%s", got)
	}
	must(t, os.RemoveAll(filepath.Join(dir, "a b")))
	must(t, os.Mkdir(filepath.Join(top, "new"), 0o755))
	t.Setenv("GIT_DIR", filepath.Join(top, ".git"))
	for dir, want := range map[string]string{dir: want, filepath.Join(top, "new"): ""} {
		files, err := AtRef(t.Context(), "HEAD", Options{Dir: dir})
		must(t, err)
		if got := summary(files, Options{Dir: dir}); got != want {
			t.Errorf("HEAD has in %s\n%s", dir, got)
		}
	}
	for _, ref := range []string{"", "--name-only", "HEAD\nHEAD", "HEAD:shared", "no such branch"} {
		if _, err := AtRef(t.Context(), ref, Options{Dir: dir}); err == nil {
			t.Errorf("%q was taken for a ref", ref)
		}
	}
}

func TestHeadIsEmptyBeforeTheFirstCommit(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	if _, err := AtRef(t.Context(), "HEAD", options); err == nil {
		t.Error("a folder outside any repository has a HEAD")
	}
	must(t, os.CopyFS(options.Dir, tree{"a.avsc": record("A")}.fs()))
	commitAll(t, options.Dir)
	must(t, exec.Command("git", "-C", options.Dir, "checkout", "-q", "--orphan", "unborn").Run())
	files, err := AtRef(t.Context(), "HEAD", options)
	must(t, err)
	if got := summary(files, options); got != "" {
		t.Errorf("HEAD has %s", got)
	}
	if _, err := AtRef(t.Context(), "mian", options); err == nil {
		t.Error("a mistyped branch passes as empty")
	}
}
