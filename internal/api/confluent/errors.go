package confluent

import (
	"errors"
	"net/http"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// errorBody is an error as clients see it. The HTTP status is the first three
// digits of its code.
type errorBody struct {
	Code            int              `json:"error_code"`
	Message         string           `json:"message"`
	Findings        []schema.Finding `json:"findings,omitempty"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`
}

func (e *errorBody) Error() string { return e.Message }

func (e *errorBody) status() int {
	if e.Code > 999 {
		return e.Code / 100
	}
	return e.Code
}

// httpError is an error for which the API has no code but the status.
func httpError(status int, message string) error { return &errorBody{Code: status, Message: message} }

var errNoRoute = httpError(http.StatusNotFound, "HTTP 404 Not Found")

const (
	codeInvalidVersion       = 42202
	codeInvalidEncryptionKey = 42271
	codeInvalidMode          = 42204
)

var codes = map[registry.Kind]int{
	registry.Forbidden:             40301,
	registry.SubjectNotFound:       40401,
	registry.VersionNotFound:       40402,
	registry.SchemaNotFound:        40403,
	registry.SubjectAlreadyDeleted: 40404,
	registry.SubjectStillLive:      40405,
	registry.VersionAlreadyDeleted: 40406,
	registry.VersionStillLive:      40407,
	registry.ConfigNotSet:          40408,
	registry.ModeNotSet:            40409,
	registry.Incompatible:          40901,
	registry.FeedBehind:            41001,
	registry.FeedDiverged:          41002,
	registry.InvalidSchema:         42201,
	registry.InvalidLevel:          42203,
	registry.InvalidPolicy:         42203,
	registry.InvalidMode:           codeInvalidMode,
	registry.NotPermitted:          42205,
	registry.Referenced:            42206,
	registry.InvalidSubject:        42208,
	registry.SchemaTooLarge:        42209,
	registry.InvalidRules:          42210,
	registry.ContextNotEmpty:       42211,
	registry.WrongFormat:           42201,
	registry.VersioningDisabled:    42205,
	registry.InvalidBackup:         42290,
	registry.InvalidKey:            42291,
	registry.KeyExists:             40991,
	registry.KeyNotFound:           40491,
	registry.NotEmpty:              40990,
	registry.Unavailable:           50301,

	registry.InvalidVersion:         codeInvalidVersion,
	registry.EncryptionKeyNotFound:  40470,
	registry.EncryptionKeyStillLive: 40471,
	registry.KEKDeleted:             40472,
	registry.EncryptionKeyExists:    40971,
	registry.TooManyEncryptionKeys:  40972,
	registry.InvalidEncryptionKey:   codeInvalidEncryptionKey,
	registry.KEKHasDEKs:             42272,
}

func (c *call) fail(err error) {
	body, isBody := errors.AsType[*errorBody](err)
	if !isBody {
		if refusal, fault := c.Explain(err); refusal != nil {
			body = refusalBody(refusal)
		} else {
			body = &errorBody{Code: fault.Status, Message: fault.Message}
		}
	}
	if err := replyWithStatus(c, body.status(), body); err != nil {
		c.fail(err)
	}
}

func refusalBody(refusal *registry.Error) *errorBody {
	body := &errorBody{Code: codes[refusal.Kind], Message: refusal.Message}
	if verdict := refusal.Verdict; verdict != nil {
		body.Message += ", details: [" + strings.Join(verdictMessages(verdict), ", ") + "]"
		body.Findings, body.SuggestedSchema = verdict.Findings, verdict.Suggestion
	}
	return body
}
