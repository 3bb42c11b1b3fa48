package glue

import (
	"math"
	"regexp"
	"strings"

	"github.com/google/uuid"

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

type versionNumber struct {
	LatestVersion bool
	VersionNumber *int
}

func (n versionNumber) isGiven() bool { return n != versionNumber{} }

func (n versionNumber) parse(member string) (int, error) {
	switch {
	case n.LatestVersion == (n.VersionNumber != nil):
		return 0, invalid("%s needs either VersionNumber or LatestVersion set to true, and not both.", member)
	case n.LatestVersion:
		return registry.Latest, nil
	case *n.VersionNumber < 1 || *n.VersionNumber > math.MaxInt32:
		return 0, invalid("VersionNumber is %d: it must be from 1 to %d.", *n.VersionNumber, math.MaxInt32)
	}
	return *n.VersionNumber, nil
}

// versionChoice names a version by its id, or by its schema and number.
type versionChoice struct {
	VersionID           *string  `json:"SchemaVersionId"`
	SchemaID            schemaID `json:"SchemaId"`
	SchemaVersionNumber versionNumber
}

// version returns a version or, by id only, one that failed. A known id needs no
// fresh view for what cannot change, which is all but its metadata.
func (c *call) version(choice versionChoice, contentOnly bool) (*registry.Version, *registry.FailedVersion, error) {
	byNumber := choice.SchemaID != schemaID{} || choice.SchemaVersionNumber.isGiven()
	if byNumber == (choice.VersionID != nil) {
		return nil, nil, invalid("Give either SchemaVersionId, or SchemaId and SchemaVersionNumber, and not both.")
	}
	if byNumber {
		v, err := c.numbered(choice.SchemaID, "SchemaVersionNumber", choice.SchemaVersionNumber)
		return v, nil, err
	}
	text := *choice.VersionID
	id, err := uuid.Parse(text)
	if err != nil || id.String() != text {
		return nil, nil, invalid("SchemaVersionId is %.100q: it must be a UUID in lower case, with hyphens.", text)
	}
	if contentOnly {
		c.Seen = c.Registry.ViewOfUUID(c.Context(), id)
	}
	v, err := c.View().ByUUID(id, registry.WithoutCustom)
	if err == nil {
		return v, nil, nil
	}
	if failed := c.View().Failed(id); failed != nil {
		return nil, failed, nil
	}
	return nil, nil, c.noSuchID(text, err)
}

func (c *call) numbered(id schemaID, member string, wanted versionNumber) (*registry.Version, error) {
	name, err := c.subject(id)
	if err != nil {
		return nil, err
	}
	number, err := wanted.parse(member)
	if err != nil {
		return nil, err
	}
	return c.View().LiveVersion(name, number, registry.WithoutCustom)
}
