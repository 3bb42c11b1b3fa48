// Package glue reads the schema registries of one AWS region.
package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// callsAtOnce is modest, since producers share the account's quota.
const callsAtOnce = 8

// Source gives versions no ids, since Glue has none: the target numbers them in
// the order of the records, which is by subject and version.
type Source struct {
	*caller
	known map[uuid.UUID]knownVersion
}

// knownVersion spares a follower two calls for each version in each pass.
type knownVersion struct {
	text                  string
	labels                []client.Label
	firstRead, labelsRead time.Time
}

// labelsAreDue waits ever longer, since metadata is mostly put just after registering.
func (k knownVersion) labelsAreDue(now time.Time) bool {
	const longestWait = 5 * time.Minute
	return k.labelsRead.IsZero() || now.Sub(k.labelsRead) >= min(k.labelsRead.Sub(k.firstRead), longestWait)
}

// New finds credentials and the endpoint where AWS's own tools do.
func New(ctx context.Context, region string) (*Source, error) {
	c, err := newCaller(ctx, strings.ToLower(region))
	if err != nil {
		return nil, err
	}
	return &Source{caller: c, known: map[uuid.UUID]knownVersion{}}, nil
}

func (s *Source) String() string { return "glue://" + s.config.Region }

// reading is one pass over the region.
type reading struct {
	*Source
	progress func(versions int)

	mutex    sync.Mutex
	state    migrate.State
	schemas  []names
	versions []listedVersion
}

type listedVersion struct {
	versionItem
	schema names
	format schema.Format
}

func (s *Source) Read(ctx context.Context, progress func(versions int)) (migrate.State, error) {
	r := &reading{Source: s, progress: progress}
	registries, err := list[registryItem](ctx, s.caller, "ListRegistries", input{})
	if err == nil {
		err = each(ctx, r, registries, r.readRegistry)
	}
	if err == nil {
		err = each(ctx, r, r.schemas, r.readSchema)
	}
	if err == nil {
		err = each(ctx, r, r.versions, r.readVersion)
	}
	if err != nil {
		return migrate.State{}, err
	}
	slices.Sort(r.state.Notes)
	slices.SortFunc(r.state.Records, func(a, b client.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Version, b.Version))
	})
	// A list that shifts between its pages gives an item twice.
	r.state.Records = slices.CompactFunc(r.state.Records, func(a, b client.Record) bool { return a.RecordKey == b.RecordKey })
	return r.state, nil
}

