package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/internal/registry"
)

var keysFrame = frame{Title: "Keys", Section: sectionKeys}

// keyForm is as it was typed.
type keyForm struct{ Name, Grants, Expires string }

func (f keyForm) request() (request registry.KeyRequest, err error) {
	request.Name = strings.TrimSpace(f.Name)
	for line := range strings.Lines(f.Grants) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		grant, err := registry.ParseGrant(line)
		if err != nil {
			return request, badRequest("%v", err)
		}
		request.Grants = append(request.Grants, grant)
	}
	if f.Expires != "" {
		// The first day of the year 1 would read as "never".
		if request.Expires, err = time.Parse(time.DateOnly, f.Expires); err != nil || request.Expires.IsZero() {
			return request, badRequest("The expiry must be a date to come, as YYYY-MM-DD, not %.40q.", f.Expires)
		}
	}
	return request, nil
}

type keyList struct {
	Keys  []*registry.Key
	Form  keyForm
	Fault string
	// IsFirst is set while a key would be the only way in.
	IsFirst bool
}

func (c *call) listKeys() error {
	if !c.Door.TakesSignIn() {
		return c.renderKeys(keyForm{Grants: registry.Admin.String()}, nil)
	}
	return c.renderKeys(keyForm{}, nil)
}

func (c *call) renderKeys(form keyForm, failure error) error {
	keys, err := c.Registry.Keys(c.Context())
	if err != nil {
		return err
	}
	p := c.outcomeOf(failure)
	return c.renderStatus(p.Status, keysFrame, keysPage(keyList{keys, form, p.Message, !c.Door.TakesSignIn()}))
}

// createKey answers with the secret itself: a redirect would have to keep it somewhere.
func (c *call) createKey() error {
	form := keyForm{c.field("name"), c.field("grants"), c.field("expires")}
	request, err := form.request()
	if err != nil {
		return c.renderKeys(form, err)
	}
	key, secret, err := c.Registry.CreateKey(c.Context(), request)
	if err != nil {
		return c.renderKeys(form, err)
	}
	return c.render(keysFrame, newKeyPage(key, secret))
}

func (c *call) confirmRevocation() error {
	keys, err := c.Registry.Keys(c.Context())
	if err != nil {
		return err
	}
	name := c.query("name")
	at := slices.IndexFunc(keys, func(key *registry.Key) bool { return key.Name == name })
	if at < 0 {
		return &registry.Error{Kind: registry.KeyNotFound, Message: "There is no key of that name."}
	}
	caller, _ := registry.CallerOf(c.Context())
	return c.render(keysFrame, revocationPage(keys[at], caller.Name == name))
}

func (c *call) revokeKey() error {
	key, err := c.Registry.RevokeKey(c.Context(), c.field("name"))
	if err != nil {
		return err
	}
	return c.redirect(pageURL("keys"), fmt.Sprintf("Revoked the key %s.", key.Name))
}
