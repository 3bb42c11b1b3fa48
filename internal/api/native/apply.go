package native

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema/formats"
)

func (c *call) apply() error {
	c.HasManySchemas = true
	body, err := readStrictly[client.ApplyRequest](c)
	if err != nil {
		return err
	}
	if len(c.query) > 0 {
		return httpError(http.StatusBadRequest, "This path takes no query: dryRun goes in the body.")
	}
	for _, desired := range body.Subjects {
		if desired.Format != "" && !slices.Contains(formats.All(), desired.Format) {
			return httpError(int(client.ErrInvalidSchema), "schemaType must be AVRO, PROTOBUF or JSON.")
		}
	}
	plan, err := c.Registry.Apply(c.Context(), Application(c.context, *body))
	if err != nil {
		return err
	}
	return reply(c, PlanBody(plan, body.DryRun))
}

// Application reads a request that came to a context's URL, or with "" to the root.
func Application(context string, body client.ApplyRequest) registry.Application {
	request := registry.Application{DryRun: body.DryRun, Origin: registry.Origin{API: registry.StempelAPI}}
	for _, d := range body.Subjects {
		request.Subjects = append(request.Subjects, registry.Desired{
			Subject: confluent.ParseSubject(context, d.Subject), Level: d.Level, Policy: d.Policy, Properties: d.Properties,
			Content: registry.Content{Format: d.Format, Text: d.Text, References: d.References, Metadata: d.Metadata, Rules: d.RuleSet},
		})
	}
	for _, name := range body.Delete {
		request.Delete = append(request.Delete, confluent.ParseSubject(context, name))
	}
	return request
}

// PlanBody is the answer to an apply.
func PlanBody(plan registry.Plan, dryRun bool) client.Plan {
	body := client.Plan{Refused: plan.Refused(), Applied: !dryRun && !plan.Refused()}
	for _, step := range plan.Steps {
		body.Steps = append(body.Steps, stepBody(step, body.Applied))
	}
	for _, step := range plan.Users {
		body.Users = append(body.Users, stepBody(step, false))
	}
	return body
}

func stepBody(step registry.Step, applied bool) client.Step {
	body := client.Step{
		Subject: step.Subject.String(), Action: client.Action(step.Action),
		Level: step.Level, OldLevel: step.OldLevel, Policy: step.Policy, OldPolicy: step.OldPolicy,
		Message: step.Message, Position: step.At, Findings: step.Findings, SuggestedSchema: step.Suggestion,
	}
	for _, name := range step.Uses {
		body.Uses = append(body.Uses, name.String())
	}
	before, after := step.Before, step.After
	if before != nil {
		body.OldVersion = before.Number
	}
	if after != nil && step.Action != registry.Refused {
		if body.Version = after.Number; applied || after == before {
			body.ID = after.Schema.ID
		}
	}
	if before == nil || after == nil || before == after {
		return body
	}
	old, now := before.Schema, after.Schema
	if old.Text() != now.Text() {
		body.OldSchema, body.Schema, body.Changed = old.Text(), now.Text(), []string{"schema"}
	}
	if !slices.Equal(old.References, now.References) {
		body.Changed = append(body.Changed, "references")
	}
	if !registry.SameButForVersion(old.Metadata, now.Metadata) {
		body.Changed = append(body.Changed, "metadata")
	}
	if !reflect.DeepEqual(old.Rules, now.Rules) {
		body.Changed = append(body.Changed, "ruleSet")
	}
	return body
}
