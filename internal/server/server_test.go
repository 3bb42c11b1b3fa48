package server

import (
	"strings"
	"testing"
)

func TestAConfigWithoutAnAddressOrAFileIsRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"listen is empty": {Store: "stempel.db"},
		"store is empty":  {Listen: "127.0.0.1:0"},
		"store is a URL":  {Listen: "127.0.0.1:0", Store: "postgres://user:secret@localhost/stempel"},
	} {
		if err := config.validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v, want %s", config, err, want)
		}
	}
}
