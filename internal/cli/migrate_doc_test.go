package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestTheExamplesInTheMigrationGuide(t *testing.T) {
	doc := contentOf(t, "../../docs/migrate.md")
	source, target := servertest.Start(t), servertest.Start(t)
	stock(t, source, 2, 2)
	old, stempel := plainly(t, source, nil), against(t, target.URL)
	here := strings.NewReplacer("https://old.example.com", old, "http://127.0.0.1:8081", target.URL, "--from OLD", "--from "+old, "--url OLD", "--url "+source.URL)
	commands := regexp.MustCompile("(?m)^stempel (migrate --from https.*)$|`stempel (mode [^`]*|migrate --from OLD [^`]*)`").FindAllStringSubmatch(doc, -1)
	if len(commands) != 6 {
		t.Fatalf("found %q", commands)
	}
	var followed <-chan outcome
	for _, command := range commands {
		if line := here.Replace(command[1] + command[2]); strings.HasSuffix(line, "--follow") {
			followed = following(t.Context(), t, old, target)
		} else {
			stempel(strings.Fields(line)...).expect(t, exitFine)
		}
	}
	(<-followed).expect(t, exitFine, "Cut over.")
	answers(t, target, 200, "POST", "/subjects/late/versions", fixedNamed("Late"))

	if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the way back needs curl")
	}
	back := exec.CommandContext(t.Context(), "sh", "-ec", regexp.MustCompile("(?s)```sh\n(curl .*?)```").FindStringSubmatch(doc)[1])
	back.Env = []string{"PATH=" + os.Getenv("PATH"), "OLD=" + source.URL, "STEMPEL=" + target.URL, "SUBJECT=late", "VERSION=1"}
	if output, err := back.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if got := answers(t, source, 200, "GET", "/schemas/ids/5", ""); !strings.Contains(got, "Late") {
		t.Error(got)
	}
}