func each[Item any](ctx context.Context, r *reading, items []Item, read func(context.Context, Item) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for _, item := range items {
		group.Go(func() error {
			err := read(ctx, item)
			if isGone(err) {
				r.note("Something was deleted between being listed and being read: %v.", err)
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (r *reading) locked(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
}

func (r *reading) note(format string, arguments ...any) {
	r.locked(func() { r.state.Notes = append(r.state.Notes, fmt.Sprintf(format, arguments...)) })
}

func (r *reading) add(kind client.RecordKind, of names, record client.Record) {
	record.Kind, record.Subject = kind, registry.Name{Context: registry.ContextNamed(of.RegistryName), Subject: of.SchemaName}.String()
	r.locked(func() { r.state.Records = append(r.state.Records, record) })
}

func (d described) with(tags map[string]string) *client.Details {
	details := &client.Details{Description: d.Description, Created: int64(d.CreatedTime), Updated: int64(d.UpdatedTime)}
	if len(tags) > 0 {
		details.Tags = tags
	}
	return details
}

func (r *reading) readRegistry(ctx context.Context, item registryItem) error {
	if item.Status == deleting {
		r.note("Registry %q is being deleted, and is not copied.", item.RegistryName)
		return nil
	}
	id := names{RegistryName: item.RegistryName}
	tags, err := r.tags(ctx, item.RegistryArn)
	if err != nil {
		return err
	}
	schemas, err := list[schemaItem](ctx, r.caller, "ListSchemas", input{Registry: id})
	if err != nil {
		return err
	}
	// The default context exists anyway, and has a record only if something describes it.
	if item.RegistryName != registry.DefaultContextName || item.Description != "" || len(tags) > 0 {
		r.add(client.ContextKind, id, client.Record{Details: item.with(tags)})
	}
	for _, listed := range schemas {
		if id.SchemaName = listed.SchemaName; listed.SchemaStatus == deleting {
			r.note("Schema %q is being deleted, and is not copied.", id)
			continue
		}
		r.locked(func() { r.schemas = append(r.schemas, id) })
	}
	return nil
}

func (r *reading) readSchema(ctx context.Context, id names) error {
	found, err := call[schemaOutput](ctx, r.caller, "GetSchema", input{Schema: id})
	if err != nil {
		return err
	}
	tags, err := r.tags(ctx, found.SchemaArn)
	if err != nil {
		return err
	}
	versions, err := list[versionItem](ctx, r.caller, "ListSchemaVersions", input{Schema: id})
	if err != nil {
		return err
	}
	details := found.with(tags)
	details.Format, details.Checkpoint = schema.Format(found.DataFormat), found.SchemaCheckpoint
	r.add(client.SubjectKind, id, client.Record{Details: details})
	if config, err := configOf(found.Compatibility); err != nil {
		r.note("Schema %q inherits its level, since its compatibility is %.40q.", id, found.Compatibility)
	} else {
		r.add(client.ConfigKind, id, client.Record{Config: config})
	}
	for _, version := range versions {
		if version.Status != available {
			r.note("Version %d of schema %q, %s, has the status %.40q, and is not copied.", version.VersionNumber, id, version.UUID, version.Status)
			continue
		}
		r.locked(func() { r.versions = append(r.versions, listedVersion{version, id, details.Format}) })
	}
	return nil
}

func configOf(compatibility string) (*client.ConfigRecord, error) {
	if compatibility == "DISABLED" {
		return &client.ConfigRecord{Config: client.Config{Level: schema.None}, Disabled: true}, nil
	}
	level, err := schema.ParseLevel(strings.Replace(compatibility, "_ALL", "_TRANSITIVE", 1))
	return &client.ConfigRecord{Config: client.Config{Level: level}}, err
}

func (r *reading) readVersion(ctx context.Context, version listedVersion) error {
	var known knownVersion
	r.locked(func() { known = r.known[version.UUID] })
	now := time.Now()
	if known.text == "" {
		found, err := call[versionOutput](ctx, r.caller, "GetSchemaVersion", input{Version: version.UUID})
		if err != nil {
			return err
		}
		if known.text, known.firstRead = found.SchemaDefinition, now; known.text == "" {
			return fmt.Errorf("version %d of schema %q came without its definition", version.VersionNumber, version.schema)
		}
	}
	if known.labelsAreDue(now) {
		labels, err := r.labels(ctx, version.UUID)
		if err != nil {
			return err
		}
		known.labels, known.labelsRead = labels, now
	}
	r.locked(func() { r.known[version.UUID] = known })
	r.add(client.VersionKind, version.schema, client.Record{
		RecordKey: client.RecordKey{Version: version.VersionNumber},
		Schema: &client.VersionRecord{
			Content: client.Content{Format: version.format, Text: known.text},
			UUID:    version.UUID, Created: int64(version.CreatedTime), API: registry.GlueAPI, Labels: known.labels,
		},
	})
	r.progress(1)
	return nil
}

// Gone says no to what Glue cannot hold, such as a mode or a name that it forbids.
func (s *Source) Gone(ctx context.Context, key client.RecordKey) (bool, error) {
	name := registry.ParseName(key.Subject)
	id := names{registry.NameOfContext(name.Context), name.Subject}
	var operation string
	var in input
	switch {
	case key.Kind == client.ContextKind && name.Context != registry.DefaultContext:
		operation, in = "GetRegistry", input{Registry: id}
	case name.Subject == "":
		return false, nil
	case key.Kind == client.VersionKind:
		operation, in = "GetSchemaVersion", input{Schema: id, Number: versionNumber{key.Version}}
	case key.Kind == client.SubjectKind, key.Kind == client.ConfigKind:
		operation, in = "GetSchema", input{Schema: id}
	default:
		return false, nil
	}
	found, err := call[struct{ Status, SchemaStatus status }](ctx, s.caller, operation, in)
	if isGone(err) {
		return true, nil
	}
	if refusal, ok := errors.AsType[*exception](err); ok && (refusal.ErrorCode() == "InvalidInputException" || refusal.ErrorCode() == "ValidationException") {
		return false, nil
	}
	return found.Status == deleting || found.SchemaStatus == deleting, err
}
