package native_test

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

func versionRecord(subject string, number, id int, text string, references ...schema.Reference) client.Record {
	return client.Record{
		RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: subject, Version: number},
		Schema:    &client.VersionRecord{ID: &id, Content: client.Content{Text: text, References: references}},
	}
}

func removal(of client.Record) client.Record {
	return client.Record{RecordKey: of.RecordKey, Removed: true}
}

func collected[Item any](t testing.TB, items iter.Seq2[Item, error]) (all []Item) {
	t.Helper()
	for item, err := range items {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, item)
	}
	return all
}

func (d *described) mustImport(records ...client.Record) client.Imported {
	d.t.Helper()
	imported := got(d.Import(d.t.Context(), client.ImportRequest{Records: records}))(d.t)
	if len(imported.Clashes) > 0 {
		d.t.Fatalf("clashes: %+v", imported.Clashes)
	}
	return imported
}

// restart follows the server to its new port.
func (d *described) restart() {
	d.Restart()
	d.Client = got(client.New(client.Options{URLs: []string{d.URL}, Transport: d, Retries: -1}))(d.t)
}

func (d *described) exported() []client.Record { return collected(d.t, d.Export(d.t.Context())) }

func (d *described) answers(method, path, body string, status int, part string) {
	d.t.Helper()
	if gotStatus, answer := d.Send(method, path, body); gotStatus != status || !strings.Contains(answer, part) {
		d.t.Errorf("%s %s: %d %s; want %d with %s", method, path, gotStatus, answer, status, part)
	}
}

func withSchema(text string) string { return fmt.Sprintf(`{"schema":%q}`, text) }

const (
	moneyText = `{"type": "fixed", "name": "Money", "size": 8}`
	priceText = `{"type": "record", "name": "Price", "fields": [{"name": "amount", "type": "Money"}]}`
)

var toMoney = schema.Reference{Name: "Money", Subject: "money", Version: 1}

func TestAnExportImportsAsItself(t *testing.T) {
	source, target := startDescribed(t), startDescribed(t)
	source.do("POST", "/subjects/money/versions", withSchema(moneyText))
	source.do("POST", "/subjects/price/versions", fmt.Sprintf(`{"schema":%q,"references":[{"name":"Money","subject":"money","version":1}],
		"metadata":{"properties":{"owner":"a"}},"ruleSet":{"domainRules":[{"name":"r","kind":"CONDITION","type":"CEL","expr":"true"}]}}`, priceText))
	source.do("POST", "/subjects/again/versions", withSchema(`"int"`))
	source.do("DELETE", "/subjects/again", "")
	source.do("POST", "/subjects/again/versions", withSchema(`"int"`))
	source.do("POST", "/subjects/:.dev:gone/versions", withSchema(`"long"`))
	source.do("DELETE", "/subjects/:.dev:gone", "")
	source.do("PUT", "/config/price", `{"compatibility":"FULL","normalize":true}`)
	source.do("PUT", "/mode", `{"mode":"READONLY"}`)
	glue, custom := versionRecord(":.glue:g", 3, 0, `{ "type": "string" }`), versionRecord(":.azure:c", 1, 0, "anything")
	glue.Schema.ID, glue.Schema.UUID, glue.Schema.Labels = nil, uuid.New(), []client.Label{{Key: "k", Value: "v", Created: 5}}
	custom.Schema.ID, custom.Schema.Format = nil, client.CustomFormat
	details := &client.Details{Description: "d", Tags: map[string]string{"team": "a"}}
	source.mustImport(glue, custom,
		client.Record{RecordKey: client.RecordKey{Kind: client.ContextKind}, Details: details},
		client.Record{RecordKey: client.RecordKey{Kind: client.SubjectKind, Subject: ":.glue:empty"}, Details: details},
		client.Record{RecordKey: client.RecordKey{Kind: client.CounterKind}, LastID: 700})
	source.answers("GET", "/stempel/v1/versions/"+glue.Schema.UUID.String(), "", 200, `"id":5`)

	records := source.exported()
	var listed []string
	for _, r := range records {
		listed = append(listed, fmt.Sprint(r.Kind, " ", r.Subject))
		if r.Subject == "money" && r.Schema.Submitted != moneyText || r.Subject == "again" && len(r.Schema.FormerUUIDs) != 1 {
			t.Errorf("%s: %+v", r.Subject, r.Schema)
		}
	}
	const want = "context ,context :.azure:,context :.dev:,context :.glue:,config price,mode ,version :.dev:gone,version :.glue:g," +
		"version again,version money,version price,version :.azure:c,subject :.glue:empty,counter "
	if strings.Join(listed, ",") != want {
		t.Errorf("exported %q", listed)
	}
	if dry := got(target.Import(t.Context(), client.ImportRequest{Records: records, DryRun: true}))(t); dry.Changed != len(records) || len(target.exported()) != 1 {
		t.Errorf("the dry run gave %+v, and left %+v", dry, target.exported())
	}
	target.mustImport(records...)
	target.restart()
	if again := target.mustImport(records...); again.Changed != 0 {
		t.Errorf("a second import changed %d", again.Changed)
	}
	if copied := target.exported(); !reflect.DeepEqual(copied, records) {
		t.Errorf("got  %+v\nwant %+v", copied, records)
	}
	target.do("DELETE", "/mode/:.:", "")
	target.answers("POST", "/subjects/new/versions", withSchema(`"bytes"`), 200, `"id":701`)

	var removals []client.Record
	for _, r := range slices.Backward(records) {
		removals = append(removals, removal(r))
	}
	source.mustImport(removals...)
	if left := source.exported(); len(left) != 1 || left[0].LastID != 700 {
		t.Errorf("left: %+v", left)
	}
}

