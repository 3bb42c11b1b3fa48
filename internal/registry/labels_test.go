package registry

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
)

func TestASupersededVersionTakesItsLabelsAlong(t *testing.T) {
	source, data, name := openRegistry(t, openStore(t)), openStore(t), ParseName("a")
	follower := openRegistry(t, data)
	follow := func() {
		if imported := must(follower.Import(t.Context(), must(source.Export(t.Context(), "")).Items, false)); len(imported.Clashes) > 0 {
			t.Fatal(imported.Clashes)
		}
	}
	old := wantID(t, source, registration("a", record()), 1)
	wantNoError(t, source.AddLabel(t.Context(), old.UUID, "topic", "x"))
	follow()
	must(source.DeleteSubject(t.Context(), name, false))
	wantID(t, source, registration("a", record()), 1)
	follow()
	if strings.Contains(kindsIn(t, data), labelsRecord) {
		t.Error("the import left labels without a version, for which a restore would refuse the backup")
	}
	if newest := must(source.Audit(t.Context(), AuditQuery{Limit: 1})).Entries[0]; newest.Action != client.VersionPurged {
		t.Errorf("the audit log ends with %s of version %d", newest.Action, newest.Version)
	}
}
