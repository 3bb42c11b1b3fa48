package glue

import (
	"cmp"
	"fmt"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// submission is a checked request that carries a definition for a schema.
type submission = registry.Definition

func decodeSubmission(c *exchange.Call, raw []byte) (*submission, error) {
	in, err := exchange.DecodeJSON[struct {
		schemaInput
		SchemaDefinition string
	}](c, raw)
	if err != nil {
		return nil, err
	}
	name, err := in.SchemaID.parse()
	return &submission{Subject: name, Text: in.SchemaDefinition, Digest: registry.DigestText("", in.SchemaDefinition)}, cmp.Or(err, checkDefinition(in.SchemaDefinition))
}

func (c *call) submission() (submission, error) {
	read, err := c.submissions.Read(&c.Call, decodeSubmission)
	c.about = read.Subject
	return read, err
}

type registeredBody struct {
	VersionID     string `json:"SchemaVersionId"`
	VersionNumber int
	Status        status
	// FailureReason is Stempel's own.
	FailureReason string `json:",omitempty"`
}

func (c *call) registerSchemaVersion() error {
	definition, err := c.submission()
	if err != nil {
		return err
	}
	defined, err := c.Registry.Define(c.Context(), registry.Proposal{Definition: definition, Origin: origin, KeepFailure: true})
	if err != nil {
		return err
	}
	if failed := defined.Failed; failed != nil {
		// Serializers report only the status, so whoever runs the registry gets asked why.
		c.Log.Info("a version was refused", "subject", failed.Subject.String(), "version-id", failed.UUID, "reason", failed.Reason)
		return reply(c, registeredBody{failed.UUID.String(), failed.Number, failedOut, failed.Reason})
	}
	v := defined.Version
	return replyAbout(c, answerKey{v, asRegistered}, func() (registeredBody, error) {
		return registeredBody{VersionID: v.UUID.String(), VersionNumber: v.Number, Status: available}, nil
	})
}

type foundBody struct {
	VersionID                          string `json:"SchemaVersionId"`
	SchemaArn, DataFormat, CreatedTime string
	Status                             status
}

func (a *API) foundBody(v *registry.Version) foundBody {
	return foundBody{v.UUID.String(), a.schemaARN(v.Subject), string(v.Schema.Format), moment(v.Created), available}
}

func (c *call) getSchemaByDefinition() error {
	definition, err := c.submission()
	if err != nil {
		return err
	}
	v, err := c.Registry.Find(c.Context(), c.View().Snapshot, definition)
	if err != nil {
		return err
	}
	return replyAbout(c, answerKey{v, asFound}, func() (foundBody, error) { return c.foundBody(v), nil })
}

type validityInput struct{ DataFormat, SchemaDefinition string }

func (c *call) checkSchemaVersionValidity(in *validityInput) error {
	format, err := parseEnum("DataFormat", in.DataFormat, dataFormats)
	if err = cmp.Or(err, checkDefinition(in.SchemaDefinition)); err != nil {
		return err
	}
	type validity struct {
		Valid bool
		Error string `json:",omitempty"`
	}
	switch err := c.Registry.Validate(c.Context(), format, in.SchemaDefinition); {
	case registry.IsKind(err, registry.InvalidSchema):
		return reply(c, validity{Error: fmt.Sprintf("%.5000s", err)})
	case err != nil:
		return err
	}
	return reply(c, validity{Valid: true})
}
