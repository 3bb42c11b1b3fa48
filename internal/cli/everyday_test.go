package cli

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/report"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// against runs commands with STEMPEL_URL set, and a level that is meant for stempel check.
func against(t *testing.T, url string) func(args ...string) outcome {
	return func(args ...string) outcome {
		var stdout, stderr bytes.Buffer
		variables := map[string]string{"STEMPEL_URL": url, "STEMPEL_LEVEL": "NONE"}
		status := Run(t.Context(), args, Environment{Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return variables[name] }})
		return outcome{status, stdout.String(), stderr.String()}
	}
}

func (o outcome) prints(t *testing.T, want string) {
	t.Helper()
	if o.expect(t, exitFine); o.stdout != want {
		t.Errorf("printed %q, want %q", o.stdout, want)
	}
}

func TestRegisterSendsImportsFirst(t *testing.T) {
	for name, c := range map[string]struct {
		main, leaf, old, new string
		tree                 files
	}{
		"Avro": {"order.avsc", "shop.Zone", "int", "boolean", files{
			"order.avsc":   record("Order", field("to", "Address"), field("from", "Depot")),
			"address.avsc": record("Address", field("zone", "Zone")),
			"depot.avsc":   record("Depot", field("zone", "shop.Zone"), field("at", "Address")),
			"zone.avsc":    record("Zone", field("code", "TYPE")),
		}},
		"Protobuf": {"shop/order.proto", "shop/unit.proto", "int32", "string", files{
			"shop/order.proto": proto(`import "shop/money.proto"; import "google/protobuf/any.proto";`, `message Order { Money m = 1; google.protobuf.Any a = 2; }`),
			"shop/money.proto": proto(`import "shop/unit.proto"; // why`, `message Money { Unit unit = 1; }`),
			"shop/unit.proto":  proto(`message Unit { TYPE code = 1; }`),
		}},
		"JSON paths": {"v1/order.json", "common/zone.json", "integer", "string", files{
			"v1/order.json":    `{"properties": {"to": {"$ref": "../common/a%20b.json#/definitions/a"}}}`,
			"common/a b.json":  `{"definitions": {"a": {"$ref": "zone.json"}}, "items": {"$ref": "zone.json"}}`,
			"common/zone.json": `{"type": "TYPE"}`,
		}},
		"JSON identifiers": {"order.json", "https://shop.example/zone", "integer", "string", files{
			"order.json":   `{"$id": "https://shop.example/order", "items": {"$ref": "address"}}`,
			"address.json": `{"$id": "https://shop.example/address", "items": {"$ref": "zone"}}`,
			"z.json":       `{"$id": "https://shop.example/zone", "type": "TYPE"}`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{}
			for path, text := range c.tree {
				tree["old/"+path], tree["new/"+path] = strings.ReplaceAll(text, "TYPE", c.old), strings.ReplaceAll(text, "TYPE", c.new)
			}
			stempel := against(t, servertest.Start(t).URL)
			enter(t, tree)
			for range 2 {
				stempel("register", ":.dev:s", "old/"+c.main).expect(t, exitFine, fmt.Sprintf("is version 1 of :.dev:s, with id %d.", len(c.tree)))
			}
			if listed := stempel("subjects").stdout; strings.Count(listed, ":.dev:") != len(c.tree) || !strings.Contains(listed, c.leaf) {
				t.Errorf("the subjects are:\n%s", listed)
			}
			stempel("diff", ":.dev:s", "old/"+c.main).prints(t, "")
			stempel("diff", ":.dev:s", "new/"+c.main).expect(t, exitIncompatible, ", import ", c.old, c.new)
			stempel("register", ":.dev:s", "new/"+c.main).expect(t, exitIncompatible, "after version 1 of :.dev:"+c.leaf, "witness")

			// Once the imports may change, the main schema's own check sees through them.
			stempel("config", ":.dev:", "--level", "NONE").expect(t, exitFine)
			stempel("config", ":.dev:s", "--level", "FULL").expect(t, exitFine)
			stempel("register", ":.dev:s", "new/"+c.main).expect(t, exitIncompatible, "after version 1 of :.dev:s (FULL")
		})
	}
}

func TestRegisterRefusesOneNameForTwoFiles(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	enter(t, files{
		"order.json": `{"allOf": [{"$ref": "sub/a.json"}, {"$ref": "zone.json"}]}`, "zone.json": `{"type": "string"}`,
		"sub/a.json": `{"$ref": "zone.json"}`, "sub/zone.json": `{"maxLength": 2}`,
	})
	stempel("register", "s", "order.json").expect(t, exitCouldNotRun, `would both be the reference "zone.json"`)
	stempel("subjects", "--format", "json").prints(t, "[]\n")
}

