package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// The doc's commands run in order on its files; "…" stands for any text.
func TestTheExamplesInTheCheckDoc(t *testing.T) {
	doc := contentOf(t, "../../docs/check.md")
	tree := files{}
	for _, file := range regexp.MustCompile("(?s)`([^`\n]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(doc, -1) {
		tree[file[1]] = file[2]
	}
	enter(t, tree)
	ran := 0
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(doc, -1) {
		for _, example := range strings.Split(block[1], "$ stempel check ")[1:] {
			args, shown, _ := strings.Cut(example, "\n")
			got := check(t, strings.Fields(args)...)
			if !regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(shown), "…", ".*") + "$").MatchString(got.stdout + got.stderr) {
				t.Errorf("stempel check %s prints:\n%s%s", args, got.stdout, got.stderr)
			}
			ran++
		}
	}
	if want := strings.Count(doc, "\n$ "); ran == 0 || ran != want {
		t.Errorf("ran %d of %d examples", ran, want)
	}
	checkCommand(Environment{}).Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && !strings.Contains(doc, "`--"+flag.Name+"`") {
			t.Errorf("the doc lacks --%s", flag.Name)
		}
	})
}
