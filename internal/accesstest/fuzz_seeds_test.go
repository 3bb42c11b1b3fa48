package accesstest

// These add to the table what it has no need of: headers, and the members and
// parameters that bear on no role. A line is a request, or a header for those after it.

var confluentScripts = []string{
	`POST /subjects/p/versions?normalize=true&format=serialized {"schemaType":"PROTOBUF","schema":"syntax = \"proto3\"; package p; message M { int32 a = 1; map<string, M> b = 2; }","version":1}
POST /subjects/q/versions {"schemaType":"PROTOBUF","schema":"import \"p.proto\"; message N { optional p.M m = 1; }","references":[{"name":"p.proto","subject":"p","version":-1}]}
GET /subjects/q/versions/1?format=ignore_extensions&referenceFormat=qualified&findTags=*`,
	`POST /subjects/j/versions {"schemaType":"JSON","schema":"{\"properties\":{\"a\":{\"type\":\"string\"}}}","metadata":{"tags":{"**.a":["PII"]},"properties":{"stempel:owner":"me","stempel:freshness":"1h"},"sensitive":["x"]},"ruleSet":{"domainRules":[{"name":"r","kind":"CONDITION","mode":"WRITE","type":"CEL","expr":"message.a != ''","params":{"k":"v"},"onFailure":"NONE"}]}}
POST /subjects/j/versions/1/tags {"newVersion":2,"tagsToAdd":[{"schemaEntity":{"entityPath":"object.a","entityType":"sr_field"},"tags":["X"]}],"rulesToMerge":{"migrationRules":[{"name":"m","type":"X","mode":"UPGRADE"}]},"rulesToRemove":["r"]}`,
	`PUT /config/{subject} {"compatibility":"FULL_TRANSITIVE","compatibilityPolicy":"STRICT","normalize":true,"validateFields":true,"validateRules":false,"compatibilityGroup":"note","defaultMetadata":{"properties":{"a":"b"}},"overrideRuleSet":{"domainRules":[{"name":"r","type":"X"}]}}
POST /subjects/{subject}/versions {"schema":"{next}","propagateSchemaTags":true}
PUT /config/other {"alias":"{subject}"}`,
	`PUT /mode/{subject}?force=true {"mode":"IMPORT"}
POST /subjects/{subject}/versions {"schema":"{next}","id":70,"version":9}`,
	`POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"id","kmsProps":{"a":"b"},"doc":"d","shared":false}
POST /dek-registry/v1/keks/k/deks/s {"algorithm":"AES256_SIV","version":2,"encryptedKeyMaterial":"bmV3"}`,
	`X-Request-Id: mine
Accept: application/json
GET /schemas?subjectPrefix=:*:&offset=1&limit=2&latestOnly=true&ruleType=CEL&deleted=true
GET /subjects/{subject}/versions?deletedAsNegative=true&deleted=true&offset=0&limit=-1
GET /contexts?contextPrefix=.s&offset=0&limit=1
GET /schemas/ids/{id}?fetchMaxId=true&format=resolved&subject=:.shop:`,
}

var glueScripts = []string{
	`AWSGlue.CreateSchema {"RegistryId":{"RegistryArn":"{arn}registry/shop"},"SchemaName":"j","DataFormat":"JSON","Compatibility":"FULL_ALL","Description":"d","Tags":{"a":"b"},"SchemaDefinition":"{\"type\":\"object\"}"}
AWSGlue.UpdateSchema {"SchemaId":{"RegistryName":"shop","SchemaName":"j"},"Compatibility":"DISABLED","SchemaVersionNumber":{"LatestVersion":true}}`,
	`AWSGlue.CreateSchema {"SchemaName":"p","DataFormat":"PROTOBUF","Compatibility":"BACKWARD","SchemaDefinition":"message M { optional int32 a = 1; }"}
AWSGlue.RegisterSchemaVersion {{SchemaId},"SchemaDefinition":"{breaking}"}
AWSGlue.DeleteSchemaVersions {"SchemaId":{"RegistryName":"shop","SchemaName":"{name}-glue"},"Versions":"2-5"}`,
	`AWSGlue.ListSchemaVersions {{SchemaId},"MaxResults":1,"NextToken":"dmVyc2lvbnMgOi5zaG9wOm9yZGVycwox"}
AWSGlue.ListSchemas {"MaxResults":2,"NextToken":"c2NoZW1hcyAKOi5zaG9wOm9yZGVycw"}
AWSGlue.QuerySchemaVersionMetadata {"SchemaVersionId":"{uuid}","MetadataList":[{"MetadataKey":"note","MetadataValue":"{note}"}],"MaxResults":1}`,
}

var azureScripts = []string{
	`PUT /$schemagroups/custom {"schemaType":"Custom"}
Content-Type: text/plain; charset=utf-8
PUT /$schemagroups/custom/schemas/c?api-version=2023-07-01 any text
POST /$schemagroups/custom/schemas/c:get-id?api-version=2022-10 any text
GET /$schemagroups/custom/schemas/c/versions/1?api-version=2021-10`,
	`PUT /$schemagroups/g {"schemaType":"Json","schemaCompatibility":"Forward","groupProperties":{"a":"b"}}
Content-Type: application/json; serialization=Json
PUT /$schemagroups/g/schemas/j {"type":"object"}
Content-Type: text/vnd.ms.protobuf
PUT /$schemagroups/shop/schemas/p message M { optional int32 a = 1; }`,
	`X-Forwarded-Proto: https
Accept: application/json; serialization=Avro
GET /$schemagroups?api-version=2022-10&$skipToken=1&$top=1
GET /$schemagroups/shop/schemas/{name}/versions?$skipToken=1&$top=1`,
}

var nativeScripts = []string{
	`POST /stempel/v1/apply {"subjects":[{"subject":"a","schema":"{first}","compatibilityLevel":"FULL","compatibilityPolicy":"STRICT","metadata":{"properties":{"a":"b"}}},{"subject":"b","schemaType":"AVRO","schema":"[\"null\",\"R\"]","references":[{"name":"R","subject":"a","version":0}],"properties":{"stempel:owner":"me"}}],"delete":[":.team:things"]}`,
	`POST /stempel/v1/keys {"name":"k","grants":["owner::.team:*","reader::*:a*"],"expires":"2999-01-01T00:00:00Z"}`,
	`GET /stempel/v1/search?q={note}&tag=PII&owner=me&context=.shop&schemaType=AVRO&allVersions=true&deleted=true&limit=1&after=name:a
GET /stempel/v1/changes?since=1.2.ff.MQ&limit=2
GET /stempel/v1/audit?actor=admin&subject={subject}&before=9&limit=2
GET /stempel/v1/export?from=NQ
GET /stempel/v1/refused-history?from=NQ`,
}

var pageScripts = []string{
	`Stempel-Fragment: true
GET /ui/?q={note}&tag=PII&owner=me&resume=name:a&found=1&deleted=only
GET /ui/audit?actor=admin&subject={subject}&before=9
POST /ui/try {"do":"check","format":"PROTOBUF","level":"FULL","policy":"STRICT","schema":"message M {}"}`,
	`Origin: null
Sec-Fetch-Site: same-origin
Cookie: a=b
GET /ui/sign-in?next=/ui/keys`,
}
