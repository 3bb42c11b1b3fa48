package native

import (
	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
)

const codeInvalidVersion = 42202

func (c *call) undeleteSubject() error { return c.undelete(0) }

func (c *call) undeleteVersion() error {
	number, err := c.versionNumber("the number of a soft-deleted one")
	if err != nil {
		return err
	}
	return c.undelete(number)
}

func (c *call) undelete(number int) error {
	force, err := c.flag("force")
	if err != nil {
		return err
	}
	revived, err := c.Registry.Undelete(c.Context(), registry.Undeletion{Subject: c.subject(), Version: number, Force: force})
	if err != nil {
		return err
	}
	body := client.Undeleted{Subject: revived[0].Subject.String()}
	for _, v := range revived {
		body.Versions = append(body.Versions, client.UndeletedVersion{Version: v.Number, ID: v.Schema.ID, UUID: v.UUID.String()})
	}
	return reply(c, body)
}
