package servertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/stempel-registry/stempel/internal/server"
)

// AdminKey is the secret that [WithAdminKey] sets.
const AdminKey = "the-admin-key-of-a-test"

// WithAdminKey turns access control on, and lets keys sign. [Server.Send] then shows [AdminKey].
func WithAdminKey(config *server.Config) {
	config.Auth.AdminKey, config.Registry.SealingKey = AdminKey, "the-sealing-key-of-a-test"
}

// Anonymous gives roles or grants to requests without credentials.
func Anonymous(grants ...string) func(*server.Config) {
	return func(config *server.Config) { config.Auth.Anonymous = grants }
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.text.String()
}

type keptLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *keptLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

// NewKey creates a key through the API, and returns its secret.
func (s *Server) NewKey(name string, grants ...string) string {
	s.t.Helper()
	list, err := json.Marshal(grants)
	must(s.t, err)
	var created struct{ Secret string }
	status, answer := s.Send(http.MethodPost, "/stempel/v1/keys", fmt.Sprintf(`{"name":%q,"grants":%s}`, name, list))
	if json.Unmarshal([]byte(answer), &created) != nil || created.Secret == "" {
		s.t.Fatalf("creating the key %s: %d %s", name, status, answer)
	}
	return created.Secret
}

// As returns a copy whose Send shows another bearer token, or none for "".
func (s *Server) As(token string) *Server {
	other := *s
	other.Token = token
	return &other
}
