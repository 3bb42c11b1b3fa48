package auth_test

import (
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
)

type fixedBody []byte

func (b fixedBody) WholeBody() ([]byte, error) { return b, nil }

func BenchmarkAdmit(b *testing.B) {
	p, config, log := startProvider(b), server.DefaultConfig(), slog.New(slog.DiscardHandler)
	p.trusted(&config)
	config.Registry.SealingKey = "sealing"
	data, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "stempel.db"))
	must(b, err)
	defer func() { must(b, data.Close()) }()
	core, err := registry.Open(b.Context(), data, config.Registry, log)
	must(b, err)
	defer core.Close()
	_, secret, err := core.CreateKey(b.Context(), registry.KeyRequest{Name: "shop", Grants: []registry.Grant{registry.GrantAll(registry.Reader)}})
	must(b, err)
	door, err := auth.New(config.Auth, log)
	must(b, err)
	door.Mount(core)
	const body = `{"SchemaVersionId":"6f9619ff-8b86-4d01-b42d-00cf4fc964ff"}`
	for name, header := range map[string]string{"bearer": "Bearer " + secret, "basic": basic("shop", secret), "oidc": p.token(b, nil), "sigv4": ""} {
		r := httptest.NewRequest("POST", "http://localhost/", nil)
		r.Header.Set("X-Amz-Target", "AWSGlue.GetSchemaVersion")
		if r.Header.Set("Authorization", header); header == "" {
			sign(b, r, body, "shop", secret, "glue", time.Now())
		}
		var payload auth.Body = fixedBody(body)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := door.Admit(r, payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
