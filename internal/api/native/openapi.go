package native

import (
	_ "embed"
	"net/http"
)

//go:embed openapi.yaml
var description []byte

func (c *call) describe() error {
	c.Send(http.StatusOK, []string{"application/yaml"}, description)
	return nil
}
