package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/web/fields"
	"github.com/stempel-registry/stempel/internal/web/source"
	"github.com/stempel-registry/stempel/schema"
)

const (
	// foldedSourceBytes is the size from which a source starts closed, since a browser is slow to lay it out.
	foldedSourceBytes = 48 << 10
	shownSymbols      = 40
	// fieldsToAList is the batch that a browser lays out when it comes into view.
	fieldsToAList = 100
)

type schemaView struct {
	*registry.Version
	// Older and Newer may be nil.
	Older, Newer, Latest *registry.Version
	IsAlias              bool
	Details              registry.Details
	Labels               []registry.Label
	Tree                 fields.Tree
	// NoTree is the reason why there is none.
	NoTree      string
	Source      registry.Text
	Holding     registry.Terms
	IsDisabled  bool
	LevelOrigin string
	Snippets    []snippet
}

func (c *call) showSchema() error {
	versions, err := c.storedVersions()
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return c.render(c.subjectFrame(tabSchema), withoutVersions())
	}
	place, err := c.placeAsked(versions, "version", versions.latestPlace())
	if err != nil {
		return err
	}
	v, view := versions[place], c.View()
	page := schemaView{
		Version: v, Latest: versions[versions.latestPlace()], IsAlias: v.Subject != c.subject, Labels: view.Labels(v),
		Source: c.Registry.Submitted(c.Context(), v), LevelOrigin: levelOrigin(view.Snapshot, v.Subject), Snippets: snippetsFor(c.origin(), v),
	}
	page.Source.Text = source.LaidOut(v.Schema.Format, page.Source.Text)
	_, page.Holding = view.TermsOf(v.Subject)
	if place > 0 {
		page.Older = versions[place-1]
	}
	if place+1 < len(versions) {
		page.Newer = versions[place+1]
	}
	// A soft-deleted or Custom subject has no description.
	if info, err := view.DescribeSubject(v.Subject); err == nil {
		page.Details, page.IsDisabled = info.Details, info.Disabled
	}
	structure, reason, err := c.structureOf(v)
	if err != nil {
		return err
	}
	if page.NoTree = reason; structure != nil {
		page.Tree = fields.TreeOf(structure, v.Schema.Metadata)
	}
	return c.render(c.subjectFrame(tabSchema), schemaPage(page))
}

func levelOrigin(s *registry.Snapshot, name registry.Name) string {
	_, scope := s.LevelSource(name)
	switch {
	case scope == registry.Name{}:
		return "the server's default"
	case scope == name:
		return "set on this subject"
	case scope.Context == registry.GlobalContext:
		return "inherited from the config of all contexts"
	case scope.Context == registry.DefaultContext:
		return "inherited from the default context"
	}
	return "inherited from the context " + scope.Context
}

// withoutSecrets masks the properties that the metadata calls sensitive.
func withoutSecrets(metadata *schema.Metadata) *schema.Metadata {
	if metadata == nil {
		return nil
	}
	shown := *metadata
	shown.Properties = maps.Clone(metadata.Properties)
	for _, name := range metadata.Sensitive {
		if _, ok := shown.Properties[name]; ok {
			shown.Properties[name] = "(sensitive)"
		}
	}
	return &shown
}

type namedValue struct{ Name, Value string }

func inOrder(values map[string]string) (listed []namedValue) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		listed = append(listed, namedValue{name, values[name]})
	}
	return listed
}

// contractFacts lists the terms, and then the other properties.
func contractFacts(metadata *schema.Metadata) []namedValue {
	if metadata == nil {
		return nil
	}
	terms, properties := metadata.Terms(), withoutSecrets(metadata).Properties
	for _, name := range []string{schema.OwnerProperty, schema.ContactProperty, schema.FreshnessProperty, schema.ChangeProcedureProperty} {
		delete(properties, name)
	}
	facts := []namedValue{{"Owner", terms.Owner}, {"Contact", terms.Contact}, {"Freshness", terms.Freshness}, {"To change it", terms.ChangeProcedure}}
	facts = slices.DeleteFunc(facts, func(fact namedValue) bool { return fact.Value == "" })
	return append(facts, inOrder(properties)...)
}

func ruleFacts(rule schema.DataRule) []namedValue {
	facts := []namedValue{{"Tags", strings.Join(rule.Tags, ", ")}, {"On success", rule.OnSuccess}, {"On failure", rule.OnFailure}}
	return append(slices.DeleteFunc(facts, func(fact namedValue) bool { return fact.Value == "" }), inOrder(rule.Params)...)
}

func symbolList(symbols []string) string {
	if len(symbols) <= shownSymbols {
		return strings.Join(symbols, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(symbols[:shownSymbols], ", "), len(symbols)-shownSymbols)
}

func recordAnchor(record *fields.Record) string { return fmt.Sprint("type-", record.Number) }

// shortName leaves out the namespace, which the field's type shows.
func shortName(record *fields.Record) string {
	if !record.Named {
		return record.Name
	}
	return record.Name[strings.LastIndexByte(record.Name, '.')+1:]
}