func TestWhatCannotBeReadIsServedAndBlocksNothing(t *testing.T) {
	d := startDescribed(t)
	badRules := versionRecord("rules", 1, 6, `"int"`)
	badRules.Schema.RuleSet = &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "no type"}}}
	imported := d.mustImport(
		versionRecord("a", 1, 1, `{ "type": "int" }`), versionRecord("a", 2, 2, "{broken"),
		versionRecord("price", 1, 3, priceText, toMoney),
		versionRecord("self", 1, 4, `"S"`, schema.Reference{Name: "S", Subject: "self", Version: 1}), badRules)
	if len(imported.Unparsed) != 3 {
		t.Errorf("unparsed: %+v", imported.Unparsed)
	}
	d.restart()
	restored := startDescribed(t)
	_, backup := d.Send("GET", "/stempel/v1/backup", "")
	restored.do("POST", "/stempel/v1/restore", backup)
	for _, d := range []*described{d, restored} {
		d.answers("GET", "/schemas/ids/2", "", 200, `"schema":"{broken"`)
		d.answers("GET", "/schemas/ids/1", "", 200, `{ \"type\": \"int\" }`)
		d.answers("GET", "/subjects/price/versions/latest", "", 200, `"subject":"money"`)
		d.answers("GET", "/schemas/ids/6", "", 200, "no type")
		d.answers("POST", "/subjects/a", withSchema(`"int"`), 200, `"id":1`)
		d.answers("POST", "/subjects/a/versions", withSchema("{broken"), 200, `"id":2`)
		d.answers("POST", "/subjects/a/versions", withSchema(`"long"`), 409, "Version 2 was imported")
		d.answers("POST", "/subjects/price/versions", withSchema(`"long"`), 409, "Version 1 was imported")
		d.answers("PUT", "/config", `{"compatibilityPolicy":"LENIENT"}`, 200, "LENIENT")
		d.answers("POST", "/subjects/a/versions", withSchema(`"string"`), 409, "incompatible")
		d.answers("POST", "/subjects/a/versions", withSchema(`"long"`), 200, `"id":7`)
		d.answers("POST", "/subjects/price/versions", withSchema(`"long"`), 200, `"id":7`)
		d.answers("POST", "/subjects/self/versions", withSchema(`"long"`), 200, `"id":7`)
	}
}

func TestReferencesMayComeLater(t *testing.T) {
	const offerText = `{"type": "array", "items": "Price"}`
	records := []client.Record{
		versionRecord("offer", 1, 3, offerText, schema.Reference{Name: "Price", Subject: "price", Version: 1}),
		versionRecord("price", 1, 2, priceText, toMoney), versionRecord("money", 1, 1, moneyText),
	}
	together, apart := startDescribed(t), startDescribed(t)
	if imported := together.mustImport(records...); len(imported.Unparsed) > 0 {
		t.Errorf("unparsed: %+v", imported.Unparsed)
	}
	for _, i := range []int{1, 0, 2} {
		apart.mustImport(records[i])
	}
	apart.restart()
	restored := startDescribed(t)
	_, backup := apart.Send("GET", "/stempel/v1/backup", "")
	restored.do("POST", "/stempel/v1/restore", backup)
	for _, d := range []*described{together, apart, restored} {
		const withPrice = `{"schema":%q,"references":[{"name":"Price","subject":"price","version":1}]}`
		d.answers("POST", "/subjects/offer", fmt.Sprintf(withPrice, `{"items":"Price","type":"array"}`), 200, `"id":3`)
		d.answers("POST", "/subjects/offer/versions", withSchema(`"int"`), 409, "incompatible")
		if again := d.mustImport(records...); again.Changed != 0 {
			t.Errorf("a second import changed %d", again.Changed)
		}
	}
}

