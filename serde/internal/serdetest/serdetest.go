// Package serdetest holds what the serializers' tests share.
package serdetest

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Must panics on an error, which fails the test with the caller's line.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Connect returns a client that does not retry.
func Connect(t testing.TB, url string) *client.Client {
	c := Must(client.New(client.Options{URLs: []string{url}, Retries: -1}))
	t.Cleanup(c.Close)
	return c
}

// Register adds a version, compatible or not.
func Register(t testing.TB, c *client.Client, subject string, format schema.Format, text string, references ...schema.Reference) client.Schema {
	content := client.Content{Format: format, Text: text, References: references}
	return Must(c.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: content, Force: true}))
}

// WantError fails unless err is of the kind and names the cause.
func WantError(t testing.TB, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want %q with %q", err, kind, cause)
	}
}

// Allocated returns the bytes that a job allocates.
func Allocated(job func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	job()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