func TestARefusalReadsAsACheck(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	enter(t, orderFiles)
	stempel("register", "s", "old.avsc").expect(t, exitFine)
	checked, _, _ := strings.Cut(check(t, "old.avsc", "new.avsc").stdout, "Incompatible:")
	stempel("register", "s", "new.avsc").expect(t, exitIncompatible, strings.ReplaceAll(checked, "old.avsc", "version 1"))

	var verdict client.Verdict
	must(t, json.Unmarshal([]byte(stempel("register", "s", "new.avsc", "--format", "json").stdout), &verdict))
	if verdict.Compatible || len(verdict.Findings) != 1 || verdict.Findings[0].Line != 3 || verdict.SuggestedSchema == "" {
		t.Errorf("got %+v", verdict)
	}
	stempel("register", "s", "new.avsc", "--fix").expect(t, exitIncompatible)
	stempel("register", "s", "new.avsc").expect(t, exitFine, "version 2 of s")
}

func TestRegisterReadsFilesAsTheyWereSaved(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	for _, save := range waysToSave {
		enter(t, files{"a.AVSC": save(order)})
		stempel("register", "s", "a.AVSC").prints(t, "a.AVSC is version 1 of s, with id 1.\n")
	}
}

func TestNothingIsLostUnasked(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	enter(t, orderFiles)
	stempel("register", "s", "old.avsc").expect(t, exitFine)
	for args, cause := range map[string]string{
		"delete,s,": "empty", "delete,": "empty", "delete,s,0": "not a version", "delete,s,--permanent": "without --permanent first",
		"delete,s,latest,--permanent": "needs the number", "config,,--level,NONE": "empty", "mode,,--set,READONLY": "empty",
		"config,s,--alias,": "--unset alias", "config,--reset,--level,FULL": "cannot go with", "config,--unset,x": "any of",
		"get": "give one of", "get,s,--guid,x": "give one of", "get,--guid,x": "not a GUID", "get,s,7": "40402",
		"diff,s": "only one version", "diff,s,gone.avsc": "gone.avsc", "versions,t": "40401", "register,s,old": "--type",
	} {
		stempel(strings.Split(args, ",")...).expect(t, exitCouldNotRun, cause)
	}
	must(t, os.WriteFile("blank.proto", []byte("\n"), 0o600))
	stempel("register", "s", "blank.proto").expect(t, exitCouldNotRun, "blank.proto is empty")
	stempel("config", "s").expect(t, exitFine, "BACKWARD")
	stempel("delete", "s", "--format", "json").expect(t, exitFine, `"permanent": false`)
	for _, scope := range [][]string{{"s"}, {":.:"}, {":.__GLOBAL:"}, nil} {
		stempel(append([]string{"mode", "--set", "import"}, scope...)...).expect(t, exitCouldNotRun, "--force")
	}
	stempel("mode", ":.new:", "--set", "import").prints(t, "IMPORT\n")
	stempel("mode", "s", "--set", "import", "--force").prints(t, "IMPORT\n")
	stempel("versions", "s", "--deleted").expect(t, exitFine, "(deleted)")
	stempel("get", "--id", "1").expect(t, exitFine, `"name": "Order"`)
	stempel("delete", "s", "1", "--permanent").prints(t, "Permanently deleted version 1 of s.\n")
	stempel("get", "--id", "1").expect(t, exitCouldNotRun, "40403")
}

func TestALongHistoryIsListedByThePage(t *testing.T) {
	s := servertest.Start(t)
	stock(t, s, 11, 210)
	s.Send("DELETE", "/subjects/s1/versions/2", "")
	// The alias hides the subject's own versions.
	s.Send("PUT", "/config/s2", `{"alias":"s1"}`)
	address, _ := url.Parse(s.URL)
	for _, hasList := range []bool{true, false} {
		var requests atomic.Int32
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); r.URL.Path == "/schemas" && !hasList {
				http.NotFound(w, r)
			} else {
				httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
			}
		}))
		t.Cleanup(front.Close)
		var rows []versionRow
		if err := json.Unmarshal([]byte(against(t, front.URL)("versions", "s2", "--deleted", "--format", "json").stdout), &rows); err != nil || len(rows) != 210 {
			t.Fatal(len(rows), err)
		}
		for i, row := range rows {
			if row.Subject != "s1" || row.Version != i+1 || row.ID != 211+i || row.Deleted != (i == 1) || row.Timestamp == 0 {
				t.Fatalf("row %d: %+v", i, row)
			}
		}
		if hasList && requests.Load() > 5 {
			t.Errorf("%d requests", requests.Load())
		}
	}
}

func TestGetAndDiffShowMoreThanTheText(t *testing.T) {
	server := servertest.Start(t)
	stempel := against(t, server.URL)
	server.Send("POST", "/subjects/s/versions", `{"schema": "\"string\""}`)
	server.Send("POST", "/subjects/s/versions", `{"schema": "\"string\"", "metadata": {"properties": {"owner": "ada"}}}`)
	stempel("diff", "s").expect(t, exitIncompatible, `+      "owner": "ada"`)
	stempel("diff", "s", "2", "--format", "json").expect(t, exitFine, `"same": true`)
	stempel("get", "s", "--format", "json").expect(t, exitFine, `"id": 2`, `"owner": "ada"`)
	byGUID := stempel("get", "--guid", "095d71cf-1255-6b9d-5e33-0ad575b3df5d", "--format", "json")
	if byGUID.expect(t, exitFine, `"schema": "\"string\""`); strings.Contains(byGUID.stdout, `"id"`) {
		t.Errorf("an id is made up: %s", byGUID.stdout)
	}
}

