package browser

import (
	"bufio"
	"crypto/rand"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// site is a run of the binary on a new store, with access control on.
type site struct {
	t             *testing.T
	url, adminKey string
	admin         *client.Client
}

func startSite(t *testing.T) *site {
	t.Helper()
	program := os.Getenv("INTEROP_STEMPEL")
	if program == "" {
		t.Fatal("INTEROP_STEMPEL names no program: use interop/run")
	}
	s := &site{t: t, adminKey: rand.Text() + rand.Text()}
	server := exec.CommandContext(t.Context(), program, "serve", "--listen", "127.0.0.1:0", "--store", filepath.Join(t.TempDir(), "stempel.db"))
	server.Env = []string{"STEMPEL_ADMIN_KEY=" + s.adminKey}
	pipe, err := server.StderrPipe()
	peertest.Check(t, err)
	peertest.Check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has killed it.

	log := bufio.NewReader(pipe)
	first, _ := log.ReadString('\n')
	address := regexp.MustCompile(`url=(\S+)`).FindStringSubmatch(first)
	if address == nil {
		t.Fatalf("the server did not start: %s", first)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	s.url = address[1]
	s.admin = s.client(s.adminKey)
	return s
}

func (s *site) client(secret string) *client.Client {
	s.t.Helper()
	c, err := client.New(client.Options{URLs: []string{s.url}, Token: secret})
	peertest.Check(s.t, err)
	return c
}

func (s *site) newKey(name string, grants ...string) (secret string) {
	s.t.Helper()
	key, err := s.admin.CreateKey(s.t.Context(), client.CreateKeyRequest{Name: name, Grants: grants})
	peertest.Check(s.t, err)
	return key.Secret
}

func (s *site) register(by *client.Client, subject string, content client.Content) (id int) {
	s.t.Helper()
	version, err := by.Register(s.t.Context(), client.RegisterRequest{Subject: subject, Content: content})
	peertest.Check(s.t, err)
	return version.ID
}

func (s *site) delete(subject string) {
	s.t.Helper()
	_, err := s.admin.DeleteSubject(s.t.Context(), client.DeleteSubjectRequest{Subject: subject})
	peertest.Check(s.t, err)
}

// lastChange is the audit log's newest entry. Every change makes one.
func (s *site) lastChange() client.AuditEntry {
	s.t.Helper()
	page, err := s.admin.Audit(s.t.Context(), client.AuditRequest{Limit: 1})
	peertest.Check(s.t, err)
	return page.Entries[0]
}

func subjectPath(subject string) string { return "/ui/subjects/" + url.PathEscape(subject) }

// subjectPages are the paths of all of a subject's tabs.
func subjectPages(subject string) []string {
	path := subjectPath(subject)
	return []string{path, path + "/history", path + "/references", path + "/try", path + "/manage"}
}
