package native_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

func typeAndUser(fields string) client.ApplyRequest {
	return client.ApplyRequest{Subjects: []client.Desired{
		{Subject: "type", Level: schema.Full, Content: client.Content{Text: `{"type":"record","name":"T","fields":[` + fields + `]}`}},
		{Subject: "user", Content: client.Content{
			Text: `{"type":"array","items":"T"}`, References: []schema.Reference{{Name: "T", Subject: "type", Version: client.Latest}},
		}},
	}}
}

func TestRacingAppliesAreEachWhole(t *testing.T) {
	d := startDescribed(t)
	const racers = 8
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() {
			if plan, err := d.Apply(t.Context(), typeAndUser(fmt.Sprintf(`{"name":"f%d","type":"int","default":0}`, i))); err != nil || !plan.Applied {
				t.Errorf("%+v, %v", plan, err)
			}
		})
	}
	group.Wait()
	for number := 1; number <= racers; number++ {
		if user := got(d.Version(t.Context(), client.VersionRequest{Subject: "user", Version: number}))(t); user.References[0].Version != number {
			t.Errorf("version %d refers to %+v", number, user.References)
		}
	}
	for _, fields := range []string{`{"name":"needed","type":"int"}`, `{"name":"x","type":"nothing"}`} {
		if plan := got(d.Apply(t.Context(), typeAndUser(fields)))(t); !plan.Refused || plan.Applied {
			t.Errorf("%+v", plan)
		}
	}
}

func TestAnApplyMayHoldAFolderOfTenThousandFiles(t *testing.T) {
	s := servertest.Start(t)
	// Each file takes some 30 tokens.
	for tokens, want := range map[int]string{300_000: "twice", 600_000: "limit of 524288 JSON tokens"} {
		if _, answer := s.Send("POST", "/stempel/v1/apply", `{"delete":[`+strings.Repeat(`"a",`, tokens)+`"a"]}`); !strings.Contains(answer, want) {
			t.Errorf("%d tokens: %s", tokens, answer)
		}
	}
}

func TestBadApplies(t *testing.T) {
	d := startDescribed(t)
	const one = `{"subject":"a","schema":"\"int\""}`
	for body, want := range map[string]string{
		`{}`: "names no subject",
		`{"dry_run":true,"subjects":[` + one + `]}`:                       "dry_run",
		`{"subjects":[` + one + `],"delete":["a"]}`:                       "twice",
		`{"subjects":[{"schema":"\"int\""}]}`:                             "cannot be empty",
		`{"subjects":[` + one + `,{"subject":"b"}]}`:                      "Empty schema",
		`{"subjects":[{"subject":"a","schema":"x","schemaType":"YAML"}]}`: "schemaType",
	} {
		if _, answer := d.Send("POST", "/stempel/v1/apply", body); !strings.Contains(answer, want) {
			t.Errorf("%s: %s", body, answer)
		}
	}
	if subjects := got(d.Subjects(t.Context(), client.SubjectsRequest{}))(t); len(subjects) > 0 {
		t.Errorf("written: %q", subjects)
	}
}
