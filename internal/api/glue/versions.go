package glue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

type versionBody struct {
	foundBody
	SchemaDefinition string
	VersionNumber    int
	// FailureReason is Stempel's own.
	FailureReason string `json:",omitempty"`
}

func decodeFetch(c *exchange.Call, raw []byte) (*versionChoice, error) {
	return exchange.DecodeJSON[versionChoice](c, raw)
}

func (c *call) getSchemaVersion() error {
	choice, err := c.fetches.Read(&c.Call, decodeFetch)
	if err != nil {
		return err
	}
	v, failed, err := c.version(choice, true)
	if err != nil {
		return err
	}
	if failed != nil {
		return c.replyFailed(failed)
	}
	return replyAbout(c, answerKey{v, asFetched}, func() (versionBody, error) {
		text, err := c.Registry.SelfContained(c.Context(), c.View().Snapshot, v)
		// What a version refers to may be hidden from the next caller.
		if err == nil && (text.StandIn || len(v.Schema.References) > 0) {
			err = errOnlyForNow
		}
		return versionBody{foundBody: c.foundBody(v), SchemaDefinition: text.Text, VersionNumber: v.Number}, err
	})
}

func (c *call) replyFailed(failed *registry.FailedVersion) error {
	id := failed.UUID.String()
	text, err := c.Registry.FailedText(c.Context(), failed)
	if err != nil {
		return c.noSuchID(id, err)
	}
	found := foundBody{id, c.schemaARN(failed.Subject), string(failed.Format), moment(failed.Created), failedOut}
	return reply(c, versionBody{found, text, failed.Number, failed.Reason})
}

type listVersionsInput struct {
	schemaInput
	paging
}

type listedVersion struct {
	VersionID              string `json:"SchemaVersionId"`
	SchemaArn, CreatedTime string
	VersionNumber          int
	Status                 status
}

func (c *call) listSchemaVersions(in *listVersionsInput) error {
	name, errName := c.subject(in.SchemaID)
	p, errPage := in.open("versions "+name.String(), largestPage)
	if err := cmp.Or(errName, errPage); err != nil {
		return err
	}
	after, err := strconv.Atoi(cmp.Or(p.after, "0"))
	if err != nil {
		return errToken
	}
	all, err := c.View().VersionsAfter(name, after, registry.WithoutCustom)
	if err != nil {
		return err
	}
	bodies, next, err := fill(c, p, all, func(v *registry.Version) (string, listedVersion) {
		return strconv.Itoa(v.Number), listedVersion{v.UUID.String(), c.schemaARN(v.Subject), moment(v.Created), v.Number, available}
	})
	if err != nil {
		return err
	}
	return reply(c, struct {
		Schemas   []listedVersion
		NextToken string `json:",omitempty"`
	}{bodies, next})
}

type deleteVersionsInput struct {
	schemaInput
	Versions string
}

type versionError struct {
	VersionNumber int
	ErrorDetails  errorDetails
}

type errorDetails struct {
	ErrorCode    exception
	ErrorMessage string
}

// mostVersionErrors bounds the answer to a range that is far too wide.
const mostVersionErrors = 100

func (c *call) deleteSchemaVersions(in *deleteVersionsInput) error {
	name, errName := c.subject(in.SchemaID)
	first, last, errRange := parseRange(in.Versions)
	if err := cmp.Or(errName, errRange); err != nil {
		return err
	}
	deleted, err := c.Registry.PurgeVersions(c.Context(), name, first, last)
	if err != nil {
		return err
	}
	var missing []versionError
	for number := first; number <= last && len(missing) < mostVersionErrors; number++ {
		if _, found := slices.BinarySearch(deleted, number); !found {
			missing = append(missing, versionError{number, errorDetails{entityNotFound, fmt.Sprintf("%s VersionNumber: %d", noVersion, number)}})
		}
	}
	return reply(c, struct{ SchemaVersionErrors []versionError }{missing})
}

func parseRange(text string) (first, last int, err error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	low, errLow := strconv.ParseUint(from, 10, 31)
	high, errHigh := strconv.ParseUint(to, 10, 31)
	if errLow != nil || errHigh != nil || low < 1 || high < low {
		return 0, 0, invalid(`Versions is %.100q: it must be a version's number, such as "5", or a rising range, such as "5-8".`, text)
	}
	return int(low), int(high), nil
}
