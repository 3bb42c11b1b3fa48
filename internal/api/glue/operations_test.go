package glue_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/server"
)

func TestARegistryAndItsSchema(t *testing.T) {
	g := start(t)
	const shop, byARN = `"RegistryId":{"RegistryName":"shop"}`, `"SchemaId":{"SchemaArn":"arn:aws-cn:glue:elsewhere:1:schema/shop/orders"}`
	g.fails(g.ask("CreateSchema", shop, `"SchemaName":"orders","DataFormat":"AVRO"`), "EntityNotFound", "Registry is not found. RegistryName: shop")
	g.fails(g.ask("GetSchema", byARN), "EntityNotFound", "Schema is not found.")
	g.has(g.ask("CreateRegistry", `"RegistryName":"shop","Description":"old","Tags":{"a":"1"}`), "RegistryArn="+arn+"registry/shop", "Tags.a=1")
	g.fails(g.ask("CreateRegistry", `"RegistryName":"shop"`), "AlreadyExists", "Registry already exists. RegistryName: shop")
	g.has(g.ask("UpdateRegistry", `"RegistryId":{"RegistryArn":"`+arn+`registry/shop"},"Description":"new"`), "RegistryName=shop")
	got := g.has(g.ask("GetRegistry", shop), "Description=new", "Status=AVAILABLE")
	if created, err := time.Parse("2006-01-02T15:04:05.000Z", got.at("CreatedTime")); err != nil || time.Since(created).Abs() > time.Hour {
		t.Errorf("CreatedTime in %s", got.text)
	}

	first := g.has(g.create("orders", shop, record("a"), `"Compatibility":"FULL_ALL","Description":"","Tags":{}`),
		"SchemaArn="+arn+"schema/shop/orders", "SchemaCheckpoint=1", "LatestSchemaVersion=1", "NextSchemaVersion=2", "SchemaVersionStatus=AVAILABLE")
	g.has(g.ask("GetSchema", byARN), "Compatibility=FULL_ALL", "DataFormat=AVRO", "RegistryName=shop", "SchemaStatus=AVAILABLE")
	g.has(g.ask("GetSchemaVersion", first.id()), "SchemaDefinition="+recordText("a"), "VersionNumber=1", "Status=AVAILABLE")
	if config := g.confluent("GET", "/config/:.shop:orders", ""); !strings.Contains(config, "FULL_TRANSITIVE") {
		t.Error(config)
	}
	for _, resource := range []string{"registry/shop", "schema/shop/orders"} {
		resource = `"ResourceArn":"` + arn + resource + `"`
		g.has(g.ask("TagResource", resource, `"TagsToAdd":{"a":"2","b":"3"}`))
		g.has(g.ask("UntagResource", resource, `"TagsToRemove":["b","c"]`))
		g.has(g.ask("GetTags", resource), "Tags=map[a:2]")
	}

	g.has(g.ask("DeleteRegistry", shop), "Status=DELETING")
	g.fails(g.ask("GetRegistry", shop), "EntityNotFound", "Registry is not found.")
	g.fails(g.ask("GetSchemaVersion", first.id()), "EntityNotFound", "Schema version is not found. SchemaVersionId: "+first.at("SchemaVersionId"))
	g.fails(g.ask("DeleteRegistry", `"RegistryId":{"RegistryName":"default-registry"}`), "InvalidInput", "cannot be deleted")
}

func TestRegionAndAccount(t *testing.T) {
	g := start(t, func(c *server.Config) { c.Glue.Region, c.Glue.Account = "cn-north-1", "123456789012" })
	g.has(g.create("s"), "SchemaArn=arn:aws-cn:glue:cn-north-1:123456789012:schema/default-registry/s", "SchemaVersionId=", "NextSchemaVersion=1")
	config := server.DefaultConfig()
	config.Glue.Account = "12"
	if err := config.Glue.Validate(); err == nil {
		t.Error("an account of 2 digits was taken")
	}
}

func TestAFailedVersion(t *testing.T) {
	g := start(t)
	g.create("s", record("a"))
	failed := g.has(g.register("s", record("a", "b")), "Status=FAILURE", "VersionNumber=2")
	reason := failed.at("FailureReason")
	if !strings.Contains(reason, "Give b a default") {
		t.Errorf("no advice in %s", failed.text)
	}
	g.has(g.ask("GetSchemaVersion", failed.id()), "Status=FAILURE", "SchemaDefinition="+recordText("a", "b"), "FailureReason="+reason)
	g.has(g.ask("QuerySchemaVersionMetadata", failed.id()), "MetadataInfoMap.x-stempel-failure-reason.MetadataValue="+reason)
	g.has(g.ask("GetSchemaVersion", named("s"), latest), "VersionNumber=1")
	g.fails(g.ask("GetSchemaByDefinition", named("s"), record("a", "b")), "EntityNotFound", "Schema version is not found.")
	g.has(g.ask("UpdateSchema", named("s"), latest, `"Compatibility":"NONE"`))
	g.has(g.register("s", record("a", "b")), "Status=AVAILABLE", "VersionNumber=2")
}

