package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/verify"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// loadCandidate takes what a proposal leaves out from the latest version, as a registration does.
func (v *verifier) loadCandidate(ctx context.Context, latest client.Schema) (_ *verify.Candidate, err error) {
	if v.candidate == "" && !v.tryLatest {
		return nil, nil
	}
	c := &verify.Candidate{
		Name: cmp.Or(v.candidate, versionLabel(latest.Subject, latest.Version)), Format: latest.Format, RuleSet: latest.RuleSet, Metadata: latest.Metadata,
	}
	if c.Source, err = v.registry.Resolve(ctx, latest); err != nil || v.tryLatest {
		return c, err
	}
	if folder.IsManifest(filepath.Base(v.candidate)) {
		err = v.proposeFolder(ctx, c, latest.Subject)
	} else {
		err = v.proposeFile(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	if err := c.Validate(ctx, v.files.loader.Limits); err != nil {
		return nil, fmt.Errorf("%s: %w", v.candidate, err)
	}
	return c, nil
}

func (v *verifier) proposeFile(ctx context.Context, c *verify.Candidate) error {
	extension := strings.ToLower(filepath.Ext(v.candidate))
	if isYAML := extension == ".yaml" || extension == ".yml"; v.files.format == "" && (isYAML || extension == ".json") {
		file, err := textfile.Read(v.candidate, v.files.loader.Limits.SchemaBytes)
		if err != nil {
			return err
		}
		if isYAML || holdsRules(file.Text) {
			if c.RuleSet, err = parseRuleSet(file.Text, isYAML); err != nil {
				return fmt.Errorf("%s is not a set of rules, with a list domainRules: %w", v.candidate, err)
			}
			return nil
		}
	}
	loaded, err := v.files.load(ctx, v.candidate, "", schema.New)
	if err == nil {
		c.Format, c.Source = loaded.Schema.Format(), loaded.Source
	}
	return err
}

func holdsRules(text string) bool {
	var members map[string]jsontext.Value
	return json.Unmarshal([]byte(text), &members) == nil &&
		slices.ContainsFunc([]string{"ruleSet", "domainRules", "encodingRules", "migrationRules"}, func(name string) bool { return members[name] != nil })
}

// parseRuleSet takes a rule set alone, or as the ruleSet of a request.
func parseRuleSet(text string, isYAML bool) (*schema.RuleSet, error) {
	encoded := []byte(text)
	if isYAML {
		var document any
		err := yaml.Unmarshal(encoded, &document)
		if err == nil {
			encoded, err = json.Marshal(document)
		}
		if err != nil {
			return nil, err
		}
	}
	var file struct {
		Bare    schema.RuleSet  `json:",embed"`
		Wrapped *schema.RuleSet `json:"ruleSet"`
	}
	if err := json.Unmarshal(encoded, &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	set := cmp.Or(file.Wrapped, &file.Bare)
	if len(set.DomainRules)+len(set.EncodingRules)+len(set.MigrationRules) == 0 {
		return nil, errors.New("it has no rule")
	}
	return set, nil
}

func (v *verifier) proposeFolder(ctx context.Context, c *verify.Candidate, subject string) error {
	if _, err := os.Stat(v.candidate); err != nil {
		return err
	}
	dir := filepath.Dir(v.candidate)
	files, err := folder.Load(os.DirFS(dir), folder.Options{Dir: dir, Limits: v.files.loader.Limits})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(files.Entries, func(e *folder.Entry) bool { return e.Subject == subject || e.Subject == v.Subject })
	if at < 0 {
		return fmt.Errorf("no file in %s has the subject %q", dir, subject)
	}
	entry := files.Entries[at]
	c.Format, c.Source = entry.Format, schema.Source{Text: entry.Text}
	c.RuleSet, c.Metadata = cmp.Or(entry.RuleSet, c.RuleSet), cmp.Or(entry.Metadata, c.Metadata)
	return v.gatherImports(ctx, entry, &c.Source)
}

// gatherImports asks the registry for what is pinned, or is not in the folder.
func (v *verifier) gatherImports(ctx context.Context, entry *folder.Entry, into *schema.Source) error {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(into.Imports, func(i schema.Import) bool { return i.Name == name })
	}
	for _, reference := range entry.References {
		switch {
		case !lacks(reference.Name):
		case reference.Entry != nil:
			if err := v.gatherImports(ctx, reference.Entry, into); err != nil {
				return err
			}
			into.Imports = append(into.Imports, schema.Import{Name: reference.Name, Text: reference.Entry.Text})
		default:
			reference.Version = cmp.Or(reference.Version, client.Latest)
			held, err := v.registry.Resolve(ctx, client.Schema{Subject: entry.Subject, Content: client.Content{References: []schema.Reference{reference.Reference}}})
			if err != nil {
				return err
			}
			into.Imports = append(into.Imports, slices.DeleteFunc(held.Imports, func(i schema.Import) bool { return !lacks(i.Name) })...)
		}
	}
	return nil
}
