package confluent

import (
	"cmp"
	"encoding/base64"
	"slices"

	"github.com/stempel-registry/stempel/internal/registry"
)

type dekBody struct {
	KEK       string             `json:"kekName"`
	Subject   string             `json:"subject"`
	Version   int                `json:"version"`
	Algorithm registry.Algorithm `json:"algorithm"`
	Material  []byte             `json:"encryptedKeyMaterial"`
	Updated   int64              `json:"ts"`
	Deleted   bool               `json:"deleted,omitzero"`
}

func (c *call) replyDEK(dek *registry.DEK) error {
	return reply(c, dekBody{dek.KEK, dek.Subject.String(), dek.Version, dek.Algorithm, dek.Material, dek.Updated, dek.Deleted})
}

// dekID selects all versions where the path has none.
func (c *call) dekID() (id registry.DEKID, err error) {
	id = registry.DEKID{KEK: c.params[0], Subject: registry.ParseName(c.qualify(c.params[1])), Algorithm: registry.Algorithm(c.query.Get("algorithm"))}
	if c.params[2] != "" {
		id.Version, err = parseVersion(c.params[2])
	}
	return id, err
}

func (c *call) dekSubjects() error {
	subjects, err := c.View().DEKSubjects(c.params[0], c.visibility())
	if err != nil {
		return c.View().Vouch(err)
	}
	return replyPageAs(c, subjects, registry.Name.String)
}

func (c *call) dek() error {
	id, err := c.dekID()
	if err != nil {
		return err
	}
	// Without a version it is the first, which clients that do not rotate rely on.
	id.Version = cmp.Or(id.Version, 1)
	found, err := c.View().DEKs(id, c.visibility())
	if err != nil {
		return c.View().Vouch(err)
	}
	return c.replyDEK(found[0])
}

func (c *call) dekVersions() error {
	id, err := c.dekID()
	if err != nil {
		return err
	}
	found, err := c.View().DEKs(id, c.visibility())
	if err != nil {
		return c.View().Vouch(err)
	}
	return replyPageAs(c, slices.Values(found), func(dek *registry.DEK) int { return dek.Version })
}

func (c *call) createDEK() error {
	body, err := decodeBody[struct {
		Subject   string             `json:"subject"`
		Version   *int               `json:"version"`
		Algorithm registry.Algorithm `json:"algorithm"`
		Material  string             `json:"encryptedKeyMaterial"`
		Deleted   bool               `json:"deleted"`
	}](c)
	if err != nil {
		return err
	}
	material, err := base64.StdEncoding.DecodeString(body.Material)
	if err != nil {
		return &errorBody{Code: codeInvalidEncryptionKey, Message: `The "encryptedKeyMaterial" is not base64.`}
	}
	subject := registry.ParseName(c.qualify(cmp.Or(c.params[1], body.Subject)))
	dek, err := c.Registry.CreateDEK(c.Context(), registry.NewDEK{
		DEKID:    registry.DEKID{KEK: c.params[0], Subject: subject, Algorithm: body.Algorithm, Version: *cmp.Or(body.Version, new(1))},
		Material: material, Deleted: body.Deleted, Rewrap: c.params[1] != "" && c.flag("rewrap"),
	})
	if err != nil {
		return err
	}
	return c.replyDEK(dek)
}

func (c *call) deleteDEKs() error {
	id, err := c.dekID()
	if err != nil {
		return err
	}
	return c.replyNoContent(c.Registry.DeleteDEKs(c.Context(), id, c.flag("permanent")))
}

func (c *call) undeleteDEKs() error {
	id, err := c.dekID()
	if err != nil {
		return err
	}
	return c.replyNoContent(c.Registry.UndeleteDEKs(c.Context(), id))
}
