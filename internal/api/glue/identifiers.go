package glue

import (
	"regexp"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
)

const longestName = 255

func isName(name string) bool {
	for i := range len(name) {
		b := name[i]
		if (b < 'a' || b > 'z') && (b < 'A' || b > 'Z') && (b < '0' || b > '9') && strings.IndexByte("-_$#.", b) < 0 {
			return false
		}
	}
	return name != "" && len(name) <= longestName
}

func checkName(member, name string) error {
	if !isName(name) {
		return invalid("%s is %.300q: it must be 1 to %d letters, digits or any of - _ $ # and the dot.", member, name, longestName)
	}
	return nil
}

// isNameable is false for what Glue's clients could not ask for. Lists leave that out.
func isNameable(name registry.Name) bool {
	return isName(registry.NameOfContext(name.Context)) && (name.Subject == "" || isName(name.Subject))
}

func (o Options) arnPrefix() string {
	partition := "aws"
	if strings.HasPrefix(o.Region, "cn-") {
		partition = "aws-cn"
	} else if strings.HasPrefix(o.Region, "us-gov-") {
		partition = "aws-us-gov"
	}
	return "arn:" + partition + ":glue:" + o.Region + ":" + o.Account + ":"
}

func (a *API) registryARN(context string) string {
	return a.arnPrefix + "registry/" + registry.NameOfContext(context)
}

func (a *API) schemaARN(name registry.Name) string {
	return a.arnPrefix + "schema/" + registry.NameOfContext(name.Context) + "/" + name.Subject
}

var arnPattern = regexp.MustCompile(`^arn:aws[a-z-]*:glue:[^:]*:[^:]*:(?:registry/([^/]+)|schema/([^/]+)/([^/]+))$`)

// parseARN returns a name with no Subject for a registry.
func parseARN(member, arn string) (registry.Name, error) {
	if parts := arnPattern.FindStringSubmatch(arn); parts != nil {
		registryName, schemaName := parts[1]+parts[2], parts[3]
		if isName(registryName) && (schemaName == "" || isName(schemaName)) {
			return registry.Name{Context: registry.ContextNamed(registryName), Subject: schemaName}, nil
		}
	}
	return registry.Name{}, invalid("%s is %.600q: it must be arn:aws:glue:REGION:ACCOUNT: and then registry/REGISTRY or schema/REGISTRY/SCHEMA.", member, arn)
}

type registryID struct{ RegistryName, RegistryArn *string }

func (id registryID) isGiven() bool { return id != registryID{} }

// context reads the id, and notes it for the texts of errors.
func (c *call) context(id registryID) (_ string, err error) {
	switch {
	case (id.RegistryName == nil) == (id.RegistryArn == nil):
		err = invalid("RegistryId needs either RegistryName or RegistryArn, and not both.")
	case id.RegistryName != nil:
		c.about.Context, err = registry.ContextNamed(*id.RegistryName), checkName("RegistryName", *id.RegistryName)
	default:
		if c.about, err = parseARN("RegistryArn", *id.RegistryArn); c.about.Subject != "" {
			err = invalid("RegistryArn is the ARN of a schema.")
		}
	}
	return c.about.Context, err
}

type schemaID struct{ SchemaArn, SchemaName, RegistryName *string }

func (id schemaID) parse() (registry.Name, error) {
	if (id.SchemaArn == nil) == (id.SchemaName == nil) || id.SchemaArn != nil && id.RegistryName != nil {
		return registry.Name{}, invalid("SchemaId needs either SchemaArn, or SchemaName and RegistryName, and not both.")
	}
	if id.SchemaArn != nil {
		name, err := parseARN("SchemaArn", *id.SchemaArn)
		if err == nil && name.Subject == "" {
			err = invalid("SchemaArn is the ARN of a registry.")
		}
		return name, err
	}
	name := registry.Name{Context: registry.DefaultContext, Subject: *id.SchemaName}
	if id.RegistryName != nil {
		if err := checkName("RegistryName", *id.RegistryName); err != nil {
			return name, err
		}
		name.Context = registry.ContextNamed(*id.RegistryName)
	}
	return name, checkName("SchemaName", name.Subject)
}

// subject reads the id, and notes it for the texts of errors.
func (c *call) subject(id schemaID) (_ registry.Name, err error) {
	c.about, err = id.parse()
	return c.about, err
}
