package serde

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// registry makes the calls behind a cache miss.
type registry struct {
	settings
	client *client.Client
}

// found is a schema and the names that a frame can give it.
type found struct {
	client.Schema
	// id goes in a prefix. It is the GUID if no id is known.
	id, guid SchemaID
	// version is set if the schema was found by a version's UUID.
	version SchemaID
}

func newRegistry(c *client.Client, options []Option) (registry, error) {
	if c == nil {
		return registry{}, errNoClient
	}
	s, err := settle(options)
	return registry{s, c}, err
}

func identify(s client.Schema) (found, error) {
	if s.ID < 0 || s.ID > math.MaxInt32 {
		return found{}, fmt.Errorf("the registry gave the id %d, which no frame can hold", s.ID)
	}
	f := found{Schema: s, id: ID(int32(s.ID))}
	if s.GUID != uuid.Nil {
		f.guid = GUID(s.GUID)
	}
	return f, nil
}

// subjectHint is the topic's subject, or empty if that takes a record's name.
func (r *registry) subjectHint(topic string) string {
	subject, err := r.naming(topic, "", r.isKey)
	if err != nil {
		return ""
	}
	return subject
}

func (r *registry) fetch(ctx context.Context, id SchemaID, subject string) (found, error) {
	if id.kind == byVersion {
		return r.fetchVersion(ctx, id)
	}
	var s client.Schema
	var err error
	if id.kind == byGUID {
		s, err = r.client.SchemaByGUID(ctx, client.GUIDRequest{GUID: id.guid})
		s.GUID = id.guid
	} else {
		s, err = r.client.SchemaByID(ctx, client.IDRequest{ID: int(id.number), Subject: subject})
		s.ID = int(id.number)
	}
	if err != nil {
		return found{}, err
	}
	if s.Subject == "" {
		// References lie in the subject's context.
		s.Subject = subject
	}
	f, err := identify(s)
	f.id = id
	return f, err
}

func (r *registry) fetchVersion(ctx context.Context, id SchemaID) (found, error) {
	version, err := r.client.VersionByUUID(ctx, id.guid)
	if err != nil {
		return found{}, needsStempel(err)
	}
	f, err := identify(version.Schema)
	f.version = id
	return f, err
}

// frameID returns the name that the serializer's framing gives a schema.
func (r *registry) frameID(ctx context.Context, subject string, f found) (SchemaID, error) {
	switch {
	case r.framing == Confluent:
		return f.id, nil
	case f.version.kind == byVersion:
		return f.version, nil
	case subject == "":
		return SchemaID{}, errors.New("this framing names a version, so an id or a GUID needs a subject")
	}
	version, err := r.client.VersionWithUUID(ctx, client.VersionRequest{Subject: cmp.Or(f.Subject, subject), Version: f.Version})
	if err != nil {
		return SchemaID{}, needsStempel(err)
	}
	if version.ID != f.ID {
		return SchemaID{}, fmt.Errorf("version %d of subject %q was replaced while it was looked up", f.Version, subject)
	}
	return VersionUUID(version.UUID), nil
}

// needsStempel explains the answer of a registry that does not know the path.
func needsStempel(err error) error {
	if refusal, ok := errors.AsType[*client.Error](err); ok && errors.Is(err, client.ErrNotFound) && refusal.Code <= client.ErrNotFound {
		return fmt.Errorf("only Stempel knows the ids of Glue's and Azure's framings: %w", err)
	}
	return err
}

// pick finds the schema that a serializer writes with.
func (r *registry) pick(ctx context.Context, subject string, own Own) (found, error) {
	var s client.Schema
	var err error
	switch r.choice {
	case useID:
		return r.pickFixed(ctx, subject)
	case useLatest:
		s, err = r.client.Latest(ctx, subject)
	case useMetadata:
		s, err = r.client.LatestWithMetadata(ctx, client.MetadataRequest{Subject: subject, Properties: r.metadata})
	default:
		p := publisher{registry: r, format: own.Format, context: client.ContextOf(subject), versions: map[string]int{}}
		s, err = p.publish(ctx, subject, &own.File, r.references)
	}
	if err != nil {
		return found{}, fmt.Errorf("subject %q: %w", subject, err)
	}
	return identify(s)
}

func (r *registry) pickFixed(ctx context.Context, subject string) (found, error) {
	f, err := r.fetch(ctx, r.id, subject)
	if err != nil {
		return f, fmt.Errorf("schema %s: %w", r.id, err)
	}
	// Most readers expect an id or a version in the prefix, and only the subject knows them.
	if r.id.kind == byVersion || r.id.kind == byNumber && r.framing == Confluent || subject == "" {
		return f, nil
	}
	held, err := r.client.Lookup(ctx, client.LookupRequest{Subject: subject, Content: f.Content})
	if err != nil {
		return f, fmt.Errorf("schema %s in subject %q: %w", r.id, subject, err)
	}
	return identify(held)
}

// publisher registers or looks up a file, after its imports.
type publisher struct {
	*registry
	format   schema.Format
	context  string
	versions map[string]int
}

func (p *publisher) publish(ctx context.Context, subject string, file *File, references []schema.Reference) (client.Schema, error) {
	content := client.Content{Format: p.format, Text: file.Text, References: append([]schema.Reference(nil), references...)}
	for _, imported := range file.Imports {
		if p.versions[imported.Name] == 0 {
			s, err := p.publish(ctx, p.context+imported.Name, imported, nil)
			if err != nil {
				return s, fmt.Errorf("import %q: %w", imported.Name, err)
			}
			p.versions[imported.Name] = s.Version
		}
		content.References = append(content.References, schema.Reference{Name: imported.Name, Subject: imported.Name, Version: p.versions[imported.Name]})
	}
	if p.choice == autoRegister {
		// An older registry answers with the id alone, without inherited rules.
		s, err := p.client.Register(ctx, client.RegisterRequest{Subject: subject, Content: content, Normalize: p.normalize})
		if err != nil || s.Version != 0 {
			return s, err
		}
	}
	return p.client.Lookup(ctx, client.LookupRequest{Subject: subject, Content: content, Normalize: p.normalize})
}

// ownImports fetches what [WithReferences] names.
func (r *registry) ownImports(ctx context.Context, topic string) ([]schema.Import, error) {
	if len(r.references) == 0 {
		return nil, nil
	}
	source, err := r.client.Resolve(ctx, client.Schema{Subject: r.subjectHint(topic), Content: client.Content{References: r.references}})
	return source.Imports, err
}

func (r *registry) binding(ctx context.Context, f found, now Phase) (Binding, error) {
	unrun := refuseRules(f.RuleSet, now)
	if unrun != nil && r.rules == nil {
		return Binding{}, unrun
	}
	source, err := r.client.Resolve(ctx, f.Schema)
	return Binding{Format: f.Format, Registered: source, Framing: r.framing, Validate: !r.skipValidation, MessageType: r.messageType, HasRules: unrun != nil}, err
}
