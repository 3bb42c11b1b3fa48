package azure

import (
	"fmt"
	"net/http"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// errorBody is Azure's shape. SDKs pass over what stands beside "error".
type errorBody struct {
	Error           errorDetail      `json:"error"`
	Findings        []schema.Finding `json:"findings,omitempty"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`
}

type errorDetail struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func invalid(format string, values ...any) error {
	return &exchange.Error{Status: http.StatusBadRequest, Message: fmt.Sprintf(format, values...)}
}

func notFound(format string, values ...any) error {
	return &exchange.Error{Status: http.StatusNotFound, Message: fmt.Sprintf(format, values...)}
}

func statusOf(kind registry.Kind) int {
	switch kind {
	case registry.ContextNotFound, registry.SubjectNotFound, registry.VersionNotFound, registry.SchemaNotFound:
		return http.StatusNotFound
	case registry.Forbidden:
		return http.StatusForbidden
	case registry.WrongFormat:
		return http.StatusUnsupportedMediaType
	case registry.Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func codeOf(status int) string {
	switch status {
	case http.StatusUnauthorized:
		return "ErrorInRequest"
	case http.StatusForbidden:
		return "Forbidden"
	case http.StatusNotFound:
		return "ItemNotFound"
	case http.StatusUnsupportedMediaType:
		return "InvalidSchemaType"
	case http.StatusInternalServerError:
		return "InternalServerError"
	case http.StatusServiceUnavailable:
		return "ServiceUnavailable"
	}
	return "InvalidRequest"
}

func (c *call) fail(err error) {
	var body errorBody
	refusal, fault := c.Explain(err)
	if refusal != nil {
		fault = &exchange.Error{Status: statusOf(refusal.Kind), Message: c.wording(refusal)}
		if verdict := refusal.Verdict; verdict != nil {
			body.Findings, body.SuggestedSchema = verdict.Findings, verdict.Suggestion
		}
	}
	status := fault.Status
	switch status {
	case http.StatusUnprocessableEntity:
		status = http.StatusBadRequest
	case http.StatusServiceUnavailable:
		c.Writer.Header().Set("Retry-After", "1")
	}
	body.Error = errorDetail{codeOf(status), fault.Message}
	c.Writer.Header().Set("X-Ms-Error-Code", body.Error.Code)
	if err := exchange.SendJSON(&c.Call, status, plainJSON, &body); err != nil {
		c.fail(err)
	}
}

// wording names what is missing as Azure does, by the names in the path.
func (c *call) wording(refusal *registry.Error) string {
	path := c.path
	switch kind := refusal.Kind; {
	case refusal.Verdict != nil:
		return fmt.Sprintf("Schema %.200s/%.1024s is refused. %s", path.group, path.name, refusal.Verdict.Reason())
	case kind == registry.ContextNotFound:
		return fmt.Sprintf("Schema group %.200s does not exist.", path.group)
	case kind == registry.SubjectNotFound:
		return fmt.Sprintf("Schema %.200s/%.1024s does not exist.", path.group, path.name)
	case kind == registry.SchemaNotFound:
		return fmt.Sprintf("Schema %.200s/%.1024s does not exist with this definition.", path.group, path.name)
	case kind == registry.VersionNotFound && path.id != "":
		return fmt.Sprintf("Schema id %s does not exist.", path.id)
	case kind == registry.VersionNotFound:
		return fmt.Sprintf("Schema %.200s/%.1024s version %.20s does not exist.", path.group, path.name, path.version)
	}
	return refusal.Message
}
