package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/serde"
)

const (
	// mostRemembered bounds the memory when bytes that are no frame name ever new ids.
	mostRemembered = 10_000
	mostStrangers  = 10
)

// identity is what a frame's id stands for: a version of the subject, or else a stranger.
type identity struct {
	plan *plan
	// among is the report's list of unknown ids, or that of other subjects.
	among *Strangers
	// stranger is nil once that list is full.
	stranger *Stranger
}

type frameKey struct {
	id      serde.SchemaID
	framing serde.Framing
}

func (v *verifier) identify(ctx context.Context, frame serde.Frame) (identity, error) {
	key := frameKey{frame.ID, frame.Framing}
	if key.framing != serde.Confluent {
		key.framing = serde.Glue
	}
	if known, ok := v.members[key]; ok {
		return known, nil
	} else if known, ok = v.strangers[key]; ok {
		return known, nil
	}
	found, err := v.lookUp(ctx, key)
	if err != nil {
		return found, fmt.Errorf("looking up a message's schema: %w", err)
	}
	if found.plan != nil {
		v.members[key] = found
		return found, nil
	}
	if len(v.strangers) == mostRemembered {
		clear(v.strangers)
	}
	v.strangers[key] = found
	return found, nil
}

func (v *verifier) lookUp(ctx context.Context, key frameKey) (identity, error) {
	held, err := v.fetch(ctx, key)
	if errors.Is(err, client.ErrNotFound) {
		shown := ""
		if _, isNumber := key.id.ID(); isNumber {
			shown = key.id.String()
		}
		return v.report.UnknownIDs.enlist(shown, nil), nil
	} else if err != nil {
		return identity{}, err
	}
	holders := []client.SubjectVersion{{Subject: held.Subject, Version: held.Version}}
	if key.framing == serde.Confluent {
		if holders, err = v.holdersOf(ctx, key.id); err != nil {
			return identity{}, err
		}
	}
	var subjects []string
	newest := 0
	for _, holder := range holders {
		if subjects = append(subjects, holder.Subject); v.isOwn(holder.Subject) {
			newest = max(newest, holder.Version)
		}
	}
	if newest == 0 {
		slices.Sort(subjects)
		subjects = slices.Compact(subjects)
		return v.report.OtherSubjects.enlist(key.id.String(), subjects[:min(len(subjects), mostStrangers)]), nil
	}
	version, err := v.Registry.Version(ctx, client.VersionRequest{Subject: v.Subject, Version: newest, Deleted: true})
	if err != nil {
		return identity{}, err
	}
	p, err := v.planFor(ctx, version, key.framing)
	if err != nil {
		return identity{}, fmt.Errorf("version %d of %s: %w", newest, v.Subject, err)
	}
	return identity{plan: p}, nil
}

// isOwn goes by the name that the registry answered with too, since the subject may be an alias.
func (v *verifier) isOwn(subject string) bool {
	return subject == v.latest.Subject || subject == v.Subject
}

func (v *verifier) context() string { return client.ContextOf(v.latest.Subject) }

func (v *verifier) fetch(ctx context.Context, key frameKey) (client.Schema, error) {
	if id, isNumber := key.id.ID(); isNumber {
		return v.Registry.SchemaByID(ctx, client.IDRequest{ID: id, Subject: v.context()})
	}
	id, err := uuid.Parse(key.id.String())
	if err != nil {
		return client.Schema{}, err
	}
	if key.framing == serde.Confluent {
		return v.Registry.SchemaByGUID(ctx, client.GUIDRequest{GUID: id})
	}
	version, err := v.Registry.VersionByUUID(ctx, id)
	return version.Schema, err
}

// holdersOf lists the versions in the subject's context that hold a schema.
func (v *verifier) holdersOf(ctx context.Context, named serde.SchemaID) ([]client.SubjectVersion, error) {
	id, isNumber := named.ID()
	if !isNumber {
		ids, err := v.Registry.IDsByGUID(ctx, uuid.MustParse(named.String()))
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(ids, func(c client.ContextID) bool {
			return strings.Trim(c.Context, ".") == strings.Trim(v.context(), ":.")
		})
		if at < 0 {
			return nil, nil
		}
		id = ids[at].ID
	}
	return v.Registry.VersionsByID(ctx, client.HoldersRequest{ID: id, Subject: v.context(), Deleted: true})
}

func (s *Strangers) enlist(id string, subjects []string) identity {
	at := slices.IndexFunc(s.Schemas, func(known *Stranger) bool { return known.ID == id })
	if at < 0 && len(s.Schemas) == mostStrangers {
		return identity{among: s}
	} else if at < 0 {
		at, s.Schemas = len(s.Schemas), append(s.Schemas, &Stranger{ID: id, Subjects: subjects})
	}
	return identity{among: s, stranger: s.Schemas[at]}
}

// newFramer returns a deserializer that only finds frames. One of them, Azure's beta form, takes the registry to tell.
func newFramer(request Request) (*serde.Deserializer[struct{}], error) {
	options := []serde.Option{serde.WithSubject(request.Subject), serde.WithRules(noRules{})}
	if request.Keys {
		options = append(options, serde.ForKeys())
	}
	return serde.NewDeserializer(request.Registry, func(serde.Binding) (serde.Decoder[struct{}], error) { return nil, nil }, options...)
}

type noRules struct{}

func (noRules) Bind(context.Context, serde.Contract) (serde.BoundRules, error) {
	return serde.BoundRules{}, nil
}
