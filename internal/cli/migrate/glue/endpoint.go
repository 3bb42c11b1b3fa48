package glue

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// regionPattern keeps a region from naming a host of its own.
var regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)+$`)

// domains has the partitions that do not lie under amazonaws.com, by the start of their regions.
var domains = map[string]string{
	"cn-": "amazonaws.com.cn", "eusc-": "amazonaws.eu", "eu-isoe-": "cloud.adc-e.uk",
	"us-iso-": "c2s.ic.gov", "us-isob-": "sc2s.sgov.gov", "us-isof-": "csp.hci.ic.gov",
}

// The SDK's variables and profiles have these methods; what reads them is private to it.
type (
	serviceEndpoints interface {
		GetServiceBaseEndpoint(ctx context.Context, service string) (string, bool, error)
	}
	endpointSwitch interface {
		GetIgnoreConfiguredEndpoints(context.Context) (ignore, found bool, err error)
	}
	fipsSwitch interface {
		GetUseFIPSEndpoint(context.Context) (aws.FIPSEndpointState, bool, error)
	}
)

// firstSetting returns a setting from the first of the SDK's sources that has it.
func firstSetting[Source, Value any](ctx context.Context, config aws.Config, get func(Source, context.Context) (Value, bool, error)) (none Value) {
	for _, source := range config.ConfigSources {
		if source, ok := source.(Source); ok {
			if value, found, err := get(source, ctx); found && err == nil {
				return value
			}
		}
	}
	return none
}

// endpointOf chooses as AWS's own client for Glue does.
func endpointOf(ctx context.Context, config aws.Config) (string, error) {
	if given := configuredEndpoint(ctx, config); given != "" {
		if parsed, err := url.Parse(given); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return "", fmt.Errorf("the endpoint that is set for Glue, %q, is not an http or https URL", given)
		}
		return strings.TrimSuffix(given, "/") + "/", nil
	}
	host, domain := "glue", "amazonaws.com"
	if firstSetting(ctx, config, fipsSwitch.GetUseFIPSEndpoint) == aws.FIPSEndpointStateEnabled {
		host = "glue-fips"
	}
	for prefix, other := range domains {
		if strings.HasPrefix(config.Region, prefix) {
			domain = other
		}
	}
	return "https://" + host + "." + config.Region + "." + domain + "/", nil
}

func configuredEndpoint(ctx context.Context, config aws.Config) string {
	if firstSetting(ctx, config, endpointSwitch.GetIgnoreConfiguredEndpoints) {
		return ""
	}
	own := firstSetting(ctx, config, func(source serviceEndpoints, ctx context.Context) (string, bool, error) {
		return source.GetServiceBaseEndpoint(ctx, "Glue")
	})
	// Any variable beats a profile.
	if own == "" || os.Getenv("AWS_ENDPOINT_URL") != "" && os.Getenv("AWS_ENDPOINT_URL_GLUE") == "" {
		return aws.ToString(config.BaseEndpoint)
	}
	return own
}
