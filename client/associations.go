package client

import (
	"cmp"
	"context"
	"errors"
)

// AssociationType says which part of a record a subject describes.
type AssociationType string

// The types of association.
const (
	KeyAssociation   AssociationType = "key"
	ValueAssociation AssociationType = "value"
)

// Association binds a topic to a subject.
type Association struct {
	Subject   string          `json:"subject"`
	Topic     string          `json:"resourceName"`
	Namespace string          `json:"resourceNamespace"`
	Type      AssociationType `json:"associationType"`
	// Lifecycle is STRONG or WEAK.
	Lifecycle string `json:"lifecycle"`
}

// AssociationsRequest asks which subjects are bound to a topic.
type AssociationsRequest struct {
	Topic string
	// Namespace is the Kafka cluster's id. If empty, any matches.
	Namespace string
	// Type may be empty, for both.
	Type AssociationType
}

// Associations gives an empty list from a registry that does not know of associations.
func (c *Client) Associations(ctx context.Context, r AssociationsRequest) ([]Association, error) {
	parameters := query(nil, texts{"resourceType": "topic", "associationType": string(r.Type)})
	found, err := list[Association](ctx, c, get(parameters, "associations", "resources", cmp.Or(r.Namespace, "-"), r.Topic))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return found, err
}
