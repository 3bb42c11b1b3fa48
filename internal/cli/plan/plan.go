// Package plan holds a folder of schemas against a registry or a git ref. The
// registry's own planner decides every plan: in the server if that is Stempel,
// and otherwise here, on a copy.
package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/api/native"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// Request asks for the entries' content. The plan's first steps are theirs, in order.
func Request(entries []*folder.Entry, dryRun bool) client.ApplyRequest {
	request := client.ApplyRequest{DryRun: dryRun}
	for _, entry := range entries {
		request.Subjects = append(request.Subjects, client.Desired{Subject: entry.Subject, Content: contentOf(entry), Properties: entry.Properties, Level: entry.Level, Policy: entry.Policy})
	}
	return request
}

func contentOf(entry *folder.Entry) client.Content {
	content := client.Content{Format: entry.Format, Text: entry.Text, Metadata: entry.Metadata, RuleSet: entry.RuleSet}
	for _, reference := range entry.References {
		reference.Version = cmp.Or(reference.Version, client.Latest)
		content.References = append(content.References, reference.Reference)
	}
	return content
}

// withProperties returns a copy of metadata with properties laid over it.
func withProperties(metadata *schema.Metadata, properties map[string]string) *schema.Metadata {
	if len(properties) == 0 {
		return metadata
	}
	merged := *cmp.Or(metadata, &schema.Metadata{})
	merged.Properties = maps.Collect(maps.All(merged.Properties))
	maps.Copy(merged.Properties, properties)
	return &merged
}

func hold(ctx context.Context, sandbox *registry.Sandbox, subject string, version int, c client.Content) error {
	content := registry.Content{Format: c.Format, Text: c.Text, References: c.References, Metadata: c.Metadata, Rules: c.RuleSet}
	return sandbox.Hold(ctx, registry.ParseName(subject), version, content)
}

func planIn(ctx context.Context, sandbox *registry.Sandbox, request client.ApplyRequest) (client.Plan, error) {
	decided, err := sandbox.Plan(ctx, native.Application("", request))
	plan := native.PlanBody(decided, true)
	for i := range plan.Steps {
		plan.Steps[i].ID = 0
	}
	return plan, err
}

// targetOf qualifies the subject that another refers to.
func targetOf(referrer, subject string) string {
	return folder.Qualified(subject, registry.ParseName(referrer).Context)
}

// Strays lists the subjects, in the entries' contexts and with a name that starts
// with prefix, that have no file, not even a skipped one, and that no entry refers to.
func Strays(ctx context.Context, from *client.Client, files *folder.Folder, prefix string) ([]string, error) {
	contexts, kept := map[string]bool{}, map[string]bool{}
	for _, file := range files.Uncounted {
		for _, subject := range file.Subjects {
			kept[subject] = true
		}
	}
	for _, entry := range files.Entries {
		contexts[registry.ParseName(entry.Subject).Context], kept[entry.Subject] = true, true
		for _, reference := range entry.References {
			kept[targetOf(entry.Subject, reference.Subject)] = true
		}
	}
	subjects, err := from.Subjects(ctx, client.SubjectsRequest{})
	return slices.DeleteFunc(subjects, func(subject string) bool {
		name := registry.ParseName(subject)
		return kept[name.String()] || !contexts[name.Context] || !strings.HasPrefix(name.Subject, prefix)
	}), err
}

// RefuseDamaged fails if a file that is not JSON stands for one of a registry's subjects.
func RefuseDamaged(ctx context.Context, from *client.Client, files []folder.Uncounted) error {
	if !slices.ContainsFunc(files, func(file folder.Uncounted) bool { return file.Malformed }) {
		return nil
	}
	subjects, err := from.Subjects(ctx, client.SubjectsRequest{})
	if err != nil {
		return err
	}
	return folder.Damaged(files, subjects)
}