func TestAClashIsListedAndNothingIsWritten(t *testing.T) {
	d := startDescribed(t)
	money, gone := versionRecord("money", 1, 1, moneyText), versionRecord("gone", 1, 3, `"int"`)
	money.Schema.UUID = uuid.New()
	d.mustImport(money, versionRecord("price", 1, 2, priceText, toMoney), gone)
	d.mustImport(removal(gone))
	before := d.exported()
	sameUUID, otherGUID := versionRecord("x", 1, 9, `"long"`), versionRecord("x", 1, 1, moneyText)
	sameUUID.Schema.UUID, otherGUID.Schema.GUID = money.Schema.UUID, uuid.New()
	for want, record := range map[string]client.Record{
		"stands for another schema":  versionRecord("x", 1, 1, `"long"`),
		"since deleted":              versionRecord("x", 1, 3, `"long"`),
		"cannot be overwritten":      versionRecord("money", 1, 9, moneyText),
		"belongs to another version": sameUUID,
		"has the GUID":               otherGUID,
		"which stays":                removal(money),
		"control character":          versionRecord("a\x00", 1, 9, `"long"`),
		"Invalid version":            versionRecord("x", 0, 9, `"long"`),
		"Invalid id":                 versionRecord("x", 1, -1, `"long"`),
		`needs "schema"`:             {RecordKey: gone.RecordKey},
		"LOGICAL":                    {RecordKey: client.RecordKey{Kind: client.ConfigKind}, Config: &client.ConfigRecord{Config: client.Config{Policy: "LOGICAL"}}},
	} {
		for _, dryRun := range []bool{true, false} {
			request := client.ImportRequest{Records: []client.Record{versionRecord("fine", 1, 8, `"bytes"`), record}, DryRun: dryRun}
			if clashes := got(d.Import(t.Context(), request))(t).Clashes; len(clashes) != 1 || clashes[0].Index != 1 || !strings.Contains(clashes[0].Message, want) {
				t.Errorf("want %q, got %+v", want, clashes)
			}
		}
	}
	d.answers("POST", "/stempel/v1/import", `{"dry_run":true,"records":[{"kind":"counter","lastId":50}]}`, 400, "dry_run")
	if !reflect.DeepEqual(d.exported(), before) {
		t.Error("something was written")
	}
	d.mustImport(gone, removal(gone), versionRecord("gone", 1, 4, `"long"`))
	d.restart()
	d.answers("GET", "/subjects/gone/versions/1", "", 200, `"id":4`)
}

func TestADryRunKnowsASchemaInAnySpelling(t *testing.T) {
	d := startDescribed(t)
	const respelled, other = `{"size": 8, "name": "Money", "type": "fixed"}`, `{"type": "fixed", "name": "Money", "size": 9}`
	retired := versionRecord("retired", 1, 2, moneyText)
	d.mustImport(versionRecord("held", 1, 1, moneyText), retired)
	d.mustImport(removal(retired))
	for text, clashes := range map[string]int{moneyText: 0, respelled: 0, other: 1} {
		for id := 1; id <= 3; id++ {
			records := []client.Record{versionRecord("first", 1, 3, moneyText), versionRecord("second", 1, id, text)}
			if tried := got(d.Import(t.Context(), client.ImportRequest{Records: records, DryRun: true}))(t); len(tried.Clashes) != clashes {
				t.Errorf("%s as id %d: %+v", text, id, tried)
			}
		}
	}
}

