package confluent

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

const (
	recordEntity = "sr_record"
	fieldEntity  = "sr_field"
)

type schemaTags struct {
	Entity schemaEntity `json:"schemaEntity"`
	Tags   []string     `json:"tags"`
}

type schemaEntity struct {
	Path string `json:"entityPath"`
	Type string `json:"entityType"`
}

type tagRequest struct {
	NewVersion    int              `json:"newVersion"`
	TagsToAdd     []schemaTags     `json:"tagsToAdd"`
	TagsToRemove  []schemaTags     `json:"tagsToRemove"`
	Metadata      *schema.Metadata `json:"metadata"`
	RuleSet       *schema.RuleSet  `json:"ruleSet"`
	RulesToMerge  *schema.RuleSet  `json:"rulesToMerge"`
	RulesToRemove []string         `json:"rulesToRemove"`
}

func (c *call) editTags() error {
	number, err := c.versionNumber()
	if err != nil {
		return err
	}
	body, err := decodeBody[tagRequest](c)
	if err != nil {
		return err
	}
	change, err := tagChange(body.TagsToAdd, body.TagsToRemove)
	if err != nil {
		return err
	}
	return c.replyRegistered(c.Registry.Retag(c.Context(), registry.Retagging{
		Subject: c.subject(), Version: number, NewVersion: body.NewVersion, Tags: change, Metadata: body.Metadata,
		Rules: body.RuleSet, MergeRules: body.RulesToMerge, RemoveRules: body.RulesToRemove, Origin: registry.Origin{API: registry.ConfluentAPI},
	}))
}

func tagChange(add, remove []schemaTags) (change registry.TagChange, err error) {
	if change.Add, err = taggedEntities(add); err == nil {
		change.Remove, err = taggedEntities(remove)
	}
	return change, err
}

func taggedEntities(given []schemaTags) (entities []schema.TaggedEntity, err error) {
	for _, one := range given {
		isRecord := strings.EqualFold(one.Entity.Type, recordEntity)
		if !isRecord && !strings.EqualFold(one.Entity.Type, fieldEntity) {
			return nil, httpError(http.StatusUnprocessableEntity, fmt.Sprintf("The entityType %.100q must be %s or %s.", one.Entity.Type, fieldEntity, recordEntity))
		}
		entities = append(entities, schema.TaggedEntity{Path: one.Entity.Path, IsRecord: isRecord, Tags: one.Tags})
	}
	return entities, nil
}

func (c *call) findTags(stored *registry.Schema, wanted []string) ([]schemaTags, error) {
	parsed, err := c.Registry.Parsed(c.Context(), c.View().Snapshot, stored)
	if err != nil {
		return nil, err
	}
	var found []schemaTags
	for _, entity := range parsed.InlineTags() {
		if !entity.HasAny(wanted) {
			continue
		}
		kind := fieldEntity
		if entity.IsRecord {
			kind = recordEntity
		}
		found = append(found, schemaTags{schemaEntity{entity.Path, kind}, entity.Tags})
	}
	return found, nil
}
