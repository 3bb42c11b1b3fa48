package glue

import (
	"cmp"

	"github.com/stempel-registry/stempel/internal/registry"
)

type registryNames struct{ RegistryName, RegistryArn string }

func (a *API) registryNames(context string) registryNames {
	return registryNames{registry.NameOfContext(context), a.registryARN(context)}
}

type registryBody struct {
	registryNames
	Description string `json:",omitempty"`
	Status      status
	times
}

func (a *API) registryBody(info registry.ContextInfo) registryBody {
	return registryBody{a.registryNames(info.Context), info.Description, available, timesOf(info.Details)}
}

type createRegistryInput struct {
	RegistryName string
	Description  *string
	Tags         map[string]string
}

func (c *call) createRegistry(in *createRegistryInput) error {
	if err := cmp.Or(checkName("RegistryName", in.RegistryName), checkDescription(in.Description), checkTags(in.Tags)); err != nil {
		return err
	}
	edit := registry.ContextEdit{Edit: registry.Edit{Description: in.Description, AddTags: in.Tags}}
	info, err := c.Registry.PutContext(c.Context(), registry.ContextNamed(in.RegistryName), registry.MustBeNew, edit)
	if registry.IsKind(err, registry.AlreadyExists) {
		return failure(alreadyExists, "Registry already exists. RegistryName: %s", in.RegistryName)
	}
	if err != nil {
		return err
	}
	return reply(c, struct {
		registryNames
		Description string `json:",omitempty"`
		Tags        map[string]string
	}{c.registryNames(info.Context), info.Description, info.Tags})
}

type registryInput struct {
	RegistryID registryID `json:"RegistryId"`
}

func (c *call) getRegistry(in *registryInput) error {
	context, err := c.context(in.RegistryID)
	if err != nil {
		return err
	}
	info, err := c.View().DescribeContext(context)
	if err != nil {
		return err
	}
	return reply(c, c.registryBody(info))
}

type updateRegistryInput struct {
	registryInput
	Description *string
}

func (c *call) updateRegistry(in *updateRegistryInput) error {
	context, err := c.context(in.RegistryID)
	if err = cmp.Or(err, checkDescription(in.Description)); err != nil {
		return err
	}
	if in.Description == nil {
		return invalid("Description is missing.")
	}
	if err := c.edit(registry.Name{Context: context}, registry.Edit{Description: in.Description}); err != nil {
		return err
	}
	return reply(c, c.registryNames(context))
}

func (c *call) deleteRegistry(in *registryInput) error {
	context, err := c.context(in.RegistryID)
	if err != nil {
		return err
	}
	if err := c.Registry.PurgeContext(c.Context(), context); err != nil {
		return err
	}
	return reply(c, struct {
		registryNames
		Status status
	}{c.registryNames(context), deleting})
}

func (c *call) listRegistries(in *paging) error {
	p, err := in.open("registries", largestPage)
	if err != nil {
		return err
	}
	all := nameable(c.View().ContextsAfter(p.after), func(info registry.ContextInfo) registry.Name { return registry.Name{Context: info.Context} })
	bodies, next, err := fill(c, p, all, func(info registry.ContextInfo) (string, registryBody) { return info.Context, c.registryBody(info) })
	if err != nil {
		return err
	}
	return reply(c, struct {
		Registries []registryBody
		NextToken  string `json:",omitempty"`
	}{bodies, next})
}
