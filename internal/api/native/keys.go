package native

import (
	"bytes"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
)

const (
	codeInvalidKey = 42291
	// largestKeyRequest holds the most grants of the longest pattern.
	largestKeyRequest = 256 << 10
)

var errKeysInContext = httpError(http.StatusBadRequest, "Keys are for all contexts: leave /contexts/NAME out of the URL, and name the context in the grant.")

type createdKeyBody struct {
	registry.ShownKey
	Secret string `json:"secret"`
}

type keysBody struct {
	Keys []registry.ShownKey `json:"keys"`
}

func (c *call) createKey() error {
	if err := c.beginKeys("create keys"); err != nil {
		return err
	}
	request, err := c.keyRequest()
	if err != nil {
		return err
	}
	key, secret, err := c.Registry.CreateKey(c.Context(), request)
	if err != nil {
		return err
	}
	return reply(c, createdKeyBody{key.Shown(), secret})
}

func (c *call) keyRequest() (request registry.KeyRequest, err error) {
	var text bytes.Buffer
	if err := c.ReadBody(&text); err != nil {
		return request, err
	}
	if text.Len() > largestKeyRequest {
		return request, httpError(http.StatusRequestEntityTooLarge, "A request for a key may have 256 KiB.")
	}
	var body client.CreateKeyRequest
	// A misspelt expiry must not make a key that lasts for ever.
	if err := json.Unmarshal(text.Bytes(), &body, json.RejectUnknownMembers(true)); err != nil {
		return request, httpError(http.StatusBadRequest, "The body must be a JSON object of name, grants and, if wanted, expires: "+err.Error())
	}
	request = registry.KeyRequest{Name: body.Name, Expires: body.Expires}
	for _, text := range body.Grants {
		grant, err := registry.ParseGrant(text)
		if err != nil {
			return request, httpError(codeInvalidKey, "Invalid "+err.Error()+".")
		}
		request.Grants = append(request.Grants, grant)
	}
	return request, nil
}

func (c *call) listKeys() error {
	if err := c.beginKeys("list keys"); err != nil {
		return err
	}
	keys, err := c.Registry.Keys(c.Context())
	if err != nil {
		return err
	}
	var body keysBody
	for _, key := range keys {
		body.Keys = append(body.Keys, key.Shown())
	}
	return reply(c, body)
}

func (c *call) revokeKey() error {
	if err := c.beginKeys("revoke keys"); err != nil {
		return err
	}
	key, err := c.Registry.RevokeKey(c.Context(), c.params["name"])
	if err != nil {
		return err
	}
	return reply(c, key.Shown())
}

// beginKeys turns others than admins away before their request is read.
func (c *call) beginKeys(action string) error {
	c.Writer.Header().Set("Cache-Control", "no-store")
	if err := c.Registry.RequireAdmin(c.Context(), action); err != nil {
		return err
	}
	if c.context != "" {
		return errKeysInContext
	}
	return nil
}
