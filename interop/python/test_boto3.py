"""Every operation of Glue's schema registry, through boto3."""

import json
import uuid
from datetime import datetime

import pytest

from clouds import glue_client
from records import BREAKING, FIRST, SECOND, record

LATEST = {"LatestVersion": True}
DEFINITIONS = {
    "AVRO": json.dumps(json.loads(FIRST), indent=2),
    "JSON": '{ "type": "object", "description": "Zoë" }',
    "PROTOBUF": 'syntax = "proto3";\n// A comment.\nmessage R { int32 a = 1; }\n',
}


@pytest.fixture(scope="module")
def glue(registry):
    return glue_client(registry.url)


@pytest.fixture
def home(glue):
    """The id of a new registry."""
    return {"RegistryName": glue.create_registry(RegistryName=uuid.uuid4().hex)["RegistryName"]}


def create(glue, home, name="things", level="BACKWARD"):
    glue.create_schema(RegistryId=home, SchemaName=name, DataFormat="AVRO", Compatibility=level, SchemaDefinition=FIRST)
    return {**home, "SchemaName": name}


@pytest.fixture
def things(glue, home):
    """The id of a new schema with one version."""
    return create(glue, home)


def number(version):
    return {"VersionNumber": version}


def pair(key, value):
    return {"MetadataKey": key, "MetadataValue": value}


def pages(glue, operation, member, **request):
    return [page[member] for page in glue.get_paginator(operation).paginate(**request, PaginationConfig={"PageSize": 2})]


def numbers(glue, schema):
    return sorted(version["VersionNumber"] for page in pages(glue, "list_schema_versions", "Schemas", SchemaId=schema) for version in page)


def test_registries(glue):
    made = glue.create_registry(RegistryName="a-b_c$d#e.f", Description="old", Tags={"team": "x"})
    assert made["RegistryArn"].endswith(":registry/a-b_c$d#e.f")
    assert (made["Description"], made["Tags"]) == ("old", {"team": "x"})
    assert made["ResponseMetadata"]["RequestId"]
    by_arn = {"RegistryArn": made["RegistryArn"]}
    assert glue.update_registry(RegistryId=by_arn, Description="new")["RegistryName"] == "a-b_c$d#e.f"
    got = glue.get_registry(RegistryId=by_arn)
    assert (got["Description"], got["Status"]) == ("new", "AVAILABLE")
    assert datetime.fromisoformat(got["CreatedTime"]) <= datetime.fromisoformat(got["UpdatedTime"])

    schema = create(glue, {"RegistryName": made["RegistryName"]})
    assert glue.delete_registry(RegistryId=by_arn)["Status"] == "DELETING"
    with pytest.raises(glue.exceptions.EntityNotFoundException):
        glue.get_registry(RegistryId=by_arn)
    with pytest.raises(glue.exceptions.EntityNotFoundException):
        glue.get_schema(SchemaId=schema)


def test_paging(glue, home):
    names = [f"paged{i}" for i in range(5)]
    for name in names:
        glue.create_registry(RegistryName=name)
        create(glue, home, name)
    registries = [entry["RegistryName"] for page in pages(glue, "list_registries", "Registries") for entry in page]
    assert sorted(name for name in registries if name.startswith("paged")) == names
    schemas = pages(glue, "list_schemas", "Schemas", RegistryId=home)
    assert [len(page) for page in schemas] == [2, 2, 1]
    assert sorted(entry["SchemaName"] for page in schemas for entry in page) == names
    everywhere = [entry for page in pages(glue, "list_schemas", "Schemas") for entry in page]
    assert sorted(entry["SchemaName"] for entry in everywhere if entry["RegistryName"] == home["RegistryName"]) == names


@pytest.mark.parametrize("data_format", DEFINITIONS)
def test_a_definition_comes_back_as_it_was_sent(glue, data_format):
    text = DEFINITIONS[data_format]
    made = glue.create_schema(SchemaName=data_format, DataFormat=data_format, Compatibility="FULL_ALL", SchemaDefinition=text)
    assert made["SchemaArn"].endswith(f":schema/default-registry/{data_format}")
    assert (made["SchemaCheckpoint"], made["LatestSchemaVersion"], made["NextSchemaVersion"]) == (1, 1, 2)
    assert (made["Compatibility"], made["SchemaStatus"], made["SchemaVersionStatus"]) == ("FULL_ALL", "AVAILABLE", "AVAILABLE")
    got = glue.get_schema_version(SchemaVersionId=made["SchemaVersionId"])
    assert (got["SchemaDefinition"], got["DataFormat"], got["SchemaArn"]) == (text, data_format, made["SchemaArn"])
    found = glue.get_schema_by_definition(SchemaId={"SchemaArn": made["SchemaArn"]}, SchemaDefinition=f"\n{text} ")
    assert found["SchemaVersionId"] == made["SchemaVersionId"]
    assert glue.check_schema_version_validity(DataFormat=data_format, SchemaDefinition=text)["Valid"]
    invalid = glue.check_schema_version_validity(DataFormat=data_format, SchemaDefinition=text[:-3])
    assert not invalid["Valid"] and invalid["Error"]


