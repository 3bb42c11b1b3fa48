package glue_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const arn = "arn:aws:glue:us-east-1:000000000000:"

type glue struct {
	*servertest.Server
	t *testing.T
}

func start(t *testing.T, adjust ...func(*server.Config)) glue {
	return glue{servertest.Start(t, adjust...), t}
}

type answer struct {
	status int
	text   string
}

// at returns the value at a dotted path, as text.
func (a answer) at(path string) string {
	var value any
	_ = json.Unmarshal([]byte(a.text), &value)
	for step := range strings.SplitSeq(path, ".") {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[step]
		case []any:
			value = nil
			if i, err := strconv.Atoi(step); err == nil && i < len(holder) {
				value = holder[i]
			}
		default:
			value = nil
		}
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func (a answer) id() string { return `"SchemaVersionId":"` + a.at("SchemaVersionId") + `"` }

// ask sends an operation with the members of its input.
func (g glue) ask(operation string, members ...string) answer {
	g.t.Helper()
	request, _ := http.NewRequest(http.MethodPost, g.URL, strings.NewReader("{"+strings.Join(members, ",")+"}"))
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		g.t.Error(err)
		return answer{}
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "application/x-amz-json-1.1" || response.Header.Get("x-amzn-RequestId") == "" {
		g.t.Errorf("%s: headers %v", operation, response.Header)
	}
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, string(text)}
}

// has wants success, and each "path=value".
func (g glue) has(got answer, wanted ...string) answer {
	g.t.Helper()
	if got.status != http.StatusOK {
		g.t.Fatalf("got %d %s", got.status, got.text)
	}
	for _, pair := range wanted {
		if path, value, _ := strings.Cut(pair, "="); got.at(path) != value {
			g.t.Errorf("want %s in %s", pair, got.text)
		}
	}
	return got
}

func (g glue) fails(got answer, exception, part string) {
	g.t.Helper()
	status := http.StatusBadRequest
	if exception == "InternalService" {
		status = http.StatusServiceUnavailable
	}
	if got.status != status || got.at("__type") != exception+"Exception" || !strings.Contains(got.at("Message"), part) {
		g.t.Errorf("got %d %.400s, want %s with %q", got.status, got.text, exception, part)
	}
}

func (g glue) confluent(method, path, body string) string {
	g.t.Helper()
	status, text := g.Send(method, path, body)
	if status != http.StatusOK {
		g.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	return text
}

func (g glue) create(name string, members ...string) answer {
	g.t.Helper()
	return g.has(g.ask("CreateSchema", append(members, `"SchemaName":"`+name+`"`, `"DataFormat":"AVRO"`)...))
}

func (g glue) register(name, definition string) answer {
	g.t.Helper()
	return g.ask("RegisterSchemaVersion", named(name), definition)
}

func named(schema string) string {
	return `"SchemaId":{"RegistryName":"default-registry","SchemaName":"` + schema + `"}`
}

func number(n int) string { return fmt.Sprintf(`"SchemaVersionNumber":{"VersionNumber":%d}`, n) }

const latest = `"SchemaVersionNumber":{"LatestVersion":true}`

func defined(text string) string { return `"SchemaDefinition":` + strconv.Quote(text) }

func pair(key, value string) string {
	return fmt.Sprintf(`"MetadataKeyValue":{"MetadataKey":%q,"MetadataValue":%q}`, key, value)
}

// recordText is an Avro record of int fields. A name that ends in ? has a default.
func recordText(names ...string) string {
	var fields []string
	for _, name := range names {
		name, optional := strings.CutSuffix(name, "?")
		field := `{"name": "` + name + `", "type": "int"`
		if optional {
			field += `, "default": 0`
		}
		fields = append(fields, field+"}")
	}
	return `{"type": "record", "name": "R", "fields": [` + strings.Join(fields, ", ") + "]}\n"
}

func record(names ...string) string { return defined(recordText(names...)) }
