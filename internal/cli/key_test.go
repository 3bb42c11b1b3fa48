package cli

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestTheFirstKeyClosesAnOpenRegistry(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	created := stempel("key", "create", "operator", "--grant", "admin")
	if created.expect(t, exitFine); !strings.Contains(created.stderr, "Access control is now on") {
		t.Errorf("it says %q", created.stderr)
	}
	stempel("key", "list").expect(t, exitCouldNotRun, "--token")
	stempel("key", "list", "--token", strings.TrimSpace(created.stdout)).expect(t, exitFine, "operator  admin:*  never")
}

func TestParseExpiry(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"2d": 48 * time.Hour, "90m": 90 * time.Minute, "2030-01-02": 24 * time.Hour, "2030-01-01T03:00:00+01:00": 2 * time.Hour,
		"0d": 0, "0": 0, "-1h": 0, "2029-01-01": 0, "0001-01-01": 0, "soon": 0,
	} {
		if at, err := parseExpiry(text, now); (err != nil) != (want == 0) || err == nil && at.Sub(now) != want {
			t.Errorf("%s: %v, %v", text, at, err)
		}
	}
}

func TestTheAuditLogMarksForceAndLeavesOutRepeats(t *testing.T) {
	s := servertest.Start(t)
	for _, request := range [][3]string{
		{"POST", "/subjects/a/versions", `{"schema":"\"int\""}`},
		{"POST", "/subjects/a/versions?force=true", `{"schema":"\"string\""}`},
		{"DELETE", "/subjects/a/versions/2", ""},
		{"POST", "/stempel/v1/subjects/a/undelete?force=true", ""},
		{"PUT", "/config/a", `{"compatibility":"FULL"}`},
		{"PUT", "/config/a", `{"compatibility":"FULL"}`},
		{"PUT", "/mode/a?force=true", `{"mode":"IMPORT"}`},
		{"PUT", "/mode/a?force=true", `{"mode":"IMPORT"}`},
	} {
		if status, answer := s.Send(request[0], request[1], request[2]); status != 200 {
			t.Fatalf("%v: %d %s", request, status, answer)
		}
	}
	actions := regexp.MustCompile(`(mode|config|version)\.\w+( \(forced\))?`).FindAllString(against(t, s.URL)("audit").stdout, -1)
	const want = "mode.set (forced), config.set, version.undeleted (forced), version.deleted, version.registered (forced), version.registered"
	if got := strings.Join(actions, ", "); got != want {
		t.Errorf("got %s", got)
	}
}