func TestCompletionAsksTheRegistry(t *testing.T) {
	server := servertest.Start(t)
	for _, subject := range []string{"orders-key", "orders-value", "orders$(x)", "people"} {
		server.Send("POST", "/subjects/"+subject+"/versions", `{"schema": "\"string\""}`)
	}
	against(t, server.URL)("__complete", "get", "ord").prints(t, "orders-key\norders-value\n:4\n")
	against(t, "")("__complete", "delete", "--url", server.URL, "people", "").prints(t, "latest\n1\n:4\n")
	against(t, server.URL)("__complete", "register", "people", "").prints(t, ":0\n")
}

func TestRegistryTextStaysText(t *testing.T) {
	const steering = `\u001b[2J\u009b\u202e\u007f\r`
	version := strings.ReplaceAll(`{"subject": "X", "version": 1, "id": 1, "schemaType": "X", "schema": "X"}`, "X", steering)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := version
		switch path := r.URL.Path; {
		case r.Method == http.MethodPost || strings.Contains(path, "gone"):
			w.WriteHeader(http.StatusConflict)
			answer = `{"error_code": 409, "message": "X", "suggestedSchema": "X", "findings": [
				{"rule": "X", "severity": "error", "message": "X", "advice": "X", "witness": {"value": "X", "outcome": "X"}}, {"severity": "X"}]}`
		case path == "/subjects":
			answer = `["X"]`
		case path == "/schemas":
			answer = "[" + version + "]"
		case strings.HasSuffix(path, "/versions"):
			answer = `[1]`
		case !strings.HasPrefix(path, "/subjects"):
			answer = `{"mode": "X", "compatibilityLevel": "X", "alias": "X"}`
		}
		_, _ = io.WriteString(w, strings.ReplaceAll(answer, "X", steering))
	}))
	defer registry.Close()
	enter(t, orderFiles)
	for _, args := range []string{"subjects", "subjects -l", "versions s", "get s", "get gone", "diff s old.avsc", "register s old.avsc", "config", "mode"} {
		for _, format := range []string{"text", "json"} {
			got := against(t, registry.URL)(append(strings.Fields(args), "--format", format)...)
			if all := got.stdout + got.stderr; report.Plain(all, "\n") != all || !strings.Contains(all, "[2J") {
				t.Errorf("%s as %s prints %q", args, format, all)
			}
			var decoded any
			if format == "json" && got.status != exitCouldNotRun {
				must(t, json.Unmarshal([]byte(got.stdout), &decoded))
			}
		}
	}
}

// This registry answers as Confluent's did before it had findings.
func TestAnOlderRegistryOverTLS(t *testing.T) {
	level := "FULL"
	registry := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status := http.StatusOK
		var answer string
		switch request := r.Method + " " + r.URL.Path; {
		case r.Header.Get("Authorization") != "Bearer sesame":
			status, answer = http.StatusUnauthorized, `{"error_code": 401, "message": "Unauthorized"}`
		case request == "POST /subjects/s/versions":
			answer = `{"id": 7}`
		case request == "POST /subjects/s":
			answer = `{"subject": "s", "id": 7, "version": 3, "schema": "{}"}`
		case request == "PUT /config/s":
			if level, answer = "BACKWARD", string(body); strings.Contains(answer, "FULL") {
				level = "FULL"
			}
		case request == "GET /config/s":
			answer = `{"compatibilityLevel": "` + level + `"}`
		default:
			status, answer = http.StatusConflict, `{"error_code": 409, "message": "Schema being registered is incompatible"}`
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	defer registry.Close()
	enter(t, orderFiles)
	must(t, os.WriteFile("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw}), 0o600))
	stempel := against(t, registry.URL)
	stempel("subjects").expect(t, exitCouldNotRun, "certificate")
	stempel("subjects", "--ca-cert", "old.avsc").expect(t, exitCouldNotRun, "no PEM certificate")
	stempel("subjects", "--ca-cert", "ca.pem").expect(t, exitCouldNotRun, "Check --token")
	stempel("register", "s", "old.avsc", "--ca-cert", "ca.pem", "--token", "sesame").prints(t, "old.avsc is version 3 of s, with id 7.\n")
	stempel("register", "t", "old.avsc", "--ca-cert", "ca.pem", "--token", "sesame").expect(t, exitIncompatible, "is incompatible\nIncompatible: old.avsc under t.")
	stempel("config", "s", "--normalize", "--ca-cert", "ca.pem", "--token", "sesame").expect(t, exitFine, "FULL")
}
