package native_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

func typed(fieldType string) client.Content {
	return client.Content{Text: fmt.Sprintf(`{"type": "record", "name": "R", "fields": [{"name": "f", "type": %q}]}`, fieldType)}
}

// add registers, unchecked, a version for each type of field.
func (d *described) add(subject string, fieldTypes ...string) {
	d.t.Helper()
	for _, fieldType := range fieldTypes {
		got(d.Register(d.t.Context(), client.RegisterRequest{Subject: subject, Content: typed(fieldType), Force: true}))(d.t)
	}
}

func (d *described) live(subject string) string {
	_, answer := d.Send("GET", "/subjects/"+url.PathEscape(subject)+"/versions", "")
	return strings.TrimSpace(answer)
}

func TestUndeleteKeepsNumbersIDsAndUUIDs(t *testing.T) {
	d := startDescribed(t)
	for _, subject := range []string{"plain", "a/b c", "..", ":.dev:orders"} {
		since := d.page("now", 0).Next
		d.add(subject, "int", "long")
		var want []client.UndeletedVersion
		for _, event := range d.page(since, 0).Events {
			if event.ID != nil {
				want = append(want, client.UndeletedVersion{Version: event.Version, ID: *event.ID, UUID: event.UUID})
			}
		}
		got(d.DeleteSubject(t.Context(), client.DeleteSubjectRequest{Subject: subject}))(t)
		done := got(d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: subject}))(t)
		if done.Subject != subject || len(want) != 2 || !slices.Equal(done.Versions, want) {
			t.Errorf("%s: %+v, want %+v", subject, done, want)
		}
	}
	d.do("DELETE", "/subjects/:.dev:orders/versions/2", "")
	d.do("POST", "/contexts/dev/stempel/v1/subjects/orders/versions/2/undelete", "")
	if d.Restart(); d.live(":.dev:orders") != "[1,2]" {
		t.Errorf("after a restart: %s", d.live(":.dev:orders"))
	}
}

func TestUndeleteChecksBothSides(t *testing.T) {
	d := startDescribed(t)
	for i, c := range []struct {
		level, types string
		deleted      []int
		version      int
		// later and earlier are the pair that is refused.
		later, earlier int
	}{
		{"BACKWARD", "int long double", []int{2}, 2, 0, 0},
		{"BACKWARD", "long int double", []int{2}, 2, 2, 1},
		{"BACKWARD", "int double long", []int{2}, 2, 3, 2},
		{"BACKWARD", "string int long", []int{1, 2}, 1, 3, 1},
		{"BACKWARD", "string int long", []int{1, 2, 3}, 0, 2, 1},
		{"FORWARD", "int long", []int{1}, 1, 2, 1},
		{"NONE", "int string long", []int{2}, 2, 0, 0},
		// Only a transitive level looks past the neighbours.
		{"BACKWARD", "int long string", []int{1}, 1, 0, 0},
		{"BACKWARD_TRANSITIVE", "int long string", []int{1}, 1, 3, 1},
		{"BACKWARD", "string int long", []int{3}, 3, 0, 0},
		{"BACKWARD_TRANSITIVE", "string int long", []int{3}, 3, 3, 1},
		// Versions 2 and 3 were at odds before.
		{"BACKWARD_TRANSITIVE", "int double long", []int{1}, 1, 0, 0},
	} {
		subject := fmt.Sprint("case", i)
		d.add(subject, strings.Fields(c.types)...)
		d.do("PUT", "/config/"+subject, fmt.Sprintf(`{"compatibility": %q}`, c.level))
		for _, number := range c.deleted {
			d.do("DELETE", fmt.Sprintf("/subjects/%s/versions/%d", subject, number), "")
		}
		undelete := func(force bool) (client.Undeleted, error) {
			if c.version == 0 {
				return d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: subject, Force: force})
			}
			return d.UndeleteVersion(t.Context(), client.UndeleteVersionRequest{Subject: subject, Version: c.version, Force: force})
		}
		before := d.live(subject)
		_, err := undelete(false)
		if c.later != 0 {
			refusal, _ := errors.AsType[*client.Error](err)
			if !errors.Is(err, client.ErrIncompatible) || !strings.Contains(refusal.Message, fmt.Sprintf("leave version %d ", c.later)) ||
				refusal.Findings[0].Version != c.earlier || refusal.Findings[0].Witness == nil || d.live(subject) != before {
				t.Errorf("%+v: %v", c, err)
			}
			_, err = undelete(true)
		}
		if err != nil || d.live(subject) == before {
			t.Errorf("%+v: nothing came back: %v", c, err)
		}
	}
}