def test_versions(glue, things):
    second = glue.register_schema_version(SchemaId=things, SchemaDefinition=SECOND)
    assert (second["VersionNumber"], second["Status"]) == (2, "AVAILABLE")
    assert glue.register_schema_version(SchemaId=things, SchemaDefinition=SECOND)["SchemaVersionId"] == second["SchemaVersionId"]
    assert glue.get_schema_version(SchemaId=things, SchemaVersionNumber=LATEST)["SchemaVersionId"] == second["SchemaVersionId"]
    assert glue.get_schema_version(SchemaId=things, SchemaVersionNumber=number(1))["SchemaDefinition"] == FIRST
    diff = glue.get_schema_versions_diff(
        SchemaId=things, FirstSchemaVersionNumber=number(1), SecondSchemaVersionNumber=LATEST, SchemaDiffType="SYNTAX_DIFF"
    )
    assert [(step["op"], step["value"]) for step in json.loads(diff["Diff"])] == [("add", json.loads(SECOND)["fields"][1])]


def test_a_breaking_change_is_a_failed_version(glue, things):
    failed = glue.register_schema_version(SchemaId=things, SchemaDefinition=BREAKING)
    assert failed["Status"] == "FAILURE"
    got = glue.get_schema_version(SchemaVersionId=failed["SchemaVersionId"])
    assert (got["Status"], got["SchemaDefinition"]) == ("FAILURE", BREAKING)
    assert glue.get_schema_version(SchemaId=things, SchemaVersionNumber=LATEST)["VersionNumber"] == 1

    glue.update_schema(SchemaId=things, SchemaVersionNumber=LATEST, Compatibility="NONE", Description="anything goes")
    got = glue.get_schema(SchemaId=things)
    assert (got["Compatibility"], got["Description"]) == ("NONE", "anything goes")
    retried = glue.register_schema_version(SchemaId=things, SchemaDefinition=BREAKING)
    assert (retried["VersionNumber"], retried["Status"]) == (2, "AVAILABLE")


def test_the_checkpoint_bounds_a_transitive_check(glue, home):
    schema = create(glue, home, level="BACKWARD_ALL")
    glue.register_schema_version(SchemaId=schema, SchemaDefinition=SECOND)
    needs_b = record({"name": "b", "type": "int"})
    assert glue.register_schema_version(SchemaId=schema, SchemaDefinition=needs_b)["Status"] == "FAILURE"
    glue.update_schema(SchemaId=schema, SchemaVersionNumber=number(2))
    assert glue.get_schema(SchemaId=schema)["SchemaCheckpoint"] == 2
    assert glue.register_schema_version(SchemaId=schema, SchemaDefinition=needs_b)["Status"] == "AVAILABLE"
    with pytest.raises(glue.exceptions.InvalidInputException):
        glue.delete_schema_versions(SchemaId=schema, Versions="2-3")
    assert numbers(glue, schema) == [1, 2, 3]


def test_disabled(glue, home):
    schema = create(glue, home, level="DISABLED")
    assert glue.get_schema(SchemaId=schema)["Compatibility"] == "DISABLED"
    with pytest.raises(glue.exceptions.InvalidInputException, match="DISABLED"):
        glue.register_schema_version(SchemaId=schema, SchemaDefinition=SECOND)


def test_deletes(glue, home, things):
    for i in range(4):
        last = glue.register_schema_version(SchemaId=things, SchemaDefinition=record({"name": f"f{i}", "type": "int", "default": 0}))
    assert not glue.delete_schema_versions(SchemaId=things, Versions="3-4").get("SchemaVersionErrors")
    assert numbers(glue, things) == [1, 2, 5]
    assert glue.delete_schema(SchemaId=things)["Status"] == "DELETING"
    with pytest.raises(glue.exceptions.EntityNotFoundException):
        glue.get_schema_version(SchemaVersionId=last["SchemaVersionId"])
    assert numbers(glue, create(glue, home)) == [1]


def test_version_metadata(glue, things):
    version = {"SchemaId": things, "SchemaVersionNumber": LATEST}
    for key, value in [("topic", "a"), ("topic", "b"), ("owner", "c")]:
        put = glue.put_schema_version_metadata(**version, MetadataKeyValue=pair(key, value))
        assert (put["MetadataKey"], put["MetadataValue"], put["VersionNumber"], put["SchemaName"]) == (key, value, 1, "things")

    def query(**request):
        found = glue.query_schema_version_metadata(SchemaVersionId=put["SchemaVersionId"], **request)["MetadataInfoMap"]
        return {key: {entry["MetadataValue"] for entry in [info, *info.get("OtherMetadataValueList", [])]} for key, info in found.items()}

    assert query() == {"topic": {"a", "b"}, "owner": {"c"}}
    assert query(MetadataList=[pair("owner", "c")]) == {"owner": {"c"}}
    with pytest.raises(glue.exceptions.AlreadyExistsException):
        glue.put_schema_version_metadata(**version, MetadataKeyValue=pair("topic", "a"))
    assert glue.remove_schema_version_metadata(**version, MetadataKeyValue=pair("topic", "a"))["MetadataValue"] == "a"
    assert query() == {"topic": {"b"}, "owner": {"c"}}
    for i in range(8):
        glue.put_schema_version_metadata(**version, MetadataKeyValue=pair("more", str(i)))
    with pytest.raises(glue.exceptions.ResourceNumberLimitExceededException):
        glue.put_schema_version_metadata(**version, MetadataKeyValue=pair("eleventh", "x"))


@pytest.mark.parametrize("resource", ["RegistryArn", "SchemaArn"])
def test_tags(glue, things, resource):
    arn = glue.get_schema(SchemaId=things)[resource]
    glue.tag_resource(ResourceArn=arn, TagsToAdd={"a": "1", "b": "2", "c": ""})
    glue.tag_resource(ResourceArn=arn, TagsToAdd={"a": "3"})
    glue.untag_resource(ResourceArn=arn, TagsToRemove=["b"])
    assert glue.get_tags(ResourceArn=arn)["Tags"] == {"a": "3", "c": ""}
