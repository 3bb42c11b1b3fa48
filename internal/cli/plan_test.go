package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/cli/folder/foldertest"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

const noteWithDefault = `  {"name": "note", "type": "string", "default": ""}`

var (
	firstMoney    = record("Money", field("cents", "long"))
	widerMoney    = record("Money", field("cents", "long"), noteWithDefault)
	breakingMoney = record("Money", field("cents", "long"), field("currency", "string"))
)

func enterShop(t *testing.T) {
	enter(t, files{
		"s/shared/money.avsc": firstMoney,
		"s/order.avsc":        record("Order", field("id", "long"), field("total", "Money")),
		"s/other.avsc":        record("Other", field("id", "long")),
	})
}

func save(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o640))
}

func allHeld(s *servertest.Server) string {
	_, schemas := s.Send("GET", "/schemas?deleted=true&limit=5000", "")
	_, audit := s.Send("GET", "/stempel/v1/audit?limit=1000", "")
	return schemas + audit
}

func sendOK(t *testing.T, s *servertest.Server, method, path, body string) string {
	t.Helper()
	status, answer := s.Send(method, path, body)
	if status != http.StatusOK {
		t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}

// ofAnotherMake shows only a server's Confluent API, and fails writes to a subject called jammed.
func ofAnotherMake(t *testing.T, s *servertest.Server) string {
	target, err := url.Parse(s.URL)
	must(t, err)
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(target))
	routes.Handle("/stempel/", http.NotFoundHandler())
	routes.HandleFunc("POST /subjects/jammed/versions", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusConflict) })
	proxy := httptest.NewServer(routes)
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func onBothMakes(t *testing.T, test func(t *testing.T, s *servertest.Server, url string)) {
	t.Run("stempel", func(t *testing.T) {
		s := servertest.Start(t)
		enterShop(t)
		test(t, s, s.URL)
	})
	t.Run("another", func(t *testing.T) {
		s := servertest.Start(t)
		enterShop(t)
		test(t, s, ofAnotherMake(t, s))
	})
}

func TestApplyFollowsAFolderThroughItsChanges(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run, empty := against(t, url), allHeld(s)
		run("plan", "s").expect(t, exitFine, "Plan: 3 new.")
		if allHeld(s) != empty {
			t.Fatal("a plan wrote")
		}
		applied := run("apply", "s")
		if applied.expect(t, exitFine, "Applied: 3 new."); strings.Contains(applied.stderr, "not atomic") == (url == s.URL) {
			t.Errorf("stderr: %q", applied.stderr)
		}
		for _, change := range []struct{ text, summary, diff string }{
			{widerMoney, "2 changed, 1 unchanged.", `+      "name": "note"`},
			{firstMoney, "1 changed, 1 reverted, 1 unchanged.", `-      "name": "note"`},
			{widerMoney, "1 changed, 1 reverted, 1 unchanged.", `+      "name": "note"`},
		} {
			save(t, "s/shared/money.avsc", change.text)
			run("apply", "s").expect(t, exitFine, "Applied: "+change.summary, change.diff, "uses money")
			before := allHeld(s)
			if run("apply", "s").prints(t, "No changes: 3 unchanged.\n"); allHeld(s) != before {
				t.Fatal("a second apply wrote")
			}
		}
		if latest := sendOK(t, s, "GET", "/subjects/order/versions/latest", ""); !strings.Contains(latest, `"subject":"money","version":4`) {
			t.Errorf("order is %s", latest)
		}
	})
}

func TestOneBadFileChangesNothing(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run := against(t, url)
		run("apply", "s").expect(t, exitFine)
		before := allHeld(s)
		save(t, "s/a-new.avsc", record("New"))
		save(t, "s/shared/money.avsc", breakingMoney)
		run("apply", "s").expect(t, exitIncompatible, "s/shared/money.avsc:3:3: error: READER_FIELD_MISSING_DEFAULT_VALUE", "s/order.avsc:3:", "2 refused, 1 new")
		run("plan", "s", "--format", "github").expect(t, exitIncompatible, "::error file=s/shared/money.avsc,line=3,col=3,", "::error file=s/order.avsc,line=3,", "title=Suggested fix")
		var plan report.Plan
		must(t, json.Unmarshal([]byte(run("plan", "s", "--format", "json").stdout), &plan))
		if !plan.Refused || plan.Applied || len(plan.Steps) != 4 {
			t.Errorf("%+v", plan)
		}
		save(t, "s/shared/money.avsc", record("Money", `  {"name": "cents", "type": "long", "default": "x"}`))
		run("apply", "s").expect(t, exitIncompatible, "s/shared/money.avsc:2:", "Invalid schema", "1 refused, 1 blocked")
		save(t, "s/shared/money.avsc", "{\n,")
		run("apply", "s").expect(t, exitCouldNotRun, "s/shared/money.avsc:2:1")
		if allHeld(s) != before {
			t.Error("a refused apply wrote")
		}
	})
}

