package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/schema"
)

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub prints workflow commands, which GitHub Actions shows as annotations.
type GitHub struct {
	// Workspace is the root of the checkout, from which annotations name files.
	Workspace string
}

// Check prints an annotation for each finding, and one for the fix.
func (g GitHub) Check(out io.Writer, check Check) error {
	var text strings.Builder
	for _, finding := range check.Findings {
		text.WriteString(g.finding(check.Path, finding))
	}
	if check.Suggestion != "" {
		text.WriteString(g.command("notice", check.Path, check.Findings[0].Position, "Suggested fix", fixHeading+"\n"+diff(check.Path, check.Schema.Text(), check.Suggestion)))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func (g GitHub) finding(path string, finding schema.Finding) string {
	message := strings.Join(append([]string{clipped(finding.Message)}, notes(finding)...), "\n")
	kind := "warning"
	if finding.Severity == schema.Error {
		kind = "error"
	}
	return g.command(kind, path, finding.Position, clipped(string(finding.Rule)), message)
}

// Fault returns the annotation for a file that could not be parsed.
func (g GitHub) Fault(path string, at schema.Position, cause string) string {
	title := "Invalid schema"
	if folder.IsManifest(filepath.Base(path)) {
		title = "Invalid manifest"
	}
	return g.command("error", path, at, title, clipped(cause))
}

func (g GitHub) command(kind, path string, at schema.Position, title, message string) string {
	rest := fmt.Sprintf("title=%s::%s\n", propertyEscapes.Replace(title), messageEscapes.Replace(strings.TrimSuffix(message, "\n")))
	if path == "" {
		return "::" + kind + " " + rest
	}
	if full, err := filepath.Abs(path); err == nil && g.Workspace != "" {
		if inside, err := filepath.Rel(g.Workspace, full); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
	}
	place := "file=" + propertyEscapes.Replace(Plain(filepath.ToSlash(filepath.Clean(path)), "\r\n"))
	if at.Line > 0 {
		place += fmt.Sprintf(",line=%d,col=%d", at.Line, at.Column)
	}
	return "::" + kind + " " + place + "," + rest
}