func TestAClosedRegistryTakesOnlyImports(t *testing.T) {
	d := startDescribed(t)
	if err := d.CloseForMigration(t.Context(), "old"); err != nil {
		t.Fatal(err)
	}
	d.mustImport(versionRecord("a", 1, 1, `"int"`), client.Record{RecordKey: client.RecordKey{Kind: client.ModeKind, Subject: "a"}, Mode: client.ReadWrite})
	d.restart()
	if state := got(d.Migration(t.Context()))(t); state != (client.Migration{Closed: true, Source: "old"}) {
		t.Errorf("got %+v", state)
	}
	d.answers("POST", "/subjects/a/versions", withSchema(`"int"`), 200, `"id":1`)
	d.answers("POST", "/subjects/a/versions", withSchema(`"long"`), 422, "cut-over")
	d.answers("DELETE", "/subjects/a", "", 422, "cut-over")
	d.answers("PUT", "/config", `{"compatibility":"NONE"}`, 422, "cut-over")
	d.answers("PUT", "/mode/b", `{"mode":"IMPORT"}`, 422, "cut-over")
	d.answers("GET", "/mode/a", "", 200, "READWRITE")
	d.answers("PUT", "/stempel/v1/migration", `{}`, 400, "closed")
	if err := d.Reopen(t.Context()); err != nil {
		t.Fatal(err)
	}
	d.restart()
	d.answers("POST", "/subjects/a/versions", withSchema(`"long"`), 200, `"id":2`)
}

func TestRefusedHistoryNamesEachSubjectOnce(t *testing.T) {
	d := startDescribed(t)
	deleted := versionRecord("deleted", 1, 1, `"int"`)
	deleted.Schema.Deleted = true
	d.mustImport(
		versionRecord("breaks", 1, 1, `"int"`), versionRecord("breaks", 2, 2, `"string"`), versionRecord("breaks", 3, 3, `"long"`),
		deleted, versionRecord("deleted", 2, 2, `"string"`),
		versionRecord("fine", 1, 1, `"int"`), versionRecord("fine", 2, 3, `"long"`),
		versionRecord("free", 1, 1, `"int"`), versionRecord("free", 2, 2, `"string"`),
		client.Record{RecordKey: client.RecordKey{Kind: client.ConfigKind, Subject: "free"}, Config: &client.ConfigRecord{Config: client.Config{Level: schema.None}}},
		versionRecord("invalid", 1, 4, "{broken"))
	var listed []string
	for _, refused := range collected(t, d.RefusedHistory(t.Context())) {
		listed = append(listed, fmt.Sprint(refused.Subject, " ", refused.Version, " ", refused.Rule))
	}
	if want := []string{"breaks 2 TYPE_MISMATCH", "invalid 1 "}; !slices.Equal(listed, want) {
		t.Errorf("got %q", listed)
	}
}

func TestListsGoOnOverPages(t *testing.T) {
	s := servertest.Start(t)
	c := got(client.New(client.Options{URLs: []string{s.URL}}))(t)
	var records []client.Record
	for i := range 4100 {
		records = append(records, versionRecord(fmt.Sprintf("s%05d", i/2), i%2+1, 1, "{broken"))
	}
	importInBatches(t, c, records)
	if exported := collected(t, c.Export(t.Context())); !slices.EqualFunc(exported[:len(exported)-1], records, func(a, b client.Record) bool { return a.RecordKey == b.RecordKey }) {
		t.Errorf("exported %d records", len(exported))
	}
	if refused := collected(t, c.RefusedHistory(t.Context())); len(refused) != len(records)/2 {
		t.Errorf("%d subjects are refused", len(refused))
	}
}

func importInBatches(t testing.TB, c *client.Client, records []client.Record) {
	for batch := range slices.Chunk(records, 2000) {
		if imported, err := c.Import(t.Context(), client.ImportRequest{Records: batch}); err != nil || imported.Changed != len(batch) {
			t.Fatal(imported.Changed, err)
		}
	}
}

// BenchmarkImport100k moves 10,000 subjects of ten Avro versions of 1 KB, over HTTP into SQLite.
func BenchmarkImport100k(b *testing.B) {
	records := make([]client.Record, 100_000)
	for i := range records {
		var fields []string
		for field := range 12 + i%10 {
			fields = append(fields, fmt.Sprintf(`{"name":"field_%d","type":["null","string"],"default":null}`, field))
		}
		text := fmt.Sprintf(`{"type":"record","name":"R%d","fields":[%s]}`, i/10, strings.Join(fields, ","))
		records[i] = versionRecord(fmt.Sprint("subject-", i/10), i%10+1, i+1, text)
	}
	filled := func(b *testing.B) *client.Client {
		c, err := client.New(client.Options{URLs: []string{servertest.Start(b).URL}})
		if err != nil {
			b.Fatal(err)
		}
		importInBatches(b, c, records)
		return c
	}
	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			filled(b)
		}
	})
	c := filled(b)
	b.Run("export", func(b *testing.B) {
		for b.Loop() {
			collected(b, c.Export(b.Context()))
		}
	})
	b.Run("history", func(b *testing.B) {
		for b.Loop() {
			collected(b, c.RefusedHistory(b.Context()))
		}
	})
}
