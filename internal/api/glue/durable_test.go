package glue_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

// produce takes the steps of AWS's serializer with auto-registration.
func (g glue) produce(name, definition string) answer {
	got := g.ask("GetSchemaByDefinition", named(name), definition)
	if strings.Contains(got.at("Message"), "Schema is not found.") {
		got = g.ask("CreateSchema", `"SchemaName":"`+name+`","DataFormat":"AVRO","Compatibility":"BACKWARD"`, definition)
	}
	if strings.Contains(got.at("Message"), "Schema version is not found.") || got.at("__type") == "AlreadyExistsException" {
		got = g.register(name, definition)
	}
	return got
}

func TestRacingProducers(t *testing.T) {
	g := start(t)
	for round := range 10 {
		same, rival := fmt.Sprint("same", round), fmt.Sprint("rival", round)
		var agreeing, disagreeing [8]answer
		var producers sync.WaitGroup
		for i := range agreeing {
			producers.Go(func() { agreeing[i] = g.produce(same, record("a")) })
			producers.Go(func() { disagreeing[i] = g.produce(rival, record(fmt.Sprint("f", i))) })
		}
		producers.Wait()
		failures := 0
		for i := range agreeing {
			g.has(agreeing[i], "SchemaVersionId="+g.ask("GetSchemaVersion", named(same), number(1)).at("SchemaVersionId"))
			if g.has(disagreeing[i]).at("Status") == "FAILURE" {
				failures++
			}
		}
		if failures != len(disagreeing)-1 {
			t.Errorf("%d of %d schemas that exclude each other failed", failures, len(disagreeing))
		}
	}
}

func TestRestartAndRestore(t *testing.T) {
	g := start(t)
	g.has(g.ask("CreateRegistry", `"RegistryName":"empty","Description":"d","Tags":{"r":"1"}`))
	id := g.create("s", record("a"), `"Description":"d","Tags":{"s":"2"}`).id()
	g.has(g.register("s", record("a", "b?")))
	failed := g.has(g.register("s", record("c")), "Status=FAILURE").id()
	g.has(g.ask("UpdateSchema", named("s"), number(2), `"Compatibility":"DISABLED"`))
	g.has(g.ask("PutSchemaVersionMetadata", id, pair("k", "v")))
	everything := func(g glue) string {
		return fmt.Sprint(
			g.has(g.ask("ListRegistries"), "Registries.1.Description=d"),
			g.has(g.ask("GetTags", `"ResourceArn":"`+arn+`registry/empty"`), "Tags.r=1"),
			g.has(g.ask("GetTags", `"ResourceArn":"`+arn+`schema/default-registry/s"`), "Tags.s=2"),
			g.has(g.ask("GetSchema", named("s")), "SchemaCheckpoint=2", "Compatibility=DISABLED"),
			g.has(g.ask("ListSchemaVersions", named("s"))),
			g.has(g.ask("GetSchemaVersion", id), "SchemaDefinition="+recordText("a")),
			g.has(g.ask("GetSchemaVersion", failed), "Status=FAILURE"),
			g.has(g.ask("GetSchemaByDefinition", named("s"), record("a"))),
			g.has(g.ask("QuerySchemaVersionMetadata", id), "MetadataInfoMap.k.MetadataValue=v"))
	}
	want := everything(g)
	g.Restart()
	restored := start(t)
	restored.confluent("POST", "/stempel/v1/restore", g.confluent("GET", "/stempel/v1/backup", ""))
	for name, after := range map[string]glue{"a restart": g, "a restore": restored} {
		if got := everything(after); got != want {
			t.Errorf("after %s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	cluster := postgrestest.New(t)
	g := start(t, servertest.On(cluster.URL(t)))
	id := g.create("s", record("a")).id()
	cluster.Stop(t)
	for _, doubtful := range [][]string{
		{"GetSchemaByDefinition", named("other"), record("a")},
		{"GetSchemaByDefinition", named("s"), record("b")},
		{"GetSchemaVersion", `"SchemaVersionId":"00000000-0000-4000-8000-000000000000"`},
		{"GetRegistry", `"RegistryId":{"RegistryName":"r"}`},
		{"GetTags", `"ResourceArn":"` + arn + `schema/default-registry/s"`},
		{"QuerySchemaVersionMetadata", id},
		{"RegisterSchemaVersion", named("other"), record("a")},
		{"RegisterSchemaVersion", named("s"), record("b")},
		{"DeleteSchema", named("other")},
		{"CreateSchema", `"SchemaName":"n","DataFormat":"AVRO"`},
	} {
		g.fails(g.ask(doubtful[0], doubtful[1:]...), "InternalService", "")
	}
	g.has(g.ask("GetSchemaByDefinition", named("s"), record("a")), "Status=AVAILABLE")
	g.has(g.ask("GetSchemaVersion", id), "Status=AVAILABLE")

	// The text that stood in for the submitted one must not outlast the outage.
	cluster.Start(t)
	for g.ask("GetSchema", named("other")).at("__type") == "InternalServiceException" {
		time.Sleep(20 * time.Millisecond)
	}
	g.has(g.ask("GetSchemaVersion", id), "SchemaDefinition="+recordText("a"))
}
