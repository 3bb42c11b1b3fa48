package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

func TestEveryWriteTakesItsRole(t *testing.T) {
	r := openRegistry(t, openStore(t))
	register := func(change func(*Registration)) func(context.Context, Name) error {
		return func(ctx context.Context, name Name) error {
			request := registration(name.String(), record())
			change(&request)
			return failure(r.Register(ctx, request))
		}
	}
	uuidOf := func(name Name) uuid.UUID {
		if v := r.snapshot().subject(name).version(1); v != nil {
			return v.UUID
		}
		return uuid.New()
	}
	for action, write := range map[string]struct {
		role Role
		do   func(context.Context, Name) error
	}{
		"register": {Writer, register(func(*Registration) {})},
		"force":    {Owner, register(func(r *Registration) { r.Force = true })},
		"import":   {Admin, register(func(r *Registration) { r.ID = new(1) })},
		"define":   {Writer, func(ctx context.Context, n Name) error { return failure(r.Define(ctx, proposal(n.String(), record()))) }},
		"create": {Writer, func(ctx context.Context, n Name) error {
			return failure(r.CreateSubject(ctx, NewSubject{Definition: avro(n.String(), "")}))
		}},
		"label":          {Writer, func(ctx context.Context, n Name) error { return r.AddLabel(ctx, uuidOf(n), "k", "v") }},
		"unlabel":        {Owner, func(ctx context.Context, n Name) error { return r.RemoveLabel(ctx, uuidOf(n), "k", "v") }},
		"update":         {Owner, func(ctx context.Context, n Name) error { return failure(r.UpdateSubject(ctx, n, SubjectEdit{})) }},
		"config":         {Owner, func(ctx context.Context, n Name) error { return failure(r.UpdateConfig(ctx, n, func(*Config) {})) }},
		"unconfig":       {Owner, func(ctx context.Context, n Name) error { return failure(r.DeleteConfig(ctx, n)) }},
		"mode":           {Owner, func(ctx context.Context, n Name) error { return r.SetMode(ctx, n, ReadWrite, true) }},
		"unmode":         {Owner, func(ctx context.Context, n Name) error { return failure(r.DeleteMode(ctx, n, false)) }},
		"delete":         {Owner, func(ctx context.Context, n Name) error { return failure(r.DeleteSubject(ctx, n, false)) }},
		"delete-version": {Owner, func(ctx context.Context, n Name) error { return failure(r.DeleteVersion(ctx, n, 1, false)) }},
		"undelete":       {Owner, func(ctx context.Context, n Name) error { return failure(r.Undelete(ctx, Undeletion{Subject: n})) }},
		"purge":          {Owner, r.PurgeSubject},
		"purge-versions": {Owner, func(ctx context.Context, n Name) error { return failure(r.PurgeVersions(ctx, n, 2, 3)) }},
		"test": {Reader, func(ctx context.Context, n Name) error {
			return failure(r.Test(ctx, Test{Subject: n, Content: Content{Text: record()}}))
		}},
	} {
		inside, outside := ParseName("in-"+action), ParseName("out-"+action)
		define(t, r, proposal(inside.String(), record()))
		for role := Reader; role <= Owner; role++ {
			ctx := holding(t.Context(), role.String()+":in-*")
			if err := write.do(ctx, inside); IsKind(err, Forbidden) != (role < write.role) {
				t.Errorf("%s as %s: got %v", action, role, err)
			}
		}
		if err := write.do(holding(t.Context(), "admin"), inside); IsKind(err, Forbidden) {
			t.Errorf("%s as admin: got %v", action, err)
		}
		ctx := holding(t.Context(), "owner:in-*")
		absent := write.do(ctx, outside)
		define(t, r, proposal(outside.String(), record()))
		if present := write.do(ctx, outside); !IsKind(absent, Forbidden) || fmt.Sprint(present) != absent.Error() {
			t.Errorf("%s outside the grant: got %v, and once the subject exists %v", action, absent, present)
		}
	}
}

func TestAScopeTakesAGrantOverAllOfIt(t *testing.T) {
	r := openRegistry(t, openStore(t))
	for _, c := range []struct {
		grant, scope string
		allowed      bool
	}{
		{"owner::.team:*", ":.team:", true}, {"owner:*", ":.team:", true}, {"admin", "", true},
		{"owner::.team:a*", ":.team:", false}, {"writer::.team:*", ":.team:", false}, {"owner::.team:*", ":.other:", false},
		{"owner:*", "", false}, {"owner::.:*", "", false}, {"owner:*", ":.__GLOBAL:", false},
	} {
		ctx, scope := holding(t.Context(), c.grant), ParseName(c.scope)
		for i, err := range []error{
			failure(r.UpdateConfig(ctx, scope, func(*Config) {})), failure(r.DeleteConfig(ctx, scope)),
			r.SetMode(ctx, scope, ReadWrite, false), failure(r.DeleteMode(ctx, scope, true)),
			failure(r.PutContext(ctx, scope.Context, NewOrExisting, ContextEdit{})), r.PurgeContext(ctx, scope.Context), r.DeleteContext(ctx, scope.Context),
		} {
			if IsKind(err, Forbidden) == c.allowed {
				t.Errorf("write %d to %q with %s: got %v", i, c.scope, c.grant, err)
			}
		}
	}
}

// wantDiscreet fails if anything in an answer has the word "secret".
func wantDiscreet(t *testing.T, answer any, err error) {
	t.Helper()
	text := fmt.Sprintf("%+v %v", answer, err)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Verdict != nil {
		text += fmt.Sprintf("%+v", refusal.Verdict.Result)
	}
	if strings.Contains(text, "secret") {
		t.Errorf("got %s", text)
	}
}

