package glue

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// exception is the name by which an SDK chooses the type that it raises.
type exception string

const (
	accessDenied     exception = "AccessDeniedException"
	alreadyExists    exception = "AlreadyExistsException"
	entityNotFound   exception = "EntityNotFoundException"
	internalService  exception = "InternalServiceException"
	invalidInput     exception = "InvalidInputException"
	limitExceeded    exception = "ResourceNumberLimitExceededException"
	unknownOperation exception = "UnknownOperationException"
)

// Serializers look for these in a message, full stop included, to choose between
// creating a schema and registering a version.
const (
	noSchema  = "Schema is not found."
	noVersion = "Schema version is not found."
)

// errorBody is an error as clients see it.
type errorBody struct {
	Type    exception `json:"__type"`
	Message string
	status  int
}

func (e *errorBody) Error() string { return e.Message }

// failure is the client's fault, for which Glue's status is always 400.
func failure(kind exception, format string, args ...any) *errorBody {
	return &errorBody{kind, fmt.Sprintf(format, args...), http.StatusBadRequest}
}

func invalid(format string, args ...any) error { return failure(invalidInput, format, args...) }

func (c *call) fail(err error) {
	body, isBody := errors.AsType[*errorBody](err)
	if !isBody {
		switch refusal, fault := c.Explain(err); {
		case refusal != nil:
			body = c.refusalBody(refusal)
		case fault.Status == http.StatusUnauthorized || fault.Status == http.StatusForbidden:
			body = &errorBody{denialException(err), fault.Message, fault.Status}
		case fault.Status < http.StatusInternalServerError:
			body = failure(invalidInput, "%s", fault.Message)
		default:
			body = &errorBody{internalService, fault.Message, fault.Status}
		}
	}
	c.Writer.Header().Set("X-Amzn-Errortype", string(body.Type))
	if err := exchange.SendJSON(&c.Call, body.status, contentType, body); err != nil {
		c.fail(err)
	}
}

// denialExceptions are those that every AWS service shares.
var denialExceptions = map[auth.Reason]exception{
	auth.NoCredentials:    "MissingAuthenticationTokenException",
	auth.WrongCredentials: "UnrecognizedClientException",
	auth.WrongSignature:   "InvalidSignatureException",
}

func denialException(err error) exception {
	if denial, ok := errors.AsType[*auth.Denial](err); ok {
		return cmp.Or(denialExceptions[denial.Reason], accessDenied)
	}
	return accessDenied
}

// exceptions has the kinds that keep the registry's words, and are not invalidInput.
var exceptions = map[registry.Kind]exception{
	registry.AlreadyExists: alreadyExists,
	registry.LabelNotFound: entityNotFound,
	registry.NotPermitted:  accessDenied,
	registry.TooMany:       limitExceeded,
}

func (c *call) refusalBody(refusal *registry.Error) *errorBody {
	registryName := registry.NameOfContext(c.about.Context)
	switch refusal.Kind {
	case registry.Unavailable:
		// SDKs retry on this status.
		return &errorBody{internalService, refusal.Message, http.StatusServiceUnavailable}
	case registry.Forbidden:
		return &errorBody{accessDenied, refusal.Message, http.StatusForbidden}
	case registry.ContextNotFound:
		return failure(entityNotFound, "Registry is not found. RegistryName: %s", registryName)
	case registry.SubjectNotFound:
		return failure(entityNotFound, "%s RegistryName: %s, SchemaName: %s", noSchema, registryName, c.about.Subject)
	case registry.VersionNotFound, registry.SchemaNotFound:
		if c.about.Subject == "" {
			return failure(entityNotFound, "%s %s", noVersion, refusal.Message)
		}
		return failure(entityNotFound, "%s RegistryName: %s, SchemaName: %s. %s", noVersion, registryName, c.about.Subject, refusal.Message)
	case registry.VersioningDisabled:
		return failure(invalidInput, "Compatibility DISABLED does not allow versioning. RegistryName: %s, SchemaName: %s", registryName, c.about.Subject)
	case registry.InvalidSchema:
		return failure(invalidInput, "Schema definition of %s data format is invalid: %s", c.formatInHand(), refusal.Message)
	case registry.Incompatible:
		return failure(invalidInput, "%s", refusal.Verdict.Reason())
	}
	return failure(cmp.Or(exceptions[refusal.Kind], invalidInput), "%s", refusal.Message)
}

// formatInHand is the request's format, or else that of its schema.
func (c *call) formatInHand() string {
	if c.format != "" {
		return c.format
	}
	info, _ := c.Registry.Held(c.Context()).DescribeSubject(c.about)
	return cmp.Or(string(info.Format), "this")
}

// noSuchID gives a version that was not found by its id Glue's words for that.
func (c *call) noSuchID(id string, err error) error {
	if err = c.Seen.Vouch(err); registry.IsKind(err, registry.VersionNotFound) {
		return failure(entityNotFound, "%s SchemaVersionId: %s", noVersion, id)
	}
	return err
}
