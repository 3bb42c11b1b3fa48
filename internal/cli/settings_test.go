package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func settle(variables map[string]string, args ...string) (*pflag.FlagSet, error) {
	serve, _, _ := newRoot(Environment{}).Find([]string{"serve"})
	if err := serve.ParseFlags(args); err != nil {
		return nil, err
	}
	return serve.Flags(), applySettings(serve, func(name string) string { return variables[name] })
}

func TestAFlagBeatsAVariableAndAVariableTheFile(t *testing.T) {
	file := writeFile(t, "stempel.yml", "\ufefflisten: file:1\r\nstore: file.db\r\ndefault-level: full\r\nmax-schema-size: 1MiB\r\n")
	flags, err := settle(map[string]string{"STEMPEL_LISTEN": "variable:1", "STEMPEL_STORE": "variable.db", "STEMPEL_CONFIG": file}, "--listen", "flag:1")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"listen": "flag:1", "store": "variable.db", "default-level": "FULL", "max-schema-size": "1.0 MiB", "default-policy": "STANDARD"} {
		if got := flags.Lookup(name).Value.String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"listen: a:1\nstoer: x": `:2: "stoer" is not a setting`,
		"store: [a]":            `"store" needs a single value`,
		"store: null":           `"store" needs a single value`,
		"default-level: SOME":   `unknown compatibility level "SOME"`,
		"max-depth: 0":          "not a number from 1",
		"- listen":              "must map settings to values",
	} {
		if _, err := settle(nil, "--config", writeFile(t, "stempel.yml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := settle(map[string]string{"STEMPEL_CACHE_SIZE": "lots"}); err == nil || !strings.Contains(err.Error(), "STEMPEL_CACHE_SIZE") {
		t.Errorf("got %v", err)
	}
}
