package server_test

import (
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func withCertificate(certFile, keyFile string) func(*server.Config) {
	return func(config *server.Config) { config.TLSCert, config.TLSKey = certFile, keyFile }
}

func expectHTTPS(t *testing.T, s *servertest.Server) {
	t.Helper()
	if status, body := s.Send("GET", "/subjects", ""); status != http.StatusOK || body != "[]" || !strings.HasPrefix(s.URL, "https://") {
		t.Errorf("%s answers %d %s", s.URL, status, body)
	}
}

func TestWithACertificateThePortSpeaksOnlyHTTPS(t *testing.T) {
	s := servertest.Start(t, servertest.WithTLS(t))
	s.Restart()
	expectHTTPS(t, s)
	s.URL = strings.Replace(s.URL, "https", "http", 1)
	if status, body := s.Send("GET", "/subjects", ""); status != http.StatusBadRequest || !strings.Contains(body, "HTTPS") {
		t.Errorf("plain HTTP gets %d %s", status, body)
	}
}

func TestTheCertificateOfTheDocsServes(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	line := regexp.MustCompile(`(?m)^openssl .*$`).FindString(readText(t, "../../docs/security.md"))
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = t.TempDir()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	s := servertest.Start(t, withCertificate(filepath.Join(command.Dir, "cert.pem"), filepath.Join(command.Dir, "key.pem")))
	expectHTTPS(t, s)
	s.URL = strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	expectHTTPS(t, s)
}

func TestOneFileSavedOnWindowsCanHoldKeyAndCertificate(t *testing.T) {
	certFile, keyFile := servertest.NewCertificate(t)
	both := filepath.Join(t.TempDir(), "both.pem")
	text := "\ufeff" + strings.ReplaceAll(readText(t, keyFile)+readText(t, certFile), "\n", "\r\n")
	if err := os.WriteFile(both, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	expectHTTPS(t, servertest.Start(t, withCertificate(both, both)))
}

func TestBadTLSSettingsAreRefusedBeforeAStoreIsMade(t *testing.T) {
	certFile, keyFile := servertest.NewCertificate(t)
	_, otherKey := servertest.NewCertificate(t)
	missing := filepath.Join(t.TempDir(), "missing.pem")
	for want, files := range map[string][2]string{
		"tls-cert needs tls-key":    {certFile, ""},
		"tls-key needs tls-cert":    {"", keyFile},
		"tls-cert: open " + missing: {missing, keyFile},
		"tls-key: open " + missing:  {certFile, missing},
		"may have been switched":    {keyFile, certFile},
		"does not match":            {certFile, otherKey},
		"must be a PEM certificate": {"tls.go", keyFile},
	} {
		config := server.DefaultConfig()
		config.Listen, config.Store = "127.0.0.1:0", filepath.Join(t.TempDir(), "stempel.db")
		config.TLSCert, config.TLSKey = files[0], files[1]
		if _, err := server.Open(t.Context(), config, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, err := os.Stat(config.Store); err == nil {
			t.Errorf("%s: a store was made", want)
		}
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
