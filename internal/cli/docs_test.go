package cli

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// codeBlock has the name of a file, if the line before gives one, the language and the text.
var codeBlock = regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w*)\n(.*?)```")

func docPage(t *testing.T, name string) string { return contentOf(t, "../../docs/"+name) }

// TestTheExamplesInTheDocs follows each page from the top, with an empty registry and
// broker: it saves the named files, and runs the console blocks. "…" stands for any text.
func TestTheExamplesInTheDocs(t *testing.T) {
	paths, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	followed := 0
	for _, path := range paths {
		doc := contentOf(t, path)
		if !strings.Contains(doc, "\n$ stempel ") {
			continue
		}
		followed++
		t.Run(filepath.Base(path), func(t *testing.T) {
			r, ran := newPageReader(t), 0
			for _, block := range codeBlock.FindAllStringSubmatch(doc, -1) {
				if file, language, text := block[1], block[2], block[3]; language == "console" {
					for _, example := range strings.Split("\n"+text, "\n$ ")[1:] {
						r.try(example)
						ran++
					}
				} else if file != "" {
					must(t, os.MkdirAll(filepath.Dir(file), 0o700))
					save(t, file, text)
				}
			}
			if want := strings.Count(doc, "\n$ "); ran != want {
				t.Errorf("ran %d of %d examples", ran, want)
			}
		})
	}
	if followed == 0 {
		t.Error("no page has examples")
	}
}

type pageReader struct {
	*testing.T
	server    *servertest.Server
	variables map[string]string
}

func newPageReader(t *testing.T) pageReader {
	enter(t, nil)
	folder, err := os.Getwd()
	must(t, err)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DefaultNumPartitions(1))
	must(t, err)
	t.Cleanup(cluster.Close)
	server := servertest.Start(t, servertest.WithAdminKey)
	return pageReader{t, server, map[string]string{
		"STEMPEL_URL": server.URL, "STEMPEL_TOKEN": servertest.AdminKey, "STEMPEL_BROKERS": cluster.ListenAddrs()[0], "GITHUB_WORKSPACE": folder,
	}}
}

// try runs an example's first line, and expects the rest on the terminal.
func (r pageReader) try(example string) {
	line, shown, _ := strings.Cut(example, "\n")
	var terminal bytes.Buffer
	piped := new(bytes.Buffer)
	commands := strings.Split(line, " | ")
	for _, command := range commands[:len(commands)-1] {
		stdin := piped
		piped = new(bytes.Buffer)
		r.run(command, stdin, piped, &terminal)
	}
	status := r.run(commands[len(commands)-1], piped, &terminal, &terminal)
	if status == exitCouldNotRun && !strings.Contains(shown, "stempel: ") {
		r.Errorf("%s could not run:\n%s", line, &terminal)
	}
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*") + "$"
	if !regexp.MustCompile(pattern).MatchString(strings.TrimSpace(terminal.String())) {
		r.Errorf("%s prints:\n%s", line, &terminal)
	}
}

func (r pageReader) run(command string, stdin io.Reader, stdout, stderr *bytes.Buffer) (status int) {
	switch program, args, _ := strings.Cut(strings.ReplaceAll(command, "'", ""), " "); program {
	case "export":
		name, value, _ := strings.Cut(args, "=")
		r.variables[name] = value
	case "echo":
		stdout.WriteString(args)
	case "curl":
		_, body := r.server.As(servertest.AdminKey).Send("GET", strings.TrimPrefix(args, "http://127.0.0.1:8081"), "")
		stdout.WriteString(body)
	case "stempel":
		return Run(r.Context(), strings.Fields(args), Environment{stdin, stdout, stderr, func(name string) string { return r.variables[name] }})
	default:
		r.Fatalf("cannot run %s", command)
	}
	return exitFine
}

func TestTheDocsNameEveryFlag(t *testing.T) {
	pages := map[string]string{
		"check": "check.md", "verify": "verify.md", "search": "tags.md", "audit": "audit.md", "migrate": "migrate.md",
		"plan": "git.md", "apply": "git.md", "pull": "git.md", "undelete": "stempel-api.md", "watch": "stempel-api.md",
		"encode": "messages.md", "decode": "messages.md", "produce": "messages.md", "consume": "messages.md",
	}
	settings := docPage(t, "settings.md") + docPage(t, "commands.md") + docPage(t, "messages.md")
	for _, command := range newRoot(Environment{}).Commands() {
		name := cmp.Or(pages[command.Name()], "commands.md")
		doc := docPage(t, name)
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			mention := regexp.MustCompile("`--" + flag.Name + "[`\\[ ]|\\| `" + flag.Name + "` \\|")
			if !flag.Hidden && !mention.MatchString(doc) && (!isSetting(flag) || !mention.MatchString(settings)) {
				t.Errorf("%s lacks %s --%s", name, command.Name(), flag.Name)
			}
		})
	}
}
