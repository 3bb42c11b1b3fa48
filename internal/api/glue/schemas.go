package glue

import (
	"cmp"

	"github.com/stempel-registry/stempel/internal/registry"
)

var origin = registry.Origin{API: registry.GlueAPI}

type schemaNames struct{ RegistryName, SchemaName, SchemaArn string }

func (a *API) schemaNames(name registry.Name) schemaNames {
	return schemaNames{registry.NameOfContext(name.Context), name.Subject, a.schemaARN(name)}
}

type schemaSummary struct {
	schemaNames
	Description  string `json:",omitempty"`
	SchemaStatus status
}

func (a *API) schemaSummary(info registry.SubjectInfo) schemaSummary {
	return schemaSummary{a.schemaNames(info.Name), info.Description, available}
}

type schemaBody struct {
	schemaSummary
	RegistryArn, DataFormat, Compatibility string
	// A schema without a version has neither.
	SchemaCheckpoint, LatestSchemaVersion int `json:",omitzero"`
	NextSchemaVersion                     int
}

func (a *API) schemaBody(info registry.SubjectInfo) schemaBody {
	body := schemaBody{
		schemaSummary: a.schemaSummary(info), RegistryArn: a.registryARN(info.Name.Context),
		DataFormat: string(info.Format), Compatibility: compatibilityOf(info), NextSchemaVersion: info.Next,
	}
	if info.Latest != nil {
		body.SchemaCheckpoint, body.LatestSchemaVersion = info.Checkpoint, info.Latest.Number
	}
	return body
}

type createSchemaInput struct {
	registryInput
	SchemaName, DataFormat                       string
	Compatibility, Description, SchemaDefinition *string
	Tags                                         map[string]string
}

func (c *call) newSubject(in *createSchemaInput) (registry.NewSubject, error) {
	context := registry.DefaultContext
	var errRegistry, errDefinition error
	if in.RegistryID.isGiven() {
		context, errRegistry = c.context(in.RegistryID)
	}
	c.about, c.format = registry.Name{Context: context, Subject: in.SchemaName}, in.DataFormat
	format, errFormat := parseEnum("DataFormat", in.DataFormat, dataFormats)
	level, disable, errLevel := parseCompatibility(in.Compatibility)
	request := registry.NewSubject{
		Definition: registry.Definition{Subject: c.about, Format: format}, Origin: origin,
		Edit: registry.Edit{Description: in.Description, AddTags: in.Tags, Level: level}, Disable: disable,
	}
	if in.SchemaDefinition != nil {
		request.Text, errDefinition = *in.SchemaDefinition, checkDefinition(*in.SchemaDefinition)
	}
	return request, cmp.Or(errRegistry, checkName("SchemaName", in.SchemaName), errFormat, errLevel, checkDescription(in.Description), checkTags(in.Tags), errDefinition)
}

func (c *call) createSchema(in *createSchemaInput) error {
	request, err := c.newSubject(in)
	if err != nil {
		return err
	}
	info, err := c.Registry.CreateSubject(c.Context(), request)
	if registry.IsKind(err, registry.AlreadyExists) {
		return failure(alreadyExists, "Schema already exists. SchemaName: %s", in.SchemaName)
	}
	if err != nil {
		return err
	}
	body := struct {
		schemaBody
		Tags                map[string]string
		VersionID           string `json:"SchemaVersionId,omitempty"`
		SchemaVersionStatus status `json:",omitempty"`
	}{schemaBody: c.schemaBody(info), Tags: info.Tags}
	if info.Latest != nil {
		body.VersionID, body.SchemaVersionStatus = info.Latest.UUID.String(), available
	}
	return reply(c, body)
}

type schemaInput struct {
	SchemaID schemaID `json:"SchemaId"`
}

func (c *call) getSchema(in *schemaInput) error {
	name, err := c.subject(in.SchemaID)
	if err != nil {
		return err
	}
	info, err := c.View().DescribeSubject(name)
	if err != nil {
		return err
	}
	return reply(c, struct {
		schemaBody
		times
	}{c.schemaBody(info), timesOf(info.Details)})
}

type updateSchemaInput struct {
	schemaInput
	SchemaVersionNumber        versionNumber
	Compatibility, Description *string
}

func (c *call) updateSchema(in *updateSchemaInput) error {
	name, errName := c.subject(in.SchemaID)
	level, disable, errLevel := parseCompatibility(in.Compatibility)
	edit := registry.SubjectEdit{Edit: registry.Edit{Description: in.Description, Level: level}, Disable: disable}
	var errNumber error
	if in.SchemaVersionNumber.isGiven() {
		edit.Checkpoint, errNumber = in.SchemaVersionNumber.parse("SchemaVersionNumber")
	} else if in.Compatibility == nil && in.Description == nil {
		errNumber = invalid("Give at least one of SchemaVersionNumber, Compatibility and Description.")
	}
	if err := cmp.Or(errName, errLevel, errNumber, checkDescription(in.Description)); err != nil {
		return err
	}
	name, err := c.Registry.UpdateSubject(c.Context(), name, edit)
	if err != nil {
		return err
	}
	return reply(c, c.schemaNames(name))
}

func (c *call) deleteSchema(in *schemaInput) error {
	name, err := c.subject(in.SchemaID)
	if err != nil {
		return err
	}
	if err := c.Registry.PurgeSubject(c.Context(), name); err != nil {
		return err
	}
	return reply(c, struct {
		SchemaArn, SchemaName string
		Status                status
	}{c.schemaARN(name), name.Subject, deleting})
}

type listSchemasInput struct {
	registryInput
	paging
}

type listedSchema struct {
	schemaSummary
	times
}

func (c *call) listSchemas(in *listSchemasInput) (err error) {
	var context string
	if in.RegistryID.isGiven() {
		if context, err = c.context(in.RegistryID); err != nil {
			return err
		}
		if _, err := c.View().DescribeContext(context); err != nil {
			return err
		}
	}
	p, err := in.open("schemas "+context, largestPage)
	if err != nil {
		return err
	}
	all := nameable(c.View().SubjectsAfter(context, p.after), func(info registry.SubjectInfo) registry.Name { return info.Name })
	bodies, next, err := fill(c, p, all, func(info registry.SubjectInfo) (string, listedSchema) {
		return info.Name.String(), listedSchema{c.schemaSummary(info), timesOf(info.Details)}
	})
	if err != nil {
		return err
	}
	return reply(c, struct {
		Schemas   []listedSchema
		NextToken string `json:",omitempty"`
	}{bodies, next})
}