func TestARevertMustPassTheLevel(t *testing.T) {
	onBothMakes(t, func(t *testing.T, _ *servertest.Server, url string) {
		run := against(t, url)
		for _, text := range []string{breakingMoney, firstMoney} {
			save(t, "s/shared/money.avsc", text)
			run("apply", "s").expect(t, exitFine)
		}
		save(t, "s/shared/money.avsc", breakingMoney)
		run("apply", "s").expect(t, exitIncompatible, "currency")
	})
}

func TestUsersOutsideThePathsAndTheFolderAreChecked(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run := against(t, url)
		run("apply", "s").expect(t, exitFine)
		sendOK(t, s, "POST", "/subjects/invoice/versions", fmt.Sprintf(`{"schema":%q,"references":[{"name":"shop.Order","subject":"order","version":1}]}`, record("Invoice", field("order", "Order"))))
		for _, subject := range []string{"money", "order"} {
			sendOK(t, s, "PUT", "/config/"+subject, `{"compatibility":"NONE"}`)
		}
		save(t, "s/shared/money.avsc", breakingMoney)
		save(t, "s/other.avsc", record("Other", field("id", "boolean")))
		args := []string{"check", "s/shared/money.avsc", "--against", url}
		run(args...).expect(t, exitIncompatible, "s/shared/money.avsc: error: READER_FIELD_MISSING_DEFAULT_VALUE: In subject invoice, which uses order", "1 refused, 2 changed.")
		save(t, "s/other.avsc", record("Other", field("id", "long")))
		run("apply", "s").expect(t, exitIncompatible, "invoice")

		save(t, "s/shared/money.avsc", widerMoney)
		run("apply", "s").expect(t, exitFine, "1 more checked as users")
		if versions := sendOK(t, s, "GET", "/subjects/invoice/versions", ""); strings.TrimSpace(versions) != "[1]" {
			t.Errorf("the user has versions %s", versions)
		}

		sendOK(t, s, "POST", "/subjects/money/versions", fmt.Sprintf(`{"schema":%q}`, breakingMoney))
		sendOK(t, s, "POST", "/subjects/order/versions", fmt.Sprintf(`{"schema":%q,"references":[{"name":"shop.Money","subject":"money","version":3}]}`, contentOf(t, "s/order.avsc")))
		save(t, "s/shared/money.avsc", record("Money", field("cents", "long"), field("currency", "string"), noteWithDefault))
		run(args...).expect(t, exitFine, "already cannot follow")
	})
}

func TestOnlyPruneDeletes(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run := against(t, url)
		run("apply", "s").expect(t, exitFine)
		sendOK(t, s, "POST", "/subjects/:.elsewhere:kept/versions", `{"schema":"\"int\""}`)
		must(t, os.Remove("s/order.avsc"))
		must(t, os.RemoveAll("s/shared"))
		run("apply", "s").prints(t, "No changes: 1 unchanged.\n")
		run("apply", "s", "--prune", "--prune-prefix", "").expect(t, exitCouldNotRun, "cannot be empty")
		run("apply", "s", "--prune", "--prune-prefix", "mon").expect(t, exitIncompatible, "is used by")
		run("apply", "s", "--prune").expect(t, exitFine, "2 deleted")
		if left := sendOK(t, s, "GET", "/subjects", ""); strings.TrimSpace(left) != `[":.elsewhere:kept","other"]` {
			t.Errorf("left: %s", left)
		}
	})
}

