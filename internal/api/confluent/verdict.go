package confluent

import (
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// VerdictBody is the answer to a compatibility test.
type VerdictBody struct {
	Compatible      bool             `json:"is_compatible"`
	Messages        []string         `json:"messages,omitzero"`
	Findings        []schema.Finding `json:"findings,omitzero"`
	SuggestedSchema string           `json:"suggestedSchema,omitempty"`
}

// VerboseVerdict returns the answer that verbose=true asks for.
func VerboseVerdict(verdict *registry.Verdict) VerdictBody {
	return VerdictBody{
		Compatible: verdict.Compatible, Messages: verdictMessages(verdict),
		Findings: append([]schema.Finding{}, verdict.Findings...), SuggestedSchema: verdict.Suggestion,
	}
}

// entryLayouts only look like JSON. Clients match on them, so the odd closing
// quote for JSON Schema stays.
var entryLayouts = map[schema.Format]string{
	schema.Avro:     "{errorType:'%s', description:'%s', additionalInfo:'%s'}",
	schema.Protobuf: `{errorType:"%s", description:"%[2]s %[3]s"}`,
	schema.JSON:     `{errorType:"%s", description:"%[2]s %[3]s'}`,
}

// verdictMessages leaves warnings out: Java clients take any message for a refusal.
func verdictMessages(verdict *registry.Verdict) []string {
	messages := []string{}
	if verdict.Compatible {
		return messages
	}
	for _, finding := range verdict.Findings {
		if finding.Severity != schema.Error {
			continue
		}
		description := finding.Message
		if finding.Path != "" {
			description = fmt.Sprintf("%s (at path '%s').", strings.TrimSuffix(description, "."), finding.Path)
		}
		advice := finding.Advice
		if len(messages) == 0 && finding.Witness != nil {
			// Most people see only this text, in a producer's log.
			advice += " " + finding.Witness.String()
		}
		messages = append(messages, fmt.Sprintf(entryLayouts[verdict.Format], finding.Rule, description, advice))
	}
	if old := verdict.Against; old != nil {
		messages = append(messages, fmt.Sprintf("{oldSchemaVersion: %d}", old.Number), oldSchemaEntry(old.Schema.Text()))
	}
	return append(messages, fmt.Sprintf("{validateFields: '%t', compatibility: '%s'}", verdict.ValidateFields, verdict.Level))
}

func oldSchemaEntry(text string) string {
	const mostCharacters = 10240
	if start := fmt.Sprintf("%.*s", mostCharacters, text); len(start) < len(text) {
		return "{oldSchema: <truncated> '" + start + "...'}"
	}
	return "{oldSchema: '" + text + "'}"
}
