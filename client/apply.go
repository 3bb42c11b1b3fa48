package client

import (
	"context"
	"net/http"

	"github.com/stempel-registry/stempel/schema"
)

// ApplyRequest brings many subjects to a state, all or none.
type ApplyRequest struct {
	// Subjects has each one after those that it refers to. A reference to [Latest]
	// means the version that this request leaves as the latest.
	Subjects []Desired `json:"subjects,omitempty"`
	// Delete names subjects to soft-delete.
	Delete []string `json:"delete,omitempty"`
	// DryRun changes nothing.
	DryRun bool `json:"dryRun,omitzero"`
}

// Desired is what a subject's latest version should hold. A level, policy,
// metadata or rules that it leaves out stay as they are.
type Desired struct {
	Subject string `json:"subject"`
	Content
	// Properties are laid over the metadata: the one given, or else the latest version's.
	Properties map[string]string `json:"properties,omitempty"`
	Level      schema.Level      `json:"compatibilityLevel,omitzero"`
	Policy     schema.Policy     `json:"compatibilityPolicy,omitzero"`
}

// Action is what an apply does to a subject's versions.
type Action string

// The actions.
const (
	ActionUnchanged Action = "unchanged"
	ActionNew       Action = "new"
	ActionChanged   Action = "changed"
	// ActionReverted makes the content of an older version the latest again.
	ActionReverted Action = "reverted"
	ActionDeleted  Action = "deleted"
	ActionRefused  Action = "refused"
	// ActionBlocked could not be checked; the message says why.
	ActionBlocked Action = "blocked"
)

// Step is the outcome for one subject.
type Step struct {
	Subject string `json:"subject"`
	Action  Action `json:"action"`
	// Version is the latest after the step. ID is left out until that version exists.
	Version    int `json:"version,omitzero"`
	ID         int `json:"id,omitzero"`
	OldVersion int `json:"oldVersion,omitzero"`
	// OldSchema and Schema are the canonical texts, if they differ.
	OldSchema string `json:"oldSchema,omitempty"`
	Schema    string `json:"schema,omitempty"`
	// Changed names the parts of the content that differ: "schema", "references", "metadata" or "ruleSet".
	Changed []string `json:"changed,omitempty"`
	// The level and the policy are set if they change.
	Level     schema.Level  `json:"compatibilityLevel,omitzero"`
	OldLevel  schema.Level  `json:"oldCompatibilityLevel,omitzero"`
	Policy    schema.Policy `json:"compatibilityPolicy,omitzero"`
	OldPolicy schema.Policy `json:"oldCompatibilityPolicy,omitzero"`
	// Uses names the changed subjects that this one refers to.
	Uses    []string `json:"uses,omitempty"`
	Message string   `json:"message,omitempty"`
	// Position is where an invalid schema is at fault.
	schema.Position
	Findings        []schema.Finding `json:"findings,omitempty"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`
}

// Plan is the outcome of an apply.
type Plan struct {
	// Refused is set if any step or user is, and then nothing was changed.
	Refused bool `json:"refused"`
	Applied bool `json:"applied"`
	// Steps has one for each of the request's subjects, in order, then the deletes.
	Steps []Step `json:"steps"`
	// Users are the subjects outside the request that use one that it changes. They
	// are checked as if they took up the change, and are never written.
	Users []Step `json:"users"`
}

// Apply needs Stempel. A refusal is a [Plan], not an error.
func (c *Client) Apply(ctx context.Context, r ApplyRequest) (Plan, error) {
	return exchange[Plan](ctx, c, call{method: http.MethodPost, path: []string{"stempel", "v1", "apply"}, repeatable: true}, r)
}