func TestUndeleteObeysGroupsPoliciesAndReservedNames(t *testing.T) {
	d := startDescribed(t)
	with := func(content client.Content, property, value string) client.Content {
		content.Metadata = &schema.Metadata{Properties: map[string]string{property: value}}
		return content
	}
	for subject, c := range map[string]struct {
		first, second     client.Content
		refusing, passing string
	}{
		"group":    {with(typed("int"), "major", "1"), with(typed("string"), "major", "2"), `{}`, `{"compatibilityGroup": "major"}`},
		"reserved": {with(typed("int"), "confluent:reserved", "old"), with(typed("long"), "confluent:reserved", "other"), `{"validateFields": true}`, `{"validateFields": false}`},
		"policy": {
			client.Content{Format: schema.JSON, Text: `{"type": "object"}`},
			client.Content{Format: schema.JSON, Text: `{"type": "object", "properties": {"n": {"type": "string", "default": ""}}}`},
			`{"compatibilityPolicy": "STRICT"}`, `{"compatibilityPolicy": "STANDARD"}`,
		},
	} {
		for _, content := range []client.Content{c.first, c.second} {
			got(d.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: content, Force: true}))(t)
		}
		d.do("DELETE", "/subjects/"+subject+"/versions/1", "")
		d.do("PUT", "/config/"+subject, c.refusing)
		if _, err := d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: subject}); !errors.Is(err, client.ErrIncompatible) {
			t.Errorf("%s: %v", subject, err)
		}
		d.do("PUT", "/config/"+subject, c.passing)
		got(d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: subject}))(t)
	}
}

func TestForceSkipsNoOtherRule(t *testing.T) {
	d := startDescribed(t)
	expect := func(subject string, version int, want error) {
		t.Helper()
		if _, err := d.UndeleteVersion(t.Context(), client.UndeleteVersionRequest{Subject: subject, Version: version, Force: true}); !errors.Is(err, want) {
			t.Errorf("version %d of %s: %v, want %v", version, subject, err, want)
		}
	}
	d.add("base", "int")
	d.do("POST", "/subjects/user/versions", `{"schema": "[\"null\", \"R\"]", "references": [{"name": "R", "subject": "base", "version": 1}]}`)
	expect("none", 1, client.ErrSubjectNotFound)
	expect("base", 2, client.ErrVersionNotFound)
	expect("base", 1, client.ErrVersionNotDeleted)
	if _, err := d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: "base"}); !errors.Is(err, client.ErrSubjectNotDeleted) {
		t.Error(err)
	}
	d.do("DELETE", "/subjects/user", "")
	d.do("DELETE", "/subjects/base", "")
	expect("user", 1, client.ErrInvalidSchema)
	d.do("PUT", "/mode", `{"mode": "READONLY"}`)
	expect("base", 1, client.ErrNotPermitted)
	d.do("DELETE", "/mode", "")
	expect("base", 1, nil)
	expect("user", 1, nil)
	d.do("DELETE", "/subjects/user", "")
	d.do("DELETE", "/subjects/user?permanent=true", "")
	expect("user", 1, client.ErrSubjectNotFound)
}

func TestOfAnUndeleteAndARivalOnlyOneWins(t *testing.T) {
	d := startDescribed(t)
	for round := range 60 {
		subject := fmt.Sprint("race", round)
		d.add(subject, "int")
		d.do("DELETE", "/subjects/"+subject, "")
		var undeleted, rival error
		var both sync.WaitGroup
		both.Go(func() { _, undeleted = d.UndeleteSubject(t.Context(), client.UndeleteSubjectRequest{Subject: subject}) })
		both.Go(func() {
			if round%3 == 0 {
				_, rival = d.DeleteSubject(t.Context(), client.DeleteSubjectRequest{Subject: subject, Permanent: true})
			} else {
				_, rival = d.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: typed("string")})
			}
		})
		if both.Wait(); (undeleted == nil) == (rival == nil) {
			t.Fatalf("round %d: undelete: %v; its rival: %v", round, undeleted, rival)
		}
	}
}
