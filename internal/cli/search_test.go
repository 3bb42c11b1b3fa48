package cli

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestNamingAnOwnerKeepsTheRegistrysTags(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run := against(t, url)
		run("apply", "s").expect(t, exitFine)
		sendOK(t, s, "POST", "/subjects/other/versions/1/tags", `{"metadata":{"tags":{"**.id":["PII"]}}}`)
		save(t, "s/stempel.yaml", "owner: shop\nfreshness: daily\n")
		if got := run("apply", "s"); got.status == exitFine || !strings.Contains(got.stdout+got.stderr, "is not a duration") {
			t.Errorf("%+v", got)
		}
		save(t, "s/stempel.yaml", "owner: shop\ncontact: '#shop'\nfiles: [{path: other.avsc, owner: ann}]\n")
		run("apply", "s").expect(t, exitFine, "3 changed")
		run("apply", "s").prints(t, "No changes: 3 unchanged.\n")
		against(t, s.URL)("search", "--tag", "pii", "--owner", "ann").expect(t, exitFine, "Other.id")
		save(t, "s/other.avsc", record("Other", field("id", "string")))
		if got := run("plan", "s"); !strings.Contains(strings.Join(strings.Fields(got.stdout), " "), `Talk to the owner, "ann", at "#shop".`) {
			t.Errorf("%+v", got)
		}
	})
}