func TestDisabled(t *testing.T) {
	g := start(t)
	g.has(g.create("s", record("a"), `"Compatibility":"DISABLED"`), "Compatibility=DISABLED")
	g.has(g.register("s", record("a")), "VersionNumber=1")
	g.fails(g.register("s", record("a", "b?")), "InvalidInput", "Compatibility DISABLED does not allow versioning.")
	g.confluent("PUT", "/config/s", `{"compatibility":"NONE"}`)
	g.has(g.register("s", record("a", "b?")), "VersionNumber=2")
}

func TestCheckpointsAndDeletes(t *testing.T) {
	g := start(t)
	g.create("s", record("a"), `"Compatibility":"BACKWARD_ALL"`)
	g.has(g.register("s", record("a", "b?")), "VersionNumber=2")
	g.has(g.register("s", record("a", "b")), "Status=FAILURE")
	g.fails(g.ask("UpdateSchema", named("s"), number(9)), "EntityNotFound", "Schema version is not found.")
	g.has(g.ask("UpdateSchema", named("s"), number(2)))
	g.has(g.register("s", record("a", "b")), "Status=AVAILABLE", "VersionNumber=3")
	g.has(g.ask("GetSchema", named("s")), "SchemaCheckpoint=2", "LatestSchemaVersion=3")

	g.fails(g.ask("DeleteSchemaVersions", named("s"), `"Versions":"1"`), "InvalidInput", "first")
	g.fails(g.ask("DeleteSchemaVersions", named("s"), `"Versions":"2-3"`), "InvalidInput", "checkpoint")
	g.has(g.ask("DeleteSchemaVersions", named("s"), `"Versions":"3-2147483647"`),
		"SchemaVersionErrors.0.VersionNumber=4", "SchemaVersionErrors.0.ErrorDetails.ErrorCode=EntityNotFoundException", "SchemaVersionErrors.100=")
	g.has(g.ask("ListSchemaVersions", named("s")), "Schemas.1.VersionNumber=2", "Schemas.2=")
	g.has(g.ask("DeleteSchema", named("s")), "Status=DELETING")
	g.has(g.create("s", record("z")), "LatestSchemaVersion=1")
}

func TestMetadata(t *testing.T) {
	g := start(t)
	id := g.create("s", record("a")).id()
	g.has(g.ask("PutSchemaVersionMetadata", id, pair("k", "old")), "LatestVersion=true", "SchemaName=s", "MetadataValue=old")
	g.has(g.register("s", record("a", "b?")))
	g.has(g.ask("PutSchemaVersionMetadata", named("s"), number(1), pair("k", "new")), "LatestVersion=false")
	g.fails(g.ask("PutSchemaVersionMetadata", id, pair("k", "old")), "AlreadyExists", "")
	for i := range 8 {
		g.has(g.ask("PutSchemaVersionMetadata", id, pair(fmt.Sprint("n", i), "a:b")))
	}
	g.fails(g.ask("PutSchemaVersionMetadata", id, pair("z", "z")), "ResourceNumberLimitExceeded", "10")
	first := g.has(g.ask("QuerySchemaVersionMetadata", id, `"MaxResults":1`),
		"MetadataInfoMap.k.MetadataValue=new", "MetadataInfoMap.k.OtherMetadataValueList.0.MetadataValue=old", "MetadataInfoMap.n0=")
	g.has(g.ask("QuerySchemaVersionMetadata", id, `"NextToken":"`+first.at("NextToken")+`"`), "MetadataInfoMap.k=", "MetadataInfoMap.n7.MetadataValue=a:b", "NextToken=")
	g.has(g.ask("QuerySchemaVersionMetadata", id, `"MetadataList":[{"MetadataKey":"k","MetadataValue":"old"}]`), "MetadataInfoMap.k.MetadataValue=old", "MetadataInfoMap.n0=")
	g.has(g.ask("RemoveSchemaVersionMetadata", id, pair("k", "new")))
	g.fails(g.ask("RemoveSchemaVersionMetadata", id, pair("k", "new")), "EntityNotFound", "")
}

