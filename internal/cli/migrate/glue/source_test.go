package glue

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// isolate hides the machine's own settings for AWS.
func isolate(t *testing.T, variables ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range append([]string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func sourceAt(t *testing.T, handler http.HandlerFunc) *Source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	isolate(t, "AWS_ENDPOINT_URL="+server.URL)
	source, err := New(t.Context(), "eu-west-1")
	must(t, err)
	source.retryer = retry.NewStandard(func(options *retry.StandardOptions) {
		options.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
	})
	return source
}

func read(t *testing.T, source *Source) migrate.State {
	t.Helper()
	state, err := source.Read(t.Context(), func(int) {})
	must(t, err)
	return state
}

func operationOf(request *http.Request) string {
	return strings.TrimPrefix(request.Header.Get("X-Amz-Target"), "AWSGlue.")
}

func TestARegionIsReadWhileThrottled(t *testing.T) {
	server := servertest.Start(t)
	do := func(operation, body string, arguments ...any) uuid.UUID {
		t.Helper()
		answer, err := (&caller{config: aws.Config{HTTPClient: server.Client}, endpoint: server.URL, signer: signer.NewSigner()}).
			send(t.Context(), aws.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy"}, operation, fmt.Appendf(nil, body, arguments...))
		must(t, err)
		var version versionItem
		must(t, json.Unmarshal(answer, &version))
		return version.UUID
	}
	const orders = `"SchemaId":{"RegistryName":"shop","SchemaName":"orders"}`
	text := func(number int) string { return fmt.Sprintf(`{"type": "fixed", "name": "F", "size": %d}`, number) }
	do("CreateRegistry", `{"RegistryName":"shop","Description":"The shop","Tags":{"team":"sales"}}`)
	do("CreateSchema", `{"SchemaName":"flag","DataFormat":"JSON","Compatibility":"DISABLED"}`)
	first := do("CreateSchema", `{"RegistryId":{"RegistryName":"shop"},"SchemaName":"orders","DataFormat":"AVRO","Compatibility":"NONE","Description":"Orders","Tags":{"pii":"no"},"SchemaDefinition":%q}`, text(1))
	for number := 2; number <= listPage+5; number++ {
		do("RegisterSchemaVersion", `{%s,"SchemaDefinition":%q}`, orders, text(number))
	}
	do("UpdateSchema", `{%s,"Compatibility":"FULL_ALL","SchemaVersionNumber":{"VersionNumber":3}}`, orders)
	for _, value := range []string{"old", "new"} {
		do("PutSchemaVersionMetadata", `{"SchemaVersionId":%q,"MetadataKeyValue":{"MetadataKey":"k","MetadataValue":%q}}`, first, value)
	}

	address, err := url.Parse(server.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	var calls, definitions atomic.Int32
	source := sourceAt(t, func(w http.ResponseWriter, r *http.Request) {
		operation := operationOf(r)
		if !strings.HasPrefix(operation, "Get") && !strings.HasPrefix(operation, "List") && !strings.HasPrefix(operation, "Query") ||
			!strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/glue/aws4_request") {
			t.Errorf("%s, signed as %s", operation, r.Header.Get("Authorization"))
		}
		if calls.Add(1)%5 == 1 {
			http.Error(w, `{"__type":"com.amazon#ThrottlingException","message":"Rate exceeded"}`, http.StatusBadRequest)
			return
		}
		if operation == "GetSchemaVersion" {
			definitions.Add(1)
		}
		proxy.ServeHTTP(w, r)
	})

	state := read(t, source)
	var got []string
	for _, r := range state.Records {
		switch {
		case r.Config != nil:
			got = append(got, fmt.Sprint(r.Subject, " ", r.Config.Level, " ", r.Config.Disabled))
		case r.Details != nil:
			got = append(got, fmt.Sprintf("%s %s %v %s %d %t", r.Subject, r.Details.Description, r.Details.Tags, r.Details.Format, r.Details.Checkpoint, r.Details.Created > 0))
		case r.Schema.Text != text(r.Version) || r.Schema.ID != nil || r.Schema.Created == 0:
			t.Errorf("version %d: %+v", r.Version, r.Schema)
		case r.Schema.UUID == first:
			got = append(got, fmt.Sprint(r.Subject, " ", r.Version, " ", r.Schema.Labels[0].Value, " ", r.Schema.Labels[1].Value))
		}
	}
	want := []string{
		":.shop:orders FULL_TRANSITIVE false", "flag NONE true", ":.shop: The shop map[team:sales]  0 true",
		":.shop:orders Orders map[pii:no] AVRO 3 true", "flag  map[] JSON 0 true", ":.shop:orders 1 old new",
	}
	if !reflect.DeepEqual(got, want) || len(state.Records) != 5+listPage+5 || len(state.Notes) > 0 {
		t.Errorf("got %q in %d records with %q,\nwant %q", got, len(state.Records), state.Notes, want)
	}
	if again := read(t, source); !reflect.DeepEqual(again, state) || definitions.Load() != listPage+5 {
		t.Errorf("a second read differs, or fetched texts again: %d in all", definitions.Load())
	}

	do("DeleteSchemaVersions", `{%s,"Versions":"5"}`, orders)
	for key, want := range map[client.RecordKey]bool{
		{Kind: client.VersionKind, Subject: ":.shop:orders", Version: 5}: true,
		{Kind: client.VersionKind, Subject: ":.shop:orders", Version: 6}: false,
		{Kind: client.VersionKind, Subject: "no/glue/name", Version: 1}:  false,
		{Kind: client.SubjectKind, Subject: "flag"}:                      false,
		{Kind: client.ConfigKind, Subject: "other"}:                      true,
		{Kind: client.ConfigKind}:                                        false,
		{Kind: client.ModeKind, Subject: "other"}:                        false,
		{Kind: client.ContextKind, Subject: ":.shop:"}:                   false,
		{Kind: client.ContextKind, Subject: ":.other:"}:                  true,
	} {
		if gone, err := source.Gone(t.Context(), key); gone != want || err != nil {
			t.Errorf("is %v gone: %t, %v", key, gone, err)
		}
	}
}

// Stempel's own Glue API has no such statuses.
func TestWhatIsNotAvailableIsReported(t *testing.T) {
	version := func(number int, status string) string {
		return fmt.Sprintf(`{"SchemaVersionId":%q,"VersionNumber":%d,"Status":%q}`, uuid.New(), number, status)
	}
	answers := map[string]string{
		"ListRegistries":     `{"Registries":[{"RegistryName":"r"},{"RegistryName":"leaving","Status":"DELETING"}]}`,
		"ListSchemas":        `{"Schemas":[{"SchemaName":"s"},{"SchemaName":"going","SchemaStatus":"DELETING"}]}`,
		"GetSchema":          `{"DataFormat":"AVRO","Compatibility":"NONE"}`,
		"ListSchemaVersions": `{"Schemas":[` + version(1, "AVAILABLE") + "," + version(2, "FAILURE") + "," + version(3, "PENDING") + `]}`,
	}
	state := read(t, sourceAt(t, func(w http.ResponseWriter, r *http.Request) {
		if answer, known := answers[operationOf(r)]; known {
			_, _ = io.WriteString(w, answer)
			return
		}
		http.Error(w, `{"__type":"EntityNotFoundException"}`, http.StatusBadRequest)
	}))
	notes := strings.Join(state.Notes, "\n")
	for _, want := range []string{`"leaving"`, `"r/going"`, "FAILURE", "PENDING", "deleted between"} {
		if !strings.Contains(notes, want) || len(state.Records) != 3 {
			t.Errorf("%d records, and %s should be in:\n%s", len(state.Records), want, notes)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		calls      int32
	}{
		{400, `{"__type":"AccessDeniedException","Message":"not for you"}`, "not for you", 1},
		{400, `{"__type":"ThrottlingException"}`, "after 15 attempts", throttledAttempts},
		{429, ``, "after 15 attempts", throttledAttempts},
		{503, "<html>\x1b", `<html>\x1b`, otherAttempts},
		{200, `<html>`, "ListRegistries", 1},
		{200, `{"NextToken":"same"}`, "circle", 2},
	} {
		var calls atomic.Int32
		_, err := sourceAt(t, func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			http.Error(w, c.body, c.status)
		}).Read(t.Context(), func(int) {})
		if err == nil || !strings.Contains(err.Error(), c.want) || calls.Load() != c.calls {
			t.Errorf("%d %q: got %v after %d calls", c.status, c.body, err, calls.Load())
		}
	}
}

// This makes no request.
func TestEndpoints(t *testing.T) {
	profiles := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(profiles, []byte("[profile old]\nservices = s\n[services s]\nglue =\n  endpoint_url = http://127.0.0.1:3\n"), 0o600))
	const all, own = "AWS_ENDPOINT_URL=http://127.0.0.1:1", "AWS_ENDPOINT_URL_GLUE=http://127.0.0.1:2"
	for want, c := range map[string][]string{
		"https://glue.eu-west-1.amazonaws.com/":      {"EU-West-1"},
		"https://glue.cn-north-1.amazonaws.com.cn/":  {"cn-north-1"},
		"https://glue-fips.us-east-1.amazonaws.com/": {"us-east-1", "AWS_USE_FIPS_ENDPOINT=true"},
		"https://glue.us-east-2.amazonaws.com/":      {"us-east-2", all, own, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true"},
		"http://127.0.0.1:1/":                        {"us-east-1", all, "AWS_CONFIG_FILE=" + profiles, "AWS_PROFILE=old"},
		"http://127.0.0.1:2/":                        {"us-east-1", all, own},
		"http://127.0.0.1:3/":                        {"us-east-1", "AWS_CONFIG_FILE=" + profiles, "AWS_PROFILE=old"},
		"not an AWS region":                          {"us-east-1.invalid/"},
		"not an http or https URL":                   {"us-east-1", "AWS_ENDPOINT_URL=127.0.0.1:1"},
		"missing":                                    {"us-east-1", "AWS_PROFILE=missing"},
	} {
		isolate(t, c[1:]...)
		if source, err := New(t.Context(), c[0]); err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", c, err)
		} else if err == nil && source.endpoint != want {
			t.Errorf("%q: got %s, want %s", c, source.endpoint, want)
		}
	}
}

func TestAFollowerReadsMetadataEverMoreRarely(t *testing.T) {
	start := time.Now()
	known := knownVersion{firstRead: start}
	var seconds []int
	for second := range 1200 {
		if now := start.Add(time.Duration(second) * time.Second); known.labelsAreDue(now) {
			known.labelsRead, seconds = now, append(seconds, second)
		}
	}
	if want := []int{0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 812, 1112}; !reflect.DeepEqual(seconds, want) {
		t.Errorf("read at %v, want %v", seconds, want)
	}
}
