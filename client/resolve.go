package client

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// Resolve fetches all that a schema refers to, directly or not, and returns
// what a parser needs. As in the registry, soft-deleted versions count, a plain
// subject lies in the context of the schema that names it, and of two
// references with one name the first counts.
func (c *Client) Resolve(ctx context.Context, s Schema) (schema.Source, error) {
	if len(s.References) > 0 && s.Subject == "" && s.GUID != uuid.Nil {
		// The answer to a GUID does not tell the context.
		ids, err := c.IDsByGUID(ctx, s.GUID)
		if err != nil {
			return schema.Source{}, err
		}
		if len(ids) > 0 && ids[0].Context != "." {
			s.Subject = ":" + ids[0].Context + ":"
		}
	}
	r := resolver{client: c, named: map[string]bool{}, open: map[SubjectVersion]bool{}}
	if err := r.gather(ctx, s); err != nil {
		return schema.Source{}, err
	}
	return schema.Source{Text: s.Text, Imports: r.imports}, nil
}

type resolver struct {
	client  *Client
	imports []schema.Import
	bytes   int
	named   map[string]bool
	// open holds the chain of versions that leads to the one in hand.
	open map[SubjectVersion]bool
}

func (r *resolver) gather(ctx context.Context, referrer Schema) error {
	limits, self := &r.client.options, SubjectVersion{referrer.Subject, referrer.Version}
	r.open[self] = true
	defer delete(r.open, self)
	for _, reference := range referrer.References {
		subject := qualified(reference.Subject, referrer.Subject)
		if r.open[SubjectVersion{subject, reference.Version}] {
			return fmt.Errorf("the references form a cycle through version %d of subject %q", reference.Version, subject)
		}
		if r.named[reference.Name] {
			continue
		}
		if r.named[reference.Name] = true; len(r.named) > limits.MaxReferences {
			return fmt.Errorf("%w: the schema refers to more than %d others", ErrTooLarge, limits.MaxReferences)
		}
		target, err := r.client.Version(ctx, VersionRequest{Subject: subject, Version: reference.Version, Deleted: true})
		if err != nil {
			return fmt.Errorf("reference %q, version %d of subject %q: %w", reference.Name, reference.Version, subject, err)
		}
		if r.bytes += len(target.Text); r.bytes > limits.MaxReferenceBytes {
			return fmt.Errorf("%w: the schemas that this one refers to have more than %d bytes", ErrTooLarge, limits.MaxReferenceBytes)
		}
		if err := r.gather(ctx, target); err != nil {
			return err
		}
		r.imports = append(r.imports, schema.Import{Name: reference.Name, Text: target.Text})
	}
	return nil
}

// ContextOf returns the ":.context:" that a subject starts with, or "" for a plain name.
func ContextOf(subject string) string {
	name, isQualified := strings.CutPrefix(subject, ":.")
	if !isQualified {
		return ""
	}
	name, _, _ = strings.Cut(name, ":")
	return ":." + name + ":"
}

// qualified puts a plain subject into the context of another.
func qualified(subject, beside string) string {
	if ContextOf(subject) != "" {
		return subject
	}
	return ContextOf(beside) + subject
}