func TestAnAliasLeadsNowhereHidden(t *testing.T) {
	r, ctx, alias := openRegistry(t, openStore(t)), holding(t.Context(), "owner:orders-*", "writer:shared"), ParseName("orders-alias")
	wantID(t, r, registration("secret", record()), 1)
	configure(t, r, "orders-alias", Config{Alias: "secret"})
	view := r.View(ctx)
	for kind, errs := range map[Kind][]error{
		SubjectNotFound: {failure(view.Version(alias, 1, LiveOnly)), failure(view.DescribeSubject(alias))},
		Forbidden: {
			failure(r.Register(ctx, registration("orders-alias", record()))), failure(r.DeleteSubject(ctx, alias, false)),
			failure(r.Test(ctx, Test{Subject: alias, Content: Content{Text: record()}})),
			failure(r.UpdateConfig(ctx, alias, func(c *Config) { c.Alias = "shared" })),
		},
	} {
		for _, err := range errs {
			wantKind(t, kind, err)
			wantDiscreet(t, nil, err)
		}
	}
	wantDiscreet(t, must(view.Config(alias, true)), nil)
	wantDiscreet(t, must(r.UpdateConfig(ctx, alias, func(c *Config) { c.Level = schema.Full })), nil)
	if kept := must(r.snapshot().Config(alias)).Alias; kept != "secret" {
		t.Errorf("the alias became %q", kept)
	}
	wantDiscreet(t, must(r.DeleteConfig(ctx, alias)), nil)
}

func referring(subject, text, name, target string) Registration {
	request := registration(subject, text)
	request.References = []schema.Reference{{Name: name, Subject: target, Version: 1}}
	return request
}

func TestAReferenceShowsNothingHidden(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), holding(t.Context(), "owner:orders-*")
	outer := record(`{"name":"inner","type":"Inner"}`)
	absent := failure(r.Register(ctx, referring("orders-new", outer, "Inner", "inner")))
	wantID(t, r, registration("inner", `{"type":"record","name":"Inner","fields":[{"name":"secret","type":"string"}]}`), 1)
	if present := failure(r.Register(ctx, referring("orders-new", outer, "Inner", "inner"))); fmt.Sprint(present) != absent.Error() {
		t.Errorf("got %v, and before the subject existed %v", present, absent)
	}
	v := wantID(t, r, referring("orders-value", outer, "Inner", "inner"), 2)
	wantKind(t, Forbidden, failure(r.Register(ctx, referring("orders-new", `["null","R"]`, "R", "orders-value"))))

	// A wider caller goes first, and fills the caches.
	breaking := record(`{"name":"inner","type":{"type":"record","name":"Inner","fields":[` + required("b") + `]}}`)
	must(r.SelfContained(t.Context(), r.snapshot(), v))
	failed := fail(t, r, "orders-value", breaking)
	if !strings.Contains(failed.Reason, "secret") {
		t.Fatalf("the reason has nothing to hide: %s", failed.Reason)
	}
	s := r.View(ctx).Snapshot
	wantKind(t, Forbidden, failure(r.SelfContained(ctx, s, v)))
	wantKind(t, Forbidden, failure(r.Parsed(ctx, s, v.Schema)))
	wantDiscreet(t, s.Failed(failed.UUID), failure(r.Lookup(ctx, s, Lookup{Subject: v.Subject, Content: Content{Text: breaking}, Normalize: true})))
	err := failure(r.Register(ctx, registration("orders-value", breaking)))
	wantKind(t, Incompatible, err)
	wantDiscreet(t, nil, err)
	verdict := must(r.Test(ctx, Test{Subject: v.Subject, Content: Content{Text: breaking}, Explain: true}))
	if len(verdict.Findings) != 1 || verdict.Compatible || verdict.Findings[0].Witness != nil || verdict.Suggestion != "" {
		t.Errorf("got %+v; want one bare finding", verdict.Result)
	}

	wantID(t, r, referring("secret", `["null","R"]`, "R", "orders-value"), 3)
	err = failure(r.DeleteSubject(ctx, v.Subject, false))
	wantKind(t, Referenced, err)
	wantDiscreet(t, nil, err)
}

func TestAWriterOnlyTightensALevel(t *testing.T) {
	r := openRegistry(t, openStore(t))
	configure(t, r, "", Config{Level: schema.BackwardTransitive, Policy: schema.Lenient})
	configure(t, r, "preset", Config{Level: schema.Backward})
	must(r.PutContext(t.Context(), ".team", MustBeNew, ContextEdit{}))
	for _, c := range []struct {
		grant, subject string
		asked, own     schema.Level
	}{
		{"writer", "a", schema.None, ""}, {"writer", "b", schema.Full, ""}, {"writer", "c", schema.ForwardTransitive, ""},
		{"writer", "d", schema.BackwardTransitive, ""}, {"writer", "e", schema.FullTransitive, schema.FullTransitive},
		{"writer", "preset", schema.FullTransitive, schema.Backward}, {"owner", "f", schema.None, schema.None},
		// A record of its own would bring in the default context's policy.
		{"writer", ":.team:a", schema.Full, ""},
	} {
		info := must(r.CreateSubject(holding(t.Context(), c.grant), NewSubject{Definition: avro(c.subject, record()), Edit: Edit{Level: c.asked}}))
		own, _ := r.snapshot().Config(info.Name)
		if own.Level != c.own || info.Level != r.snapshot().level(info.Name) || info.Latest.Author != "ann" {
			t.Errorf("%+v: got the level %q, told as %q, and the author %q", c, own.Level, info.Level, info.Latest.Author)
		}
	}
}