func TestARuinedJSONSchemaIsNeitherPassedNorPruned(t *testing.T) {
	onBothMakes(t, func(t *testing.T, s *servertest.Server, url string) {
		run := against(t, url)
		save(t, "s/user.json", `{"$schema": "http://json-schema.org/draft-07/schema#"}`)
		save(t, "s/tsconfig.json", "{} // never a schema")
		save(t, "s/order.json", "{}\n{}\n")
		run("apply", "s").expect(t, exitFine, "4 new")
		commitAll(t)
		before := allHeld(s)
		for _, ruined := range []string{"", "\x00\x00", `{"$sch`, "<<<<<<< HEAD\n{}"} {
			save(t, "s/user.json", ruined)
			run("apply", "s", "--prune").expect(t, exitCouldNotRun, "s/user.json:1:1")
			for _, base := range []string{url, "git:HEAD"} {
				check(t, "s", "--against", base).expect(t, exitCouldNotRun, "s/user.json:1:1")
				check(t, "s/other.avsc", "--against", base).expect(t, exitFine)
			}
		}
		save(t, "s/user.json", `{"type": "object"}`)
		run("apply", "s", "--prune").expect(t, exitFine, "s/user.json")
		if allHeld(s) != before {
			t.Error("the registry changed")
		}
	})
}

func TestAFolderIsNotAppliedWithoutTheManifestAboveIt(t *testing.T) {
	run := against(t, servertest.Start(t).URL)
	enterShop(t)
	save(t, "s/stempel.yaml", "level: FULL")
	run("apply", "s").expect(t, exitFine, "3 new")
	run("apply", "s/shared", "--prune").expect(t, exitCouldNotRun, "which has the manifest")
	for _, unrelated := range []string{"ignore: [shared]", "listen: 127.0.0.1:9000"} {
		save(t, "s/stempel.yaml", unrelated)
		run("apply", "s/shared").prints(t, "No changes: 1 unchanged.\n")
	}
}

func TestAnApplyThatStopsHalfwaySaysWhatItChanged(t *testing.T) {
	enter(t, files{"s/a.avsc": `"int"`, "s/jammed.avsc": `"long"`})
	against(t, ofAnotherMake(t, servertest.Start(t)))("apply", "s").expect(t, exitCouldNotRun, "Already changed: a\n", "subject jammed")
}

func TestTheManifestsLevelComesWithTheSameApplyAndNeedsAnOwner(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	enterShop(t)
	run := against(t, s.URL)
	reader, writer, owner := s.NewKey("r", "reader:*"), s.NewKey("w", "writer:*"), s.NewKey("o", "owner:*")
	run("plan", "s", "--token", reader).expect(t, exitFine)
	run("apply", "s", "--token", reader).expect(t, exitCouldNotRun, "role writer")
	run("apply", "s", "--token", writer).expect(t, exitFine)
	run("apply", "s", "--token", reader).expect(t, exitFine, "No changes")
	save(t, "s/stempel.yaml", "level: NONE\n")
	save(t, "s/shared/money.avsc", breakingMoney)
	run("apply", "s", "--token", writer).expect(t, exitCouldNotRun, "role owner")
	run("apply", "s", "--token", owner).expect(t, exitFine, "level BACKWARD to NONE", "2 changed, 1 reconfigured")
	run("apply", "s", "--token", writer).expect(t, exitFine, "No changes")
}

func TestAFirstLevelKeepsTheContextsPolicy(t *testing.T) {
	s := servertest.Start(t)
	enter(t, files{"s/a.avsc": `"int"`, "s/stempel.yaml": "context: .dev\nlevel: FULL\n"})
	sendOK(t, s, "PUT", "/config/:.dev:", `{"compatibilityPolicy":"STRICT"}`)
	against(t, s.URL)("apply", "s").expect(t, exitFine)
	if config := sendOK(t, s, "GET", "/config/:.dev:a", ""); !strings.Contains(config, "STRICT") || !strings.Contains(config, "FULL") {
		t.Error(config)
	}
}

func TestASecondApplyInAContextChangesNothing(t *testing.T) {
	onBothMakes(t, func(t *testing.T, _ *servertest.Server, url string) {
		save(t, "s/stempel.yaml", "context: .dev\nlevel: FULL\n")
		against(t, url)("apply", "s").expect(t, exitFine, ":.dev:order", "3 new")
		against(t, url)("apply", "s").prints(t, "No changes: 3 unchanged.\n")
	})
}

func TestReferencesThatAnotherToolNamedAreNoChange(t *testing.T) {
	s := servertest.Start(t)
	enterShop(t)
	sendOK(t, s, "POST", "/subjects/money/versions", fmt.Sprintf(`{"schema":%q}`, firstMoney))
	sendOK(t, s, "POST", "/subjects/order/versions", fmt.Sprintf(`{"schema":%q,"references":[{"name":"money.avsc","subject":"money","version":1}]}`, contentOf(t, "s/order.avsc")))
	against(t, s.URL)("apply", "s").expect(t, exitFine, "1 new, 2 unchanged")
}

