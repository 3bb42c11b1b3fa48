package confluent_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
	"github.com/stempel-registry/stempel/schema"
)

type statusOnly struct {
	header http.Header
	status int
}

func (w *statusOnly) Header() http.Header         { return w.header }
func (w *statusOnly) WriteHeader(status int)      { w.status = status }
func (w *statusOnly) Write(p []byte) (int, error) { return len(p), nil }

// BenchmarkHandler times what the API adds to net/http.
func BenchmarkHandler(b *testing.B) {
	data, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "stempel.db"))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = data.Close() }()
	core, err := registry.Open(b.Context(), data, registry.DefaultSettings(), slog.Default())
	if err != nil {
		b.Fatal(err)
	}
	defer core.Close()
	api := confluent.New(exchange.NewHost(core, 1<<20, slog.Default()), confluent.Options{})

	fields := make([]string, 15)
	for i := range fields {
		fields[i] = fmt.Sprintf("\n  {\"name\": \"field%d\", \"type\": [\"null\", \"string\"], \"default\": null}", i)
	}
	body := schemaBody(schema.Avro, record("R", "A record of about 1 KB", strings.Join(fields, ",")))
	for _, call := range []struct{ name, method, path, body string }{
		{"register", "POST", "/subjects/orders-value/versions", body},
		{"lookup", "POST", "/subjects/orders-value", body},
		{"test", "POST", "/compatibility/subjects/orders-value/versions/latest", body},
		{"by-id", "GET", "/schemas/ids/1", ""},
		{"latest", "GET", "/subjects/orders-value/versions/latest", ""},
	} {
		b.Run(call.name, func(b *testing.B) {
			reader := strings.NewReader(call.body)
			request, response := httptest.NewRequest(call.method, call.path, reader), &statusOnly{header: http.Header{}}
			request.Body = io.NopCloser(reader)
			b.ReportAllocs()
			for b.Loop() {
				reader.Reset(call.body)
				if api.ServeHTTP(response, request); response.status != http.StatusOK {
					b.Fatal("status", response.status)
				}
			}
		})
	}
}
