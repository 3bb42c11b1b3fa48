package glue_test

import (
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server"
)

func TestBadInput(t *testing.T) {
	g := start(t, func(c *server.Config) { c.MaxRequestBytes, c.Registry.Limits.SchemaBytes = 8000, 1000 })
	id := g.create("s", record("a")).id()
	long := func(n int) string { return strings.Repeat("x", n) }
	for _, test := range []struct{ operation, input, want string }{
		{"CreateRegistry", ``, "RegistryName"},
		{"CreateRegistry", `"RegistryName":"a:b"`, "RegistryName"},
		{"CreateRegistry", `"RegistryName":"__GLOBAL"`, "__GLOBAL"},
		{"CreateRegistry", `"RegistryName":"` + long(256) + `"`, "255"},
		{"CreateRegistry", `"RegistryName":"r","Description":"` + long(2049) + `"`, "2048"},
		{"CreateRegistry", `"RegistryName":"r","Tags":{"":"v"}`, "key"},
		{"CreateRegistry", `"RegistryName":5`, "wrong kind"},
		{"CreateRegistry", `"RegistryName"`, "Invalid request body"},
		{"GetRegistry", `"RegistryId":{"RegistryName":"r","RegistryArn":"` + arn + `registry/r"}`, "not both"},
		{"GetRegistry", `"RegistryId":{"RegistryArn":"` + arn + `schema/r/s"}`, "of a schema"},
		{"UpdateRegistry", `"RegistryId":{"RegistryName":"r"}`, "Description"},
		{"ListRegistries", `"MaxResults":0`, "MaxResults"},
		{"ListSchemas", `"MaxResults":101`, "MaxResults"},
		{"ListSchemas", `"NextToken":"?"`, "NextToken"},
		{"CreateSchema", `"SchemaName":"a/b","DataFormat":"AVRO"`, "SchemaName"},
		{"CreateSchema", `"SchemaName":"n","DataFormat":"XML"`, "AVRO, JSON, PROTOBUF"},
		{"CreateSchema", `"SchemaName":"n","DataFormat":"AVRO","Compatibility":"FULL_TRANSITIVE"`, "FULL_ALL"},
		{"CreateSchema", `"SchemaName":"n","DataFormat":"AVRO",` + defined(""), "blank"},
		{"CreateSchema", `"SchemaName":"n","DataFormat":"JSON",` + defined("{"), "Schema definition of JSON data format is invalid: "},
		{"GetSchema", `"SchemaId":{"RegistryName":"r"}`, "SchemaId"},
		{"GetSchema", `"SchemaId":{"RegistryName":"r","SchemaArn":"` + arn + `schema/r/s"}`, "not both"},
		{"GetSchema", `"SchemaId":{"SchemaArn":"` + arn + `registry/r"}`, "of a registry"},
		{"UpdateSchema", named("s"), "at least one"},
		{"RegisterSchemaVersion", named("s") + "," + defined(" "), "blank"},
		{"RegisterSchemaVersion", named("s") + "," + defined("{"), "Schema definition of AVRO data format is invalid: "},
		{"RegisterSchemaVersion", named("s") + "," + record(long(1000)), "max-schema-size"},
		{"RegisterSchemaVersion", named("s") + "," + record(long(8000)), "max-request-size"},
		{"CheckSchemaVersionValidity", `"DataFormat":"AVRO",` + record(long(1000)), "max-schema-size"},
		{"GetSchemaVersion", ``, "either"},
		{"GetSchemaVersion", id + "," + latest, "not both"},
		{"GetSchemaVersion", named("s"), "SchemaVersionNumber"},
		{"GetSchemaVersion", named("s") + "," + number(-1), "VersionNumber"},
		{"GetSchemaVersion", named("s") + `,"SchemaVersionNumber":{"LatestVersion":true,"VersionNumber":1}`, "not both"},
		{"GetSchemaVersion", `"SchemaVersionId":"` + strings.Repeat("a", 32) + `"`, "hyphens"},
		{"DeleteSchemaVersions", named("s") + `,"Versions":"3-2"`, "range"},
		{"GetSchemaVersionsDiff", named("s"), "SYNTAX_DIFF"},
		{"PutSchemaVersionMetadata", id + "," + pair("a b", "v"), "MetadataKey"},
		{"PutSchemaVersionMetadata", id + "," + pair("k", ""), "MetadataValue"},
		{"QuerySchemaVersionMetadata", id + `,"MaxResults":51`, "50"},
		{"GetTags", `"ResourceArn":"` + arn + `table/t"`, "ResourceArn"},
		{"TagResource", `"ResourceArn":"` + arn + `registry/r"`, "TagsToAdd"},
	} {
		g.fails(g.ask(test.operation, test.input), "InvalidInput", test.want)
	}
	g.fails(g.ask("GetTable"), "UnknownOperation", "GetTable")
	g.has(g.ask("ListSchemas"), "Schemas.0.SchemaName=s", "Schemas.1=")
}

func TestValidity(t *testing.T) {
	g := start(t)
	g.has(g.ask("CheckSchemaVersionValidity", `"DataFormat":"AVRO"`, record("a")), "Valid=true", "Error=")
	if got := g.has(g.ask("CheckSchemaVersionValidity", `"DataFormat":"AVRO"`, defined(`"Nothing"`)), "Valid=false"); !strings.Contains(got.at("Error"), "Nothing") {
		t.Error(got.text)
	}
}
