package verify

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// Candidate is a proposed schema with its rules.
type Candidate struct {
	// Name is what the report calls it.
	Name     string
	Format   schema.Format
	Source   schema.Source
	RuleSet  *schema.RuleSet
	Metadata *schema.Metadata
}

// Validate refuses what could not be registered even as a first version, or a
// mistyped rule would seem to reject every message.
func (c *Candidate) Validate(ctx context.Context, limits registry.Limits) error {
	settings := registry.DefaultSettings()
	settings.Limits = limits
	sandbox := registry.NewSandbox(settings)
	// The candidate refers to all imports directly, and is parsed with them.
	var references []schema.Reference
	for i, imported := range c.Source.Imports {
		subject := fmt.Sprint("import", i)
		if err := sandbox.HoldUnread(ctx, registry.ParseName(subject), registry.Content{Format: c.Format, Text: imported.Text}); err != nil {
			return fmt.Errorf("import %s: %w", imported.Name, err)
		}
		references = append(references, schema.Reference{Name: imported.Name, Subject: subject, Version: 1})
	}
	content := client.Content{Format: c.Format, Text: c.Source.Text, References: references, Metadata: c.Metadata, RuleSet: c.RuleSet}
	decided, err := sandbox.Plan(ctx, native.Application("", client.ApplyRequest{Subjects: []client.Desired{{Subject: "candidate", Content: content}}}))
	if err != nil {
		return err
	}
	for _, step := range native.PlanBody(decided, true).Steps {
		if step.Action == client.ActionRefused {
			return errors.New(step.Message)
		}
	}
	return nil
}
