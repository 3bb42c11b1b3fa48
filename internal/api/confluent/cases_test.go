package confluent_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/testcases"
	"github.com/stempel-registry/stempel/schema"
)

func TestBorrowedCases(t *testing.T) { runCases(t, testcases.Borrowed(t)) }

func TestCasesThatConfluentMisjudges(t *testing.T) { runCases(t, testcases.Beyond(t)) }

func runCases(t *testing.T, cases []testcases.Case) {
	server := servertest.Start(t)
	for i, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			subject := fmt.Sprint("case", i)
			imports := 0
			bodyOf := func(source schema.Source) string {
				var references []schema.Reference
				for _, imported := range source.Imports {
					imports++
					target := fmt.Sprint(subject, "-import", imports)
					mustSend(t, server, "POST", "/subjects/"+target+"/versions", schemaBody(c.Format, imported.Text, references...))
					references = append(references, schema.Reference{Name: imported.Name, Subject: target, Version: 1})
				}
				return schemaBody(c.Format, source.Text, references...)
			}
			history, candidate := c.Sources()
			mustSend(t, server, "PUT", "/config/"+subject, `{"compatibility":"NONE"}`)
			for _, old := range history {
				mustSend(t, server, "POST", "/subjects/"+subject+"/versions", bodyOf(old))
			}
			mustSend(t, server, "PUT", "/config/"+subject, fmt.Sprintf(`{"compatibility":%q,"compatibilityPolicy":%q}`, c.Level, c.Policy))
			answer := mustSend(t, server, "POST", "/compatibility/subjects/"+subject+"/versions?verbose=true", bodyOf(candidate))
			verdict := decode[confluent.VerdictBody](t, answer)
			if verdict.Compatible != c.Compatible() || !verdict.Compatible && len(verdict.Findings) == 0 {
				t.Errorf("compatible should be %t: %s", c.Compatible(), answer)
			}
		})
	}
}

func schemaBody(format schema.Format, text string, references ...schema.Reference) string {
	listed, _ := json.Marshal(references)
	return fmt.Sprintf(`{"schemaType":%q,"schema":%s,"references":%s}`, format, quote(text), listed)
}

func mustSend(t testing.TB, server *servertest.Server, method, path, body string) string {
	t.Helper()
	status, answer := server.Send(method, path, body)
	if status != http.StatusOK {
		t.Fatalf("%s %s %.200s: %d %.2000s", method, path, body, status, answer)
	}
	return answer
}
