package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// The guide's files are saved and its commands run in order; "…" stands for any text.
func TestTheExamplesInTheContractsGuide(t *testing.T) {
	doc := contentOf(t, "../../docs/contracts.md")
	r := newTopicRig(t, kfake.SeedTopics(1, "invoices"))
	r.variables["STEMPEL_URL"] = servertest.Start(t).URL
	ran := 0
	for _, block := range regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```").FindAllStringSubmatch(doc, -1) {
		if path := block[1]; block[2] != "console" {
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			save(t, path, block[3])
			continue
		}
		for _, example := range strings.Split("\n"+block[3], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(example, "\n")
			ran++
			if setting, ok := strings.CutPrefix(line, "export "); ok {
				name, value, _ := strings.Cut(setting, "=")
				r.variables[name] = value
				continue
			}
			var got outcome
			for command := range strings.SplitSeq(line, " | ") {
				if text, echoed := strings.CutPrefix(command, "echo "); echoed {
					got.stdout = strings.Trim(text, "'")
				} else {
					got = r.run(got.stdout, strings.TrimPrefix(command, "stempel "))
				}
			}
			pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*") + "$"
			if !regexp.MustCompile(pattern).MatchString(strings.TrimSpace(got.stdout + got.stderr)) {
				t.Errorf("%s prints:\n%s%s", line, got.stdout, got.stderr)
			}
		}
	}
	if want := strings.Count(doc, "\n$ "); ran == 0 || ran != want {
		t.Errorf("ran %d of %d examples", ran, want)
	}
}

func TestTheVerifyDocHasEveryFlag(t *testing.T) {
	doc := contentOf(t, "../../docs/verify.md")
	buildEveryday(Environment{}, verifyCommand)[0].Flags().VisitAll(func(flag *pflag.Flag) {
		if !isSetting(flag) && !strings.Contains(doc, "`--"+flag.Name+"`") {
			t.Errorf("the doc lacks --%s", flag.Name)
		}
	})
}
