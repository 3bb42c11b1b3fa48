package server

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAConfigWithoutAnAddressOrAFileIsRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"listen is empty": {Store: "stempel.db"},
		"store is empty":  {Listen: "127.0.0.1:0"},
		"unknown form":    {Listen: "127.0.0.1:0", Store: "mysql://user:secret@localhost/stempel"},
		"postgres://":     {Listen: "127.0.0.1:0", Store: "user=stempel password=secret"},
	} {
		if err := config.validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v, want %s", config, err, want)
		}
	}
}

func TestAPasswordIsNeverShown(t *testing.T) {
	// It speaks no PostgreSQL, so every address below fails.
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ReadHeaderTimeout = 1
	other.Start()
	defer other.Close()
	host := other.Listener.Addr().String()
	for _, address := range []string{
		"postgres://user:secret@" + host + "/db",
		"postgresql://user@" + host + "/db?password=secret",
		"postgres://" + host + "/db?password=a@secret&sslmode=nonsense",
		"postgres://user:secret%zz@" + host + "/db",
		"postgres://" + host + "/secret@" + host + "/db",
		"postgres://" + host + "?secret@" + host + "/db",
	} {
		config := DefaultConfig()
		config.Listen, config.Store = "127.0.0.1:0", address
		_, err := Open(t.Context(), config, slog.New(slog.DiscardHandler))
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s fails with %v", address, err)
		}
	}
}
