package glue

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/go-json-experiment/json"
)

const (
	answerWait      = time.Minute
	mostAnswerBytes = 64 << 20
	// A migration reads far faster than Glue's quota allows, so throttling is no fault.
	throttledAttempts = 15
	otherAttempts     = 4
)

// caller makes signed requests. AWS's own client for Glue is too large to compile in.
type caller struct {
	config   aws.Config
	endpoint string
	signer   *signer.Signer
	retryer  *retry.Standard
}

func newCaller(ctx context.Context, region string) (*caller, error) {
	if !regionPattern.MatchString(region) {
		return nil, fmt.Errorf("%q is not an AWS region, such as eu-west-1", region)
	}
	config, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithRegion(region), awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(answerWait)))
	if err != nil {
		return nil, fmt.Errorf("settings for AWS: %w", err)
	}
	endpoint, err := endpointOf(ctx, config)
	return &caller{config, endpoint, signer.NewSigner(), retry.NewStandard()}, err
}

// exception is Glue's refusal. The SDK's retryer reads it through its methods.
type exception struct {
	Type    string `json:"__type"`
	Message string
	status  int
}

func (e *exception) HTTPStatusCode() int { return e.status }

// ErrorCode drops the namespace and the URL that may surround the name.
func (e *exception) ErrorCode() string {
	code, _, _ := strings.Cut(e.Type, ":")
	return code[strings.LastIndexByte(code, '#')+1:]
}

func (e *exception) Error() string {
	return fmt.Sprintf("status %d, %.100q: %.500q", e.status, e.ErrorCode(), e.Message)
}

func isGone(err error) bool {
	refusal, ok := errors.AsType[*exception](err)
	return ok && refusal.ErrorCode() == "EntityNotFoundException"
}

func isThrottled(err error) bool {
	refusal, ok := errors.AsType[*exception](err)
	return ok && (refusal.status == http.StatusTooManyRequests || retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool())
}

// call runs an operation that only reads, and so can be repeated.
func call[Output any](ctx context.Context, c *caller, operation string, in input) (out Output, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	answer, err := c.persist(ctx, operation, body)
	if err == nil {
		err = json.Unmarshal(answer, &out)
	}
	if err != nil {
		return out, fmt.Errorf("%s %s at %s: %w", operation, body, c.endpoint, err)
	}
	return out, nil
}

func (c *caller) persist(ctx context.Context, operation string, body []byte) ([]byte, error) {
	for attempt, faults := 1, 0; ; attempt++ {
		credentials, err := c.config.Credentials.Retrieve(ctx)
		if err != nil {
			return nil, fmt.Errorf("no credentials for AWS: %w", err)
		}
		answer, err := c.send(ctx, credentials, operation, body)
		if err == nil {
			return answer, nil
		}
		if !isThrottled(err) {
			if faults++; !c.retryer.IsErrorRetryable(err) && !errors.Is(err, io.ErrUnexpectedEOF) {
				return nil, err
			}
		}
		pause, failure := c.retryer.RetryDelay(attempt, err)
		if failure != nil || faults == otherAttempts || attempt == cmp.Or(c.config.RetryMaxAttempts, throttledAttempts) {
			return nil, fmt.Errorf("after %d attempts: %w", attempt, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *caller) send(ctx context.Context, credentials aws.Credentials, operation string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	digest := sha256.Sum256(body)
	if err := c.signer.SignHTTP(ctx, credentials, request, hex.EncodeToString(digest[:]), "glue", c.config.Region, time.Now()); err != nil {
		return nil, err
	}
	response, err := c.config.HTTPClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, mostAnswerBytes))
	if err != nil || response.StatusCode == http.StatusOK {
		return answer, err
	}
	refusal := &exception{status: response.StatusCode}
	if json.Unmarshal(answer, refusal, json.MatchCaseInsensitiveNames(true)) != nil {
		refusal.Message = string(answer)
	}
	refusal.Type = cmp.Or(refusal.Type, response.Header.Get("X-Amzn-Errortype"))
	return nil, refusal
}
