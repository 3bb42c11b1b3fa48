"""Each of Glue's operations refuses with the exception that boto3 has for the case."""

import pytest

from clouds import glue_client
from records import FIRST, SECOND
from registry import serve

MAX_REQUEST_BYTES = 100_000
THINGS = {"RegistryName": "default-registry", "SchemaName": "things"}
NO_SCHEMA = {"RegistryName": "default-registry", "SchemaName": "nothing"}
NO_REGISTRY = {"RegistryName": "nowhere"}
NO_ARN = "arn:aws:glue:us-east-1:123456789012:schema/default-registry/nothing"
NO_VERSION = {"SchemaVersionId": "00000000-0000-4000-8000-000000000000"}
ONE = {"VersionNumber": 1}
PAIR = {"MetadataKeyValue": {"MetadataKey": "k", "MetadataValue": "v"}}
NEW = {"SchemaName": "new", "DataFormat": "AVRO", "Compatibility": "BACKWARD", "SchemaDefinition": FIRST}
DIFF = {"SchemaId": THINGS, "FirstSchemaVersionNumber": ONE, "SecondSchemaVersionNumber": ONE, "SchemaDiffType": "SYNTAX_DIFF"}

REFUSALS = {
    "EntityNotFoundException": [
        ("get_registry", {"RegistryId": NO_REGISTRY}),
        ("update_registry", {"RegistryId": NO_REGISTRY, "Description": "d"}),
        ("delete_registry", {"RegistryId": NO_REGISTRY}),
        ("create_schema", {**NEW, "RegistryId": NO_REGISTRY}),
        ("list_schemas", {"RegistryId": NO_REGISTRY}),
        ("get_schema", {"SchemaId": NO_SCHEMA}),
        ("update_schema", {"SchemaId": NO_SCHEMA, "Description": "d"}),
        ("delete_schema", {"SchemaId": NO_SCHEMA}),
        ("register_schema_version", {"SchemaId": NO_SCHEMA, "SchemaDefinition": FIRST}),
        ("get_schema_version", NO_VERSION),
        ("get_schema_version", {"SchemaId": THINGS, "SchemaVersionNumber": {"VersionNumber": 9}}),
        ("get_schema_by_definition", {"SchemaId": THINGS, "SchemaDefinition": SECOND}),
        ("list_schema_versions", {"SchemaId": NO_SCHEMA}),
        ("delete_schema_versions", {"SchemaId": NO_SCHEMA, "Versions": "2"}),
        ("get_schema_versions_diff", {**DIFF, "SecondSchemaVersionNumber": {"VersionNumber": 9}}),
        ("put_schema_version_metadata", {**NO_VERSION, **PAIR}),
        ("remove_schema_version_metadata", {**NO_VERSION, **PAIR}),
        ("query_schema_version_metadata", NO_VERSION),
        ("tag_resource", {"ResourceArn": NO_ARN, "TagsToAdd": {"k": "v"}}),
        ("untag_resource", {"ResourceArn": NO_ARN, "TagsToRemove": ["k"]}),
        ("get_tags", {"ResourceArn": NO_ARN}),
    ],
    "AlreadyExistsException": [
        ("create_registry", {"RegistryName": "taken"}),
        ("create_schema", {**NEW, "SchemaName": "things"}),
    ],
    "InvalidInputException": [
        ("create_registry", {"RegistryName": "a space"}),
        ("create_registry", {"RegistryName": 7}),
        ("get_registry", {"RegistryId": {"RegistryArn": "no ARN"}}),
        ("update_registry", {"RegistryId": {"RegistryName": "taken"}, "Description": "d" * 2049}),
        ("delete_registry", {"RegistryId": {"RegistryName": "default-registry"}}),
        ("list_registries", {"MaxResults": 101}),
        ("create_schema", {**NEW, "DataFormat": "XML"}),
        ("create_schema", {**NEW, "Compatibility": "SIDEWAYS"}),
        ("create_schema", {**NEW, "SchemaDefinition": "{"}),
        ("create_schema", {**NEW, "SchemaDefinition": '{"type":"array","items":' * 300 + '"int"' + "}" * 300}),
        ("create_schema", {**NEW, "SchemaDefinition": FIRST + " " * MAX_REQUEST_BYTES}),
        ("get_schema", {"SchemaId": {**THINGS, "SchemaArn": NO_ARN}}),
        ("update_schema", {"SchemaId": THINGS, "SchemaVersionNumber": ONE, "Compatibility": "SIDEWAYS"}),
        ("delete_schema", {"SchemaId": {}}),
        ("list_schemas", {"MaxResults": 0}),
        ("register_schema_version", {"SchemaId": THINGS, "SchemaDefinition": '{"type": "nothing"}'}),
        ("get_schema_version", {"SchemaVersionId": "x" * 36}),
        ("get_schema_version", {**NO_VERSION, "SchemaId": THINGS, "SchemaVersionNumber": ONE}),
        ("get_schema_by_definition", {"SchemaId": THINGS}),
        ("list_schema_versions", {"SchemaId": THINGS, "NextToken": "?"}),
        ("delete_schema_versions", {"SchemaId": THINGS, "Versions": "1"}),
        ("delete_schema_versions", {"SchemaId": THINGS, "Versions": "some"}),
        ("check_schema_version_validity", {"DataFormat": "XML", "SchemaDefinition": FIRST}),
        ("get_schema_versions_diff", {**DIFF, "SchemaDiffType": "OTHER"}),
        ("put_schema_version_metadata", {"SchemaId": THINGS, "SchemaVersionNumber": ONE}),
        ("remove_schema_version_metadata", PAIR),
        ("query_schema_version_metadata", {}),
        ("tag_resource", {"ResourceArn": "no ARN", "TagsToAdd": {"k": "v"}}),
        ("untag_resource", {"ResourceArn": "no ARN", "TagsToRemove": ["k"]}),
        ("get_tags", {}),
    ],
}


@pytest.fixture(scope="module")
def glue(binary, tmp_path_factory):
    with serve(binary, tmp_path_factory.mktemp("store"), "--max-request-size", str(MAX_REQUEST_BYTES)) as registry:
        # Otherwise boto3 would refuse some of the requests itself.
        client = glue_client(registry.url, validate=False)
        client.create_registry(RegistryName="taken")
        client.create_schema(**{**NEW, "SchemaName": "things"})
        yield client


@pytest.mark.parametrize(("exception", "operation", "members"), [(name, *case) for name, cases in REFUSALS.items() for case in cases])
def test_refusal(glue, exception, operation, members):
    with pytest.raises(getattr(glue.exceptions, exception)) as raised:
        getattr(glue, operation)(**members)
    answer = raised.value.response
    assert answer["Error"]["Message"] and answer["ResponseMetadata"]["RequestId"]
    assert answer["ResponseMetadata"]["HTTPStatusCode"] == 400


def test_an_operation_of_the_rest_of_glue_is_named(glue):
    with pytest.raises(glue.exceptions.ClientError, match="UnknownOperationException.*: .*GetDatabases"):
        glue.get_databases()
