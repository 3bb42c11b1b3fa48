package servertest

import "github.com/stempel-registry/stempel/internal/server"

// AdminKey is the secret that [WithAdminKey] sets.
const AdminKey = "the-admin-key-of-a-test"

// WithAdminKey turns access control on. [Server.Send] then shows [AdminKey].
func WithAdminKey(config *server.Config) { config.Auth.AdminKey = AdminKey }

// Anonymous gives roles or grants to requests without credentials.
func Anonymous(grants ...string) func(*server.Config) {
	return func(config *server.Config) { config.Auth.Anonymous = grants }
}

// As returns a copy whose Send shows another bearer token, or none for "".
func (s *Server) As(token string) *Server {
	other := *s
	other.Token = token
	return &other
}
