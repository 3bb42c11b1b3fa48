package confluent

import "github.com/stempel-registry/stempel/internal/registry"

type modeBody struct {
	Mode registry.Mode `json:"mode,omitzero"`
}

func (c *call) replyMode(mode registry.Mode, err error) error {
	if err != nil {
		return err
	}
	return reply(c, modeBody{mode})
}

func (c *call) mode() error {
	return c.replyMode(c.View().Mode(c.subject(), c.flag("defaultToGlobal")))
}

func (c *call) setMode() error {
	body, err := decodeBody[struct {
		Mode optional[*string] `json:"mode"`
	}](c)
	if err != nil {
		return err
	}
	if !body.Mode.given {
		return &errorBody{Code: codeInvalidMode, Message: `The request needs a "mode".`}
	}
	var mode, asSent registry.Mode
	if name := body.Mode.value; name != nil {
		asSent = registry.Mode(*name)
		if mode, err = registry.ParseMode(*name); err != nil {
			return err
		}
	}
	return c.replyMode(asSent, c.Registry.SetMode(c.Context(), c.subject(), mode, c.flag("force")))
}

func (c *call) deleteMode() error {
	return c.replyMode(c.Registry.DeleteMode(c.Context(), c.subject(), c.flag("recursive")))
}
