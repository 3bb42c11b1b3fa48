package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/linediff"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// differ holds what the flags of stempel diff say.
type differ struct {
	*everyday
	files     localFiles
	normalize bool
}

func diffCommand(e *everyday) *cobra.Command {
	d := &differ{everyday: e}
	command := &cobra.Command{
		Use:   "diff SUBJECT [OLD [NEW]]",
		Short: "Show how two versions, or a version and a file, differ",
		Long: `Show how two schemas differ. OLD and NEW are each a version's number, latest, or
a file. One version alone is compared with the latest, and the latest with one
file alone; with neither, the last two versions are compared.

Layout and comments do not count. Imports do, and between versions so do
metadata and rules. The exit status is 0 if they are the same and 1 if not.`,
		Example: `  stempel diff orders-value
  stempel diff orders-value 1 3
  stempel diff orders-value order.avsc`,
		Args:              takes(1, 3),
		ValidArgsFunction: e.completes(subjectArgument, fileArgument, fileArgument),
		RunE:              e.connected(d.run),
	}
	d.files.declare(command)
	command.Flags().BoolVar(&d.normalize, "normalize", false, "compare the normalized forms")
	return command
}

// diffSide is a version or a file.
type diffSide struct {
	label  string
	format schema.Format
	source schema.Source
	// version is nil for a file.
	version *client.Schema
}

func (d *differ) run(ctx context.Context, args []string) error {
	subject := args[0]
	oldName, newName, err := d.namesOf(ctx, subject, args[1:])
	if err != nil {
		return err
	}
	before, err := d.side(ctx, subject, oldName, "")
	if err != nil {
		return err
	}
	after, err := d.side(ctx, subject, newName, before.format)
	if err != nil {
		return err
	}
	unified, err := d.compare(before, after)
	if err != nil {
		return err
	}
	result := struct {
		Old  string `json:"old"`
		New  string `json:"new"`
		Same bool   `json:"same"`
		Diff string `json:"diff"`
	}{before.label, after.label, unified == "", unified}
	if err := printResult(d.everyday, result, unified); err != nil || result.Same {
		return err
	}
	return errIncompatible
}

func (d *differ) namesOf(ctx context.Context, subject string, given []string) (oldName, newName string, err error) {
	switch {
	case len(given) == 2:
		return given[0], given[1], nil
	case len(given) == 1 && namesVersion(given[0]):
		return given[0], "latest", nil
	case len(given) == 1:
		return "latest", given[0], nil
	}
	numbers, err := d.registry.Versions(ctx, client.VersionsRequest{Subject: subject})
	if err != nil {
		return "", "", err
	}
	if len(numbers) < 2 {
		return "", "", fmt.Errorf("%s has only one version: name a file to compare it with", subject)
	}
	return fmt.Sprint(numbers[len(numbers)-2]), fmt.Sprint(numbers[len(numbers)-1]), nil
}

func namesVersion(name string) bool {
	return strings.EqualFold(name, "latest") || strings.Trim(name, "0123456789") == ""
}

func (d *differ) side(ctx context.Context, subject, name string, likely schema.Format) (diffSide, error) {
	if !namesVersion(name) {
		loaded, err := d.files.load(ctx, name, likely, schema.Stored)
		if err != nil {
			return diffSide{}, err
		}
		return diffSide{label: name, format: loaded.Schema.Format(), source: loaded.Source}, nil
	}
	number, err := parseVersion(name)
	if err != nil {
		return diffSide{}, err
	}
	version, err := d.registry.Version(ctx, client.VersionRequest{Subject: subject, Version: number, Deleted: true})
	if err != nil {
		return diffSide{}, err
	}
	source, err := d.registry.Resolve(ctx, version)
	return diffSide{versionLabel(subject, version.Version), version.Format, source, &version}, err
}

// compare returns plain unified diffs: of the schemas, of each import, and of what only versions have.
func (d *differ) compare(before, after diffSide) (string, error) {
	var unified strings.Builder
	add := func(part, oldText, newText string) {
		unified.WriteString(linediff.Unified(report.Plain(before.label+part, ""), report.Plain(after.label+part, ""), oldText, newText))
	}
	if before.format != after.format {
		add(", format", plainLine("%s", before.format), plainLine("%s", after.format))
	}
	add("", d.mainText(before), d.mainText(after))
	oldImports, newImports := d.importTexts(before), d.importTexts(after)
	if before.format == schema.JSON {
		dropShared(oldImports, newImports)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(oldImports)), maps.Keys(newImports))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		add(", import "+name, oldImports[name], newImports[name])
	}
	if before.version != nil && after.version != nil {
		var texts [2]string
		for i, version := range []*client.Schema{before.version, after.version} {
			rest := client.Content{References: version.References, Metadata: version.Metadata, RuleSet: version.RuleSet}
			encoded, err := json.Marshal(rest, asRegistered, json.Deterministic(true))
			if err != nil {
				return "", err
			}
			texts[i] = plainJSON(encoded)
		}
		add(", references, metadata and rules", texts[0], texts[1])
	}
	return unified.String(), nil
}

func (d *differ) mainText(side diffSide) string {
	parsed, err := formats.Parse(side.format, side.source, schema.ParseOptions{Strictness: schema.Stored, MaxDepth: d.files.loader.Limits.Depth})
	if err != nil {
		// Another registry may hold what we cannot parse.
		return plainSchema(side.format, side.source.Text)
	}
	return d.comparable(parsed)
}

func (d *differ) importTexts(side diffSide) map[string]string {
	texts, graph := map[string]string{}, schemafile.NewGraph(side.format, side.source.Imports, d.files.loader.Limits.Depth)
	for i, imported := range side.source.Imports {
		if parsed, err := graph.Parse(i); err == nil {
			texts[imported.Name] = d.comparable(parsed)
		} else {
			texts[imported.Name] = plainSchema(side.format, imported.Text)
		}
	}
	return texts
}

func (d *differ) comparable(parsed schema.Schema) string {
	if d.normalize {
		return plainSchema(parsed.Format(), parsed.Normalized())
	}
	return plainSchema(parsed.Format(), parsed.Canonical())
}

// dropShared removes the imports that both sides have under different names:
// a registry knows a nested $ref as it is written, and a file by its path from the top.
func dropShared(oldImports, newImports map[string]string) {
	spareTexts := func(own, other map[string]string) map[string]bool {
		texts := map[string]bool{}
		for name, text := range own {
			if _, named := other[name]; !named || other[name] == text {
				texts[text] = true
			}
		}
		return texts
	}
	oldTexts, newTexts := spareTexts(oldImports, newImports), spareTexts(newImports, oldImports)
	maps.DeleteFunc(oldImports, func(name, text string) bool { return newImports[name] == "" && newTexts[text] })
	maps.DeleteFunc(newImports, func(name, text string) bool { return oldImports[name] == "" && oldTexts[text] })
}