func commitAll(t *testing.T) {
	t.Helper()
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm schemas"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}

func TestCheckAgainstGit(t *testing.T) {
	enterShop(t)
	commitAll(t)
	check(t, "s", "--against", "git:HEAD").prints(t, "No changes: 3 unchanged.\n")
	save(t, "s/shared/money.avsc", breakingMoney)
	for _, path := range []string{"s", "s/shared", "s/shared/money.avsc", "s/order.avsc"} {
		check(t, path, "--against", "git:HEAD").expect(t, exitIncompatible, "s/shared/money.avsc:3:3: error", "s/order.avsc:3:")
	}
	check(t, "s/other.avsc", "--against", "git:HEAD").expect(t, exitFine)
	check(t, "s", "--against", "git:HEAD", "--level", "FORWARD").expect(t, exitFine, "2 changed")
	check(t, "s", "--against", "git:nowhere").expect(t, exitCouldNotRun, "git:nowhere")
	check(t, "s/none.avsc", "--against", "git:HEAD").expect(t, exitCouldNotRun, "none.avsc")
	check(t, "s", "--against", "main").expect(t, exitCouldNotRun, "git:REF")

	must(t, os.Remove("s/order.avsc"))
	check(t, "s", "--against", "git:HEAD").expect(t, exitIncompatible, "1 refused, 1 unchanged.")
	save(t, "s/other.avsc", "{")
	commitAll(t)
	save(t, "s/other.avsc", record("Other"))
	check(t, "s", "--against", "git:HEAD").expect(t, exitFine, "1 new, 1 unchanged")
}

func TestAManifestsFaultIsNoInvalidSchema(t *testing.T) {
	enterShop(t)
	commitAll(t)
	save(t, "s/stempel.yaml", "strictness: FULL\n")
	got := check(t, "s", "--against", "git:HEAD", "--format", "github")
	if got.expect(t, exitCouldNotRun, "strictness"); !strings.Contains(got.stdout, "file=s/stempel.yaml,line=1,col=1,title=Invalid manifest::") {
		t.Error(got.stdout)
	}
}

func TestCheckAgainstGitFindsTheManifest(t *testing.T) {
	enterShop(t)
	save(t, "s/stempel.yaml", "level: FORWARD\nfiles:\n  - path: order.avsc\n    references: [{name: shop.Money, subject: money, version: 7}]\n")
	commitAll(t)
	save(t, "s/shared/money.avsc", breakingMoney)
	check(t, "s/shared/money.avsc", "--against", "git:HEAD").expect(t, exitFine, "Plan: 1 changed.")
	check(t, "s/stempel.yaml", "--against", "git:HEAD").expect(t, exitFine, "only a registry holds", "1 blocked")
	check(t, ".", "--against", "git:HEAD").expect(t, exitCouldNotRun, "s has a manifest of its own")
}

func TestAFileThatWasPinnedAtTheRefDoesNotPassAsNew(t *testing.T) {
	enterShop(t)
	save(t, "s/stempel.yaml", "files:\n  - path: order.avsc\n    references: [{name: shop.Money, subject: money, version: 7}]\n")
	commitAll(t)
	save(t, "s/stempel.yaml", "level: BACKWARD\n")
	save(t, "s/order.avsc", record("Order", field("id", "boolean")))
	// Nothing that is checked has a tie to this file.
	must(t, os.Remove("s/other.avsc"))
	check(t, "s/order.avsc", "--against", "git:HEAD").expect(t, exitFine, "only a registry holds", "1 blocked")
}

func TestAThousandFiles(t *testing.T) {
	s := servertest.Start(t)
	enter(t, nil)
	must(t, os.CopyFS("s", foldertest.Repository(1000)))
	run := against(t, s.URL)
	run("apply", "s").expect(t, exitFine, "Applied: 1000 new.")
	before := allHeld(s)
	run("apply", "s").prints(t, "No changes: 1000 unchanged.\n")
	run("pull", "pulled").expect(t, exitFine)
	run("plan", "pulled").prints(t, "No changes: 1000 unchanged.\n")
	for _, shared := range []string{"s/avro/shared/Shared0.avsc", "s/proto/shared/shared1.proto", "s/json/shared/shared2.json"} {
		good := contentOf(t, shared)
		save(t, shared, strings.Replace(good, "string", map[bool]string{true: "double", false: "boolean"}[strings.HasSuffix(shared, "proto")], 1))
		run("apply", "s").expect(t, exitIncompatible, shared+":")
		save(t, shared, good)
	}
	if allHeld(s) != before {
		t.Error("something was written")
	}
}
