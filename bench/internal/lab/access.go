package lab

import (
	"crypto/rand"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/client"
)

// ServeGuarded starts Stempel with access control on. Its Endpoint carries the admin key.
func (l *Lab) ServeGuarded(options Options) (*Server, error) {
	adminKey := rand.Text() + rand.Text()
	options.Env = append(options.Env, "STEMPEL_ADMIN_KEY="+adminKey, "STEMPEL_SEALING_KEY="+rand.Text()+rand.Text())
	server, err := l.Serve(options)
	if err == nil {
		server.Endpoint = server.Endpoint.WithKey("admin", adminKey)
	}
	return server, err
}

// NewKey returns a guarded server's endpoint with a new key, which serves for every API.
func (s *Server) NewKey(name, grant string) (load.Endpoint, error) {
	body, err := json.Marshal(client.CreateKeyRequest{Name: name, Grants: []string{grant}})
	if err != nil {
		return load.Endpoint{}, err
	}
	var key client.CreatedKey
	err = s.Endpoint.Ask(s.Endpoint.Request("/stempel/v1/keys", body), func(answer []byte) error { return json.Unmarshal(answer, &key) })
	return s.Endpoint.WithKey(name, key.Secret), err
}
