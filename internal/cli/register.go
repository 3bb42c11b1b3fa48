package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// registrar holds what the flags of stempel register say.
type registrar struct {
	*everyday
	files          localFiles
	normalize, fix bool
}

func registerCommand(e *everyday) *cobra.Command {
	r := &registrar{everyday: e}
	command := &cobra.Command{
		Use:   "register SUBJECT FILE",
		Short: "Register the schema in a file, and all that it imports",
		Long: `Register the schema in FILE under SUBJECT. One that is there already keeps its
version and id.

The extension gives the format: .avsc, .proto or .json. Imports are read from
beside the file, then from the -I folders. Each is registered first, in SUBJECT's
context and under the name by which it is imported. The exit status is 1 if the
registry refuses the file, or an import, as incompatible.`,
		Example: `  stempel register orders-value order.avsc
  stempel register :.dev:orders-value proto/shop/order.proto -I proto
  stempel register orders-value order.json --format json | jq .id`,
		Args:              takes(2, 2),
		ValidArgsFunction: e.completes(subjectArgument, fileArgument),
		RunE:              e.connected(r.run),
	}
	r.files.declare(command)
	command.Flags().BoolVar(&r.normalize, "normalize", false, "store the normalized form")
	command.Flags().BoolVar(&r.fix, "fix", false, "after a refusal, write the suggested fix to the file")
	return command
}

// upload is a file on its way to a subject.
type upload struct {
	subject string
	file    *textfile.File
	content client.Content
	// parse is only called to quote the text in a refusal.
	parse func() (schema.Schema, error)
}

func (r *registrar) run(ctx context.Context, args []string) error {
	subject := args[0]
	loaded, err := r.files.load(ctx, args[1], "", schema.New)
	if err != nil {
		return err
	}
	for _, file := range append([]schemafile.Import{{File: loaded.File}}, loaded.Imports...) {
		// It is valid Protobuf, but a registry takes no text to mean its latest version.
		if strings.TrimSpace(file.Text) == "" {
			return fmt.Errorf("%s is empty", file.Path)
		}
	}
	format := loaded.Schema.Format()
	graph := schemafile.NewGraph(format, loaded.Source.Imports, r.files.loader.Limits.Depth)
	if err := graph.RefuseClashes(loaded.Imports); err != nil {
		return err
	}
	versions := make([]int, len(loaded.Imports))
	var direct []schema.Reference
	for i, imported := range loaded.Imports {
		content := client.Content{Format: format, Text: imported.Text}
		for _, edge := range graph.Edges[i] {
			content.References = append(content.References, schema.Reference{Name: edge.Name, Subject: loaded.Imports[edge.To].Name, Version: versions[edge.To]})
		}
		parse := func() (schema.Schema, error) { return graph.Parse(i) }
		registered, err := r.send(ctx, upload{client.ContextOf(subject) + imported.Name, imported.File, content, parse})
		if err != nil {
			return err
		}
		_, _ = io.WriteString(r.Stderr, warningsOf(imported.Path, registered)+registeredSentence(imported.Path, registered))
		if versions[i] = registered.Version; imported.Direct {
			direct = append(direct, schema.Reference{Name: imported.Name, Subject: imported.Name, Version: registered.Version})
		}
	}
	content := client.Content{Format: format, Text: loaded.Text, References: direct}
	registered, err := r.send(ctx, upload{subject, loaded.File, content, func() (schema.Schema, error) { return loaded.Schema, nil }})
	if err != nil {
		return err
	}
	return printResult(r.everyday, registered, warningsOf(loaded.Path, registered)+registeredSentence(loaded.Path, registered))
}

func (r *registrar) send(ctx context.Context, u upload) (client.Schema, error) {
	registered, err := r.registry.Register(ctx, client.RegisterRequest{Subject: u.subject, Content: u.content, Normalize: r.normalize})
	if err == nil && registered.Version == 0 {
		// Older registries answer with the id alone.
		registered, err = r.registry.Lookup(ctx, client.LookupRequest{Subject: u.subject, Content: u.content, Normalize: r.normalize})
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && errors.Is(err, client.ErrIncompatible) {
		return registered, r.refused(ctx, u, refusal)
	} else if err != nil {
		return registered, fmt.Errorf("registering %s under %s: %w", u.file.Path, u.subject, err)
	}
	return registered, nil
}

func registeredSentence(path string, s client.Schema) string {
	return plainLine("%s is %s, with id %d.", path, versionLabel(s.Subject, s.Version), s.ID)
}

func warningsOf(path string, s client.Schema) string {
	var text strings.Builder
	for _, finding := range s.Findings {
		place := path
		if finding.Line > 0 {
			place = fmt.Sprintf("%s:%d:%d", path, finding.Line, finding.Column)
		}
		text.WriteString(plainLine("%s: %s: %s: %s", place, finding.Severity, finding.Rule, finding.Message))
	}
	return text.String()
}
