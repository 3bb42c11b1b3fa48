package web

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// snippet is a command for a POSIX shell that fetches a version.
type snippet struct{ Title, Command string }

func snippetsFor(origin string, v *registry.Version) []snippet {
	azure := snippet{"Azure API", "curl " + shellWord(origin+"/$schemaGroups/$schemas/"+azureID(v)+"?api-version=2023-07-01")}
	if v.Schema.Format == registry.Custom {
		return []snippet{azure}
	}
	name := v.Subject.String()
	get, curl := "stempel get --url "+shellWord(origin), "curl"
	address := fmt.Sprintf("%s/subjects/%s/versions/%d", origin, url.PathEscape(name), v.Number)
	if v.Deleted {
		get, address = get+" --deleted", address+"?deleted=true"
	}
	if strings.HasPrefix(name, "-") {
		get += " --"
	}
	if name == "." || name == ".." {
		curl += " --path-as-is"
	}
	snippets := []snippet{
		{"Command line", fmt.Sprintf("%s %s %d", get, shellWord(name), v.Number)},
		{"Confluent API", curl + " " + shellWord(address)},
	}
	// Those two APIs cannot express Protobuf imports.
	if v.Schema.Format == schema.Protobuf && len(v.Schema.References) > 0 {
		return snippets
	}
	glue := fmt.Sprintf("aws glue get-schema-version --endpoint-url %s \\\n  --schema-version-id %s", shellWord(origin), v.UUID)
	return append(snippets, snippet{"Glue API", glue}, azure)
}

func azureID(v *registry.Version) string { return hex.EncodeToString(v.UUID[:]) }

// A backslash goes outside the quotes too, since fish reads it inside them.
var shellEscapes = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)

// shellWord quotes a text unless no shell would read anything into it.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + shellEscapes.Replace(text) + "'"
}
