package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/folder/foldertest"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

func TestAPulledFolderChangesNothing(t *testing.T) {
	url := servertest.Start(t).URL
	registry, err := client.New(client.Options{URLs: []string{url}})
	must(t, err)
	defer registry.Close()
	register := func(subject string, version int, content client.Content) {
		t.Helper()
		_, err := registry.Register(t.Context(), client.RegisterRequest{Subject: subject, Version: version, Content: content})
		must(t, err)
	}
	to := func(name, subject string, version int) []schema.Reference {
		return []schema.Reference{{Name: name, Subject: subject, Version: version}}
	}
	const money, order = `{"type":"record","name":"Money","fields":[]}`, `{"type":"record","name":"Order","fields":[{"name":"m","type":"Money"}]}`
	register("money", 0, client.Content{Text: strings.Replace(money, "[]", `[{"name":"a","type":"int"}]`, 1)})
	register("money", 2, client.Content{Text: money})
	register("orders", 0, client.Content{Text: order, References: to("Money", "money", 2)})
	register("Orders", 0, client.Content{Text: order, References: to("any name", "money", 1)})
	register(":.dev:../../orders", 0, client.Content{
		Text: order, References: to("Money", ":.:money", 2), Metadata: &schema.Metadata{Properties: map[string]string{"owner": "a: b"}},
		RuleSet: &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "r", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "true"}}},
	})
	register("shop/m.proto", 0, client.Content{Format: schema.Protobuf, Text: `syntax = "proto3"; message M {}`})
	register("p", 0, client.Content{Format: schema.Protobuf, Text: `syntax = "proto3"; import "shop/m.proto"; message P { M m = 1; }`, References: to("shop/m.proto", "shop/m.proto", 1)})
	register("unit", 0, client.Content{Format: schema.JSON, Text: `{"const":"\u00e9<","maximum":1.50e3}`, Metadata: &schema.Metadata{}})
	register("j", 0, client.Content{Format: schema.JSON, Text: `{"$ref":"https://x.example/u"}`, References: to("https://x.example/u", "unit", 1)})
	_, err = registry.UpdateConfig(t.Context(), client.UpdateConfigRequest{Subject: "orders", Set: client.Config{Level: schema.Full}})
	must(t, err)

	stempel := against(t, url)
	enter(t, files{})
	stempel("pull", "out").prints(t, "Pulled 8 subjects into out, and wrote 9 files.\n")
	if manifest := contentOf(t, "out/stempel.yaml"); strings.Contains(manifest, ".proto") || !strings.Contains(manifest, "level: FULL") {
		t.Errorf("the manifest is\n%s", manifest)
	}
	before, err := registry.Changes(t.Context(), client.ChangesRequest{Since: "now"})
	must(t, err)
	stempel("apply", "out").expect(t, exitFine)
	if after, err := registry.Changes(t.Context(), client.ChangesRequest{Since: before.Next}); err != nil || len(after.Events) > 0 {
		t.Errorf("apply made %+v: %v", after.Events, err)
	}

	stempel("pull", "out").prints(t, "Pulled 8 subjects into out, and wrote 0 files.\n")
	must(t, os.WriteFile("out/money.avsc", []byte("mine"), 0o600))
	stempel("pull", "out").expect(t, exitCouldNotRun, "money.avsc", "--force")
	stempel("pull", "out", "--force").prints(t, "Pulled 8 subjects into out, and wrote 1 file.\n")
	stempel("pull", "dev", "--prefix", ":.dev:").prints(t, "Pulled 1 subject into dev, and wrote 2 files.\n")
	if manifest := contentOf(t, "dev/stempel.yaml"); !strings.Contains(manifest, "version: 2") {
		t.Errorf("a reference that leaves the folder is not pinned:\n%s", manifest)
	}
}

func TestAPulledRepositoryPlansAsTheOriginal(t *testing.T) {
	stempel := against(t, servertest.Start(t).URL)
	enter(t, files{})
	must(t, os.CopyFS("in", foldertest.Repository(90)))
	stempel("apply", "in").expect(t, exitFine)
	stempel("pull", "out").expect(t, exitFine, "90 subjects")
	if before, after := stempel("plan", "in"), stempel("plan", "out"); before != after || !strings.Contains(after.stdout, "90 unchanged") {
		t.Errorf("the plans are\n%v\n%v", before, after)
	}
}
