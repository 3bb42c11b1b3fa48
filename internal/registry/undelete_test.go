package registry

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// importDeleted stores soft-deleted versions of the subject "long".
func importDeleted(t *testing.T, r *Registry, format schema.Format, versions int, textOf func(number int) string) Undeletion {
	var records []Record
	for number := 1; number <= versions; number++ {
		records = append(records, Record{
			RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: "long", Version: number},
			Schema:    &client.VersionRecord{Content: client.Content{Format: format, Text: textOf(number)}, ID: &number, Deleted: true},
		})
	}
	if imported := must(r.Import(t.Context(), records, false)); imported.Changed != versions {
		t.Fatalf("got %+v", imported)
	}
	return Undeletion{Subject: ParseName("long")}
}

func TestAnUndeleteWithTooManyPairsIsRefusedUnchecked(t *testing.T) {
	r := openRegistry(t, openStore(t))
	request := importDeleted(t, r, schema.Avro, 700, func(number int) string {
		return fmt.Sprintf(`{"type": "fixed", "name": "F", "size": 1, "doc": "%d%s"}`, number, strings.Repeat(" ", 5000))
	})
	configure(t, r, "long", Config{Level: schema.BackwardTransitive})
	refusal, _ := errors.AsType[*Error](failure(r.Undelete(t.Context(), request)))
	if refusal == nil || refusal.Kind != Incompatible || !strings.Contains(refusal.Verdict.Reason(), "244650 pairs") {
		t.Fatalf("got %+v", refusal)
	}
	must(r.Undelete(t.Context(), Undeletion{Subject: request.Subject, Version: 700}))
	configure(t, r, "long", Config{Level: schema.Backward})
	must(r.Undelete(t.Context(), request))
}

func TestAnUndeleteReadsNoVersionPastTheLevel(t *testing.T) {
	r := openRegistry(t, openStore(t))
	request := importDeleted(t, r, schema.Protobuf, 300, func(number int) string {
		return fmt.Sprintf(`syntax = "proto3"; message M { string f%d = %[1]d; }`, number)
	})
	s, returns := r.snapshot(), map[*Version]bool{}
	held := s.subject(request.Subject)
	for _, v := range held.versions {
		returns[v] = true
	}
	steps := revival{history: held, level: schema.Backward}.steps(returns)
	wantNoError(t, r.checkStep(t.Context(), s, revival{history: held, level: schema.Backward}, steps[len(steps)-1]))
	if _, parsed := r.parser.parsed.Get(held.version(100).Schema.closure); parsed {
		t.Error("the check of version 300 has read version 100")
	}
}