func TestDiffs(t *testing.T) {
	g := start(t)
	for i, test := range []struct{ format, first, second, want string }{
		{"AVRO", recordText("a"), recordText("a", "b?"), `[{"value":{"default":0,"name":"b","type":"int"},"op":"add","path":"/fields/-"}]`},
		{"JSON", `{"maximum":9007199254740992}`, `{"maximum":9007199254740993}`, `[{"value":9007199254740993,"op":"replace","path":"/maximum"}]`},
		{"PROTOBUF", `syntax = "proto3"; message M { int32 a = 1; }`, `syntax = "proto3"; message M { int64 a = 1; }`,
			`[{"value":"TYPE_INT64","op":"replace","path":"/messageType/0/field/0/type"}]`},
	} {
		name := fmt.Sprint("s", i)
		g.has(g.ask("CreateSchema", fmt.Sprintf(`"SchemaName":%q,"DataFormat":%q,"Compatibility":"NONE"`, name, test.format), defined(test.first)))
		const ends = `"FirstSchemaVersionNumber":{"VersionNumber":1},"SecondSchemaVersionNumber":{"LatestVersion":true},"SchemaDiffType":"SYNTAX_DIFF"`
		g.has(g.ask("GetSchemaVersionsDiff", named(name), ends), "Diff=[]")
		g.has(g.register(name, defined(test.second)), "VersionNumber=2")
		g.has(g.ask("GetSchemaVersionsDiff", named(name), ends), "Diff="+test.want)
	}
}

func TestPaging(t *testing.T) {
	g := start(t)
	for _, name := range []string{"a", "b", "c"} {
		g.has(g.ask("CreateRegistry", `"RegistryName":"`+name+`"`))
		g.create(name)
		g.has(g.register("a", record(name+"?")))
	}
	g.create("d", `"RegistryId":{"RegistryName":"b"}`)
	g.confluent("POST", "/subjects/no%20name/versions", `{"schema":"\"int\""}`)
	for _, test := range []struct{ operation, input, path, want string }{
		{"ListRegistries", "", "Registries.%d.RegistryName", "default-registry a b c"},
		{"ListSchemas", "", "Schemas.%d.SchemaName", "d a b c"},
		{"ListSchemas", `,"RegistryId":{"RegistryName":"default-registry"}`, "Schemas.%d.SchemaName", "a b c"},
		{"ListSchemaVersions", "," + named("a"), "Schemas.%d.VersionNumber", "1 2 3"},
	} {
		var seen []string
		pages := 0
		for token := ""; pages == 0 || token != ""; pages++ {
			got := g.has(g.ask(test.operation, `"MaxResults":2,"NextToken":"`+token+`"`+test.input))
			seen, token = append(seen, got.at(fmt.Sprintf(test.path, 0)), got.at(fmt.Sprintf(test.path, 1))), got.at("NextToken")
		}
		if !slices.Equal(strings.Fields(strings.Join(seen, " ")), strings.Fields(test.want)) || pages != 2 {
			t.Errorf("%s: %q in %d pages, want %s in 2", test.operation, seen, pages, test.want)
		}
	}
	token := g.ask("ListRegistries", `"MaxResults":1`).at("NextToken")
	g.fails(g.ask("ListSchemas", `"NextToken":"`+token+`"`), "InvalidInput", "NextToken")
}

func TestWhatConfluentsClientsRegistered(t *testing.T) {
	g := start(t)
	g.confluent("POST", "/subjects/part/versions", `{"schema":"{\"type\":\"fixed\",\"name\":\"F\",\"size\":2}"}`)
	g.confluent("POST", "/subjects/whole/versions", `{"schema":"[\"null\",\"F\"]","references":[{"name":"F","subject":"part","version":1}]}`)
	whole := g.has(g.ask("GetSchemaVersion", named("whole"), latest))
	if !strings.Contains(whole.at("SchemaDefinition"), `"size":2`) {
		t.Errorf("not inlined: %s", whole.text)
	}
	g.has(g.ask("GetSchemaByDefinition", named("whole"), defined(whole.at("SchemaDefinition"))), "SchemaVersionId="+whole.at("SchemaVersionId"))
	g.fails(g.ask("DeleteSchema", named("whole")), "InvalidInput", "Confluent")
	g.confluent("DELETE", "/subjects/whole", "")
	g.fails(g.ask("GetSchema", named("whole")), "EntityNotFound", "Schema is not found.")
	g.has(g.ask("GetSchemaVersion", whole.id()), "Status=AVAILABLE")

	g.confluent("POST", "/subjects/p/versions", `{"schemaType":"PROTOBUF","schema":"syntax='proto3'; message P {}"}`)
	g.confluent("POST", "/subjects/q/versions", `{"schemaType":"PROTOBUF","schema":"syntax='proto3'; import 'p.proto'; message Q { P p = 1; }","references":[{"name":"p.proto","subject":"p","version":1}]}`)
	g.fails(g.ask("GetSchemaVersion", named("q"), latest), "InvalidInput", "refers to other schemas")

	g.confluent("PUT", "/mode/:.__GLOBAL:", `{"mode":"READONLY"}`)
	g.fails(g.ask("CreateSchema", `"SchemaName":"s","DataFormat":"AVRO"`), "AccessDenied", "")
	g.fails(g.register("part", record("a")), "AccessDenied", "")
	g.fails(g.ask("CreateRegistry", `"RegistryName":"r"`), "AccessDenied", "")
}
