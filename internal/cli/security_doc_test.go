package cli

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheSettingsInTheSecurityDoc(t *testing.T) {
	var file string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(contentOf(t, "../../docs/security.md"), -1) {
		file += block[1]
	}
	flags, err := settle(map[string]string{"STEMPEL_ANONYMOUS": "reader:a,b; writer:c"}, "--config", writeFile(t, "stempel.yml", file))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"anonymous":        "reader:a,b; writer:c",
		"oidc-grant":       "sub=* -> reader; groups=shop -> writer:orders-*; realm_access.roles=platform -> admin",
		"tls-client-grant": "cn=shop -> writer:orders-*; uri=spiffe://example.com/billing -> reader",
	} {
		if got := flags.Lookup(name).Value.String(); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestHelpShowsNoSecret(t *testing.T) {
	flags, err := settle(map[string]string{"STEMPEL_ADMIN_KEY": "hunter2"}, "--sealing-key", "hunter2")
	if err != nil || strings.Contains(flags.FlagUsages(), "hunter2") {
		t.Errorf("got %v, or a secret in the help", err)
	}
}
