package servertest

import (
	"bytes"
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

// As returns a copy whose Send shows another bearer token, or none for "".
func (s *Server) As(token string) *Server {
	other := *s
	other.Token = token
	return &other
}
