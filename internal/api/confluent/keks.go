package confluent

import (
	"net/http"

	"github.com/stempel-registry/stempel/internal/registry"
)

type kekBody struct {
	Name     string            `json:"name"`
	KMSType  string            `json:"kmsType"`
	KMSKeyID string            `json:"kmsKeyId"`
	KMSProps map[string]string `json:"kmsProps"`
	Doc      string            `json:"doc,omitzero"`
	Shared   bool              `json:"shared"`
	Updated  int64             `json:"ts"`
	Deleted  bool              `json:"deleted,omitzero"`
}

func (c *call) replyKEK(kek *registry.KEK, err error) error {
	if err != nil {
		return err
	}
	return reply(c, kekBody{kek.Name, kek.KMSType, kek.KMSKeyID, kek.KMSProps, kek.Doc, false, kek.Updated, kek.Deleted})
}

func (c *call) replyNoContent(err error) error {
	if err == nil {
		c.Writer.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) keks() error {
	var prefixes []string
	for _, prefix := range c.query["subjectPrefix"] {
		prefixes = append(prefixes, c.qualify(prefix))
	}
	return replyPage(c, c.View().KEKs(prefixes, c.visibility()))
}

func (c *call) kek() error {
	kek, err := c.View().KEK(c.params[0], c.visibility())
	return c.replyKEK(kek, c.View().Vouch(err))
}

func (c *call) testKEK() error { return c.View().Vouch(c.View().TestKEK(c.params[0])) }

func (c *call) createKEK() error {
	body, err := decodeBody[struct {
		Name string `json:"name"`
		registry.KMSKey
		Deleted bool `json:"deleted"`
	}](c)
	if err != nil {
		return err
	}
	return c.replyKEK(c.Registry.CreateKEK(c.Context(), body.Name, body.KMSKey, body.Deleted))
}

func (c *call) updateKEK() error {
	body, err := decodeBody[struct {
		KMSProps optional[map[string]string] `json:"kmsProps"`
		Doc      optional[string]            `json:"doc"`
		Shared   optional[bool]              `json:"shared"`
	}](c)
	if err != nil {
		return err
	}
	return c.replyKEK(c.Registry.UpdateKEK(c.Context(), c.params[0], func(key *registry.KMSKey) {
		body.KMSProps.patch(&key.KMSProps)
		body.Doc.patch(&key.Doc)
		body.Shared.patch(&key.Shared)
	}))
}

func (c *call) deleteKEK() error {
	return c.replyNoContent(c.Registry.DeleteKEK(c.Context(), c.params[0], c.flag("permanent")))
}

func (c *call) undeleteKEK() error {
	return c.replyNoContent(c.Registry.UndeleteKEK(c.Context(), c.params[0]))
}
