package confluent

import (
	"github.com/stempel-registry/stempel/internal/registry"
)

func (c *call) register() error {
	body, err := c.schemaRequest()
	if err != nil {
		return err
	}
	tags, err := tagChange(body.TagsToAdd, body.TagsToRemove)
	if err != nil {
		return err
	}
	tags.Propagate = body.PropagateTags
	if body.ID != nil && *body.ID < 0 {
		// Clients write -1 for no id.
		body.ID = nil
	}
	return c.replyRegistered(c.Registry.Register(c.Context(), registry.Registration{
		Subject: c.subject(), Content: body.content(), Digest: body.digest, Version: body.Version, ID: body.ID, UUID: body.UUID,
		Normalize: c.flag("normalize"), Force: c.flag("force"), Tags: tags, Origin: registry.Origin{API: registry.ConfluentAPI},
	}))
}

func (c *call) replyRegistered(registered registry.Registered, err error) error {
	if err != nil {
		return err
	}
	// Another format is rendered from the references, which may be newer than the request.
	c.Seen.Snapshot = c.Registry.Held(c.Context())
	shown := partsOf(registered.Match) &^ withSubject
	if !registered.Added {
		return c.replySchema(registered.Version, shown)
	}
	body := bodyOf(registered.Version, shown)
	body.Findings = registered.Warnings
	return c.replyBody(registered.Schema, body)
}

func (c *call) lookup() error {
	body, err := c.schemaRequest()
	if err != nil {
		return err
	}
	match, err := c.Registry.Lookup(c.Context(), c.View().Snapshot, registry.Lookup{
		Subject: c.subject(), Content: body.content(), Digest: body.digest, Normalize: c.flag("normalize"), Visibility: c.visibility(),
	})
	if err != nil {
		return err
	}
	return c.replySchema(match.Version, partsOf(match))
}

func (c *call) testAgainstLevel() error { return c.test(0) }

func (c *call) testAgainstVersion() error {
	number, err := c.versionNumber()
	if err != nil {
		return err
	}
	return c.test(number)
}

func (c *call) test(version int) error {
	body, err := c.schemaRequest()
	if err != nil {
		return err
	}
	verbose := c.flag("verbose")
	verdict, err := c.Registry.Test(c.Context(), registry.Test{
		Subject: c.subject(), Content: body.content(), Digest: body.digest, Version: version, Normalize: c.flag("normalize"), Explain: verbose,
	})
	switch {
	case verbose && registry.IsKind(err, registry.InvalidSchema):
		return reply(c, VerdictBody{Messages: []string{err.Error()}})
	case err != nil:
		return err
	case verbose:
		return reply(c, VerboseVerdict(verdict))
	}
	return reply(c, VerdictBody{Compatible: verdict.Compatible})
}
