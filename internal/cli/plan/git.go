package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder"
	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Git plans against a folder as it was at a ref, as if that were each subject's only version.
type Git struct {
	Ref     string
	Options folder.Options
	// Present is the whole folder as it is now.
	Present  *folder.Folder
	Settings registry.Settings
	Note     func(format string, args ...any)
}

// Apply only ever plans.
func (g Git) Apply(ctx context.Context, request client.ApplyRequest) (client.Plan, error) {
	old, err := g.load(ctx)
	if err != nil {
		return client.Plan{}, err
	}
	var existing []string
	for _, entry := range old.Entries {
		existing = append(existing, entry.Subject)
	}
	if err := folder.Damaged(g.Present.Uncounted, existing); err != nil {
		return client.Plan{}, err
	}
	sandbox, present := registry.NewSandbox(g.Settings), map[string]*folder.Entry{}
	for _, entry := range g.Present.Entries {
		present[entry.Subject] = entry
	}
	asked := map[string]bool{}
	for _, desired := range request.Subjects {
		asked[desired.Subject] = true
	}
	// To hold a file is to parse it, so those that have no bearing stay out.
	tied, _ := Scope(old.Entries, func(entry *folder.Entry) bool { return asked[entry.Subject] })
	wasPinned := map[string]bool{}
	for _, entry := range tied {
		content := contentOf(entry)
		content.Metadata = withProperties(content.Metadata, entry.Properties)
		if err := hold(ctx, sandbox, entry.Subject, 1, content); ctx.Err() != nil {
			return client.Plan{}, context.Cause(ctx)
		} else if err != nil && refersOutside(entry) {
			wasPinned[entry.Subject] = true
		} else if err != nil {
			g.leaveOut(entry.Path + ": " + err.Error())
		}
		sandbox.Configure(registry.ParseName(entry.Subject), registry.Config{Level: entry.Level, Policy: entry.Policy}, "")
	}
	for _, entry := range old.Entries {
		if present[entry.Subject] == nil {
			g.Note("Subject %s was in %s at git:%s, and has no file now.", entry.Subject, entry.Path, g.Ref)
			sandbox.Retire(registry.ParseName(entry.Subject))
		}
	}
	plan, err := planIn(ctx, sandbox, request)
	for i, step := range plan.Steps {
		plan.Steps[i].Version, plan.Steps[i].OldVersion = 0, 0
		if refersOutside(present[step.Subject]) || wasPinned[step.Subject] && step.Action == client.ActionNew {
			const why = "Not checked, since it refers, or at the ref referred, to a version that only a registry holds: check it against that."
			plan.Steps[i] = client.Step{Subject: step.Subject, Action: client.ActionBlocked, Message: why}
		}
	}
	return plan, err
}

func refersOutside(entry *folder.Entry) bool {
	return slices.ContainsFunc(entry.References, func(reference folder.Reference) bool { return reference.Entry == nil })
}

func (g Git) leaveOut(why string) {
	g.Note("Left out of git:%s, so it counts as new: %s", g.Ref, why)
}

// load leaves out the files that were broken, or the change that mends them could never pass.
func (g Git) load(ctx context.Context) (*folder.Folder, error) {
	files, err := folder.AtRef(ctx, g.Ref, g.Options)
	if err != nil {
		return nil, err
	}
	for options := g.Options; ; {
		options.Named = slices.DeleteFunc(slices.Clone(options.Named), func(name string) bool { return files[name] == nil })
		old, err := folder.Load(folder.Listed(files), options)
		if err == nil {
			return old, nil
		}
		faults, _ := errors.AsType[folder.Faults](err)
		broken, before := map[string]bool{}, len(files)
		for _, fault := range faults {
			if schemafile.FormatOf(fault.File.Path) != "" {
				broken[filepath.Clean(fault.File.Path)] = true
				g.leaveOut(fault.Error())
			}
		}
		maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return broken[filepath.Join(options.Dir, name)] })
		if len(files) == before {
			// Not wrapped: its lines are not those of the files that are here now.
			return nil, fmt.Errorf("at git:%s: %s", g.Ref, err.Error())
		}
	}
}
