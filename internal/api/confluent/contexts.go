package confluent

import (
	"net/http"
	"slices"
	"strings"
)

func (c *call) contexts() error {
	prefix := c.query.Get("contextPrefix")
	names := slices.DeleteFunc(slices.Collect(c.View().Contexts()), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	return replyPage(c, slices.Values(names))
}

func (c *call) deleteContext() error {
	name, err := parseContext(c.params[0])
	if err == nil {
		err = c.Registry.DeleteContext(c.Context(), name)
	}
	if err == nil {
		c.Writer.WriteHeader(http.StatusNoContent)
	}
	return err
}
