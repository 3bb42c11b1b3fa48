// Package glue serves the schema registry operations of AWS Glue. It holds wire
// shapes and error texts only; every rule is in package registry.
package glue

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Options are what ARNs are written with. ARNs that clients send may have others.
type Options struct{ Region, Account string }

func DefaultOptions() Options { return Options{Region: "us-east-1", Account: "000000000000"} }

var (
	regionPattern  = regexp.MustCompile(`^[a-z][a-z0-9-]{0,62}$`)
	accountPattern = regexp.MustCompile(`^[0-9]{12}$`)
)

func (o Options) Validate() error {
	if !regionPattern.MatchString(o.Region) {
		return fmt.Errorf("glue-region is %q: give a region such as eu-west-1", o.Region)
	}
	if !accountPattern.MatchString(o.Account) {
		return fmt.Errorf("glue-account is %q: give 12 digits", o.Account)
	}
	return nil
}

// API answers the requests whose X-Amz-Target is one of Glue's.
type API struct {
	host        *exchange.Host
	arnPrefix   string
	submissions exchange.Requests[submission]
	fetches     exchange.Requests[versionChoice]
	answers     exchange.Answers[answerKey]
}

// New returns the API over a host's registry.
func New(host *exchange.Host, options Options) *API {
	return &API{host, options.arnPrefix(), exchange.NewRequests[submission](), exchange.NewRequests[versionChoice](), exchange.NewAnswers[answerKey]()}
}

// Before returns a handler that passes to next what is not this API's.
func (a *API) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if target := r.Header["X-Amz-Target"]; len(target) > 0 {
			if operation, ok := strings.CutPrefix(target[0], "AWSGlue."); ok {
				a.serve(w, r, operation)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// call is one request.
type call struct {
	*API
	exchange.Call
	// about and format are what the request has named so far, for the texts of errors.
	about  registry.Name
	format string
}

func (a *API) serve(w http.ResponseWriter, r *http.Request, operation string) {
	c := &call{API: a, Call: a.host.Begin(w, r, registry.GlueAPI, "X-Amzn-Requestid")}
	defer c.End(c.fail)
	handle := operations[operation]
	if handle != nil && r.Method == http.MethodPost {
		c.Routed(operation)
	}
	if err := c.AdmitSigned(); err != nil {
		c.fail(err)
	} else if handle == nil || r.Method != http.MethodPost {
		c.fail(failure(unknownOperation, "%.10s of %.100q is not served: Stempel has Glue's schema registry operations, by POST.", r.Method, operation))
	} else if err := handle(c); err != nil {
		c.fail(err)
	}
}

var operations = map[string]func(*call) error{
	"CreateRegistry": with((*call).createRegistry),
	"GetRegistry":    with((*call).getRegistry),
	"UpdateRegistry": with((*call).updateRegistry),
	"DeleteRegistry": with((*call).deleteRegistry),
	"ListRegistries": with((*call).listRegistries),

	"CreateSchema": with((*call).createSchema),
	"GetSchema":    with((*call).getSchema),
	"UpdateSchema": with((*call).updateSchema),
	"DeleteSchema": with((*call).deleteSchema),
	"ListSchemas":  with((*call).listSchemas),

	"RegisterSchemaVersion":      (*call).registerSchemaVersion,
	"GetSchemaByDefinition":      (*call).getSchemaByDefinition,
	"CheckSchemaVersionValidity": with((*call).checkSchemaVersionValidity),
	"GetSchemaVersion":           (*call).getSchemaVersion,
	"ListSchemaVersions":         with((*call).listSchemaVersions),
	"DeleteSchemaVersions":       with((*call).deleteSchemaVersions),
	"GetSchemaVersionsDiff":      with((*call).getSchemaVersionsDiff),

	"PutSchemaVersionMetadata":    with((*call).putMetadata),
	"RemoveSchemaVersionMetadata": with((*call).removeMetadata),
	"QuerySchemaVersionMetadata":  with((*call).queryMetadata),

	"TagResource":   with((*call).tagResource),
	"UntagResource": with((*call).untagResource),
	"GetTags":       with((*call).getTags),
}

// Operations names the operations that are served.
func Operations() []string { return slices.Sorted(maps.Keys(operations)) }

// with decodes an operation's input for it.
func with[Input any](handle func(*call, *Input) error) func(*call) error {
	return func(c *call) error {
		input, err := exchange.ReadJSON[Input](&c.Call)
		if err != nil {
			return err
		}
		return handle(c, input)
	}
}

var contentType = []string{"application/x-amz-json-1.1"}

func reply[Body any](c *call, body Body) error {
	return exchange.SendJSON(&c.Call, http.StatusOK, contentType, &body)
}
