"""The calls of Confluent's Python client. Reads go through a second client, since each caches what it wrote."""

import json

import pytest
from confluent_kafka.schema_registry import (
    ConfigCompatibilityLevel,
    Metadata,
    MetadataProperties,
    Schema,
    SchemaRegistryClient,
    ServerConfig,
    record_subject_name_strategy,
    topic_record_subject_name_strategy,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from orders import message_class, order_schema


def avro(*fields, **rest):
    return Schema(json.dumps({"type": "record", "name": "R", "fields": [{"name": "a", "type": "int"}, *fields]}), "AVRO", **rest)


FIRST = avro()
SECOND = avro({"name": "b", "type": "int", "default": 0})
BREAKING = avro({"name": "c", "type": "int"})


@pytest.fixture
def fresh(registry):
    return lambda: SchemaRegistryClient({"url": registry.url})


@pytest.fixture
def subject(request):
    return request.node.name


def refusal(call, *arguments, **options):
    with pytest.raises(SchemaRegistryError) as raised:
        call(*arguments, **options)
    return raised.value.http_status_code, raised.value.error_code


@pytest.mark.parametrize(
    "schema",
    [FIRST, Schema('{ "type": "object" }', "JSON"), Schema('syntax="proto3"; message M { int32 a=1; }', "PROTOBUF")],
    ids=lambda schema: schema.schema_type,
)
def test_lookup_after_register(fresh, subject, schema):
    made = fresh().register_schema_full_response(subject, schema)
    found = fresh().lookup_schema(subject, schema)
    assert (found.schema_id, found.guid, found.subject, found.version) == (made.schema_id, made.guid, subject, 1)
    by_id = fresh().get_schema(made.schema_id)
    assert by_id.schema_type == schema.schema_type
    assert fresh().get_schema_by_guid(made.guid).schema_str == by_id.schema_str
    assert fresh().register_schema(subject, by_id) == made.schema_id
    assert subject in fresh().get_subjects_by_schema_id(made.schema_id)
    assert (subject, 1) in [(held.subject, held.version) for held in fresh().get_schema_versions(made.schema_id)]
    assert schema.schema_type in fresh().get_schema_types()


def test_normalize(fresh, subject):
    one = Schema('{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"}}}', "JSON")
    other = Schema('{"properties":{"b":{"type":"string"},"a":{"type":"string"}},"type":"object"}', "JSON")
    made = fresh().register_schema(subject, one, normalize_schemas=True)
    assert fresh().lookup_schema(subject, other, normalize_schemas=True).schema_id == made
    assert fresh().register_schema(subject, other, normalize_schemas=True) == made
    assert fresh().get_versions(subject) == [1]


def test_latest_and_latest_with_metadata(fresh, subject):
    tagged = fresh().register_schema(subject, avro(metadata=Metadata(None, MetadataProperties({"major": "1"}), None)))
    second = avro({"name": "b", "type": "int", "default": 0}, metadata=Metadata(None, MetadataProperties({"major": "2"}), None))
    newest = fresh().register_schema(subject, second)
    latest = fresh().get_latest_version(subject)
    assert (latest.schema_id, latest.version) == (newest, 2)
    assert fresh().get_version(subject, 1).schema_id == tagged
    assert fresh().get_latest_with_metadata(subject, {"major": "1"}).schema_id == tagged


def test_contexts(fresh, registry):
    made = fresh().register_schema(":.team:things", FIRST)
    assert ".team" in fresh().get_contexts()
    assert fresh().get_subjects(subject_prefix=":.team:") == [":.team:things"]
    assert json.loads(fresh().get_schema(made, ":.team:things").schema_str) == json.loads(FIRST.schema_str)
    assert refusal(fresh().get_versions, "things") == (404, 40401)
    assert SchemaRegistryClient({"url": registry.url + "/contexts/.team"}).get_latest_version("things").schema_id == made


@pytest.mark.parametrize(("schema_type", "customer"), [("AVRO", "customer.avsc"), ("JSON", "customer.json")])
def test_references(fresh, subject, schema_type, customer):
    schema = order_schema(fresh(), schema_type)
    made = fresh().register_schema(subject, schema)
    assert fresh().get_schema(made).references == schema.references
    assert fresh().get_referenced_by(customer, 1) == [made]
    assert refusal(fresh().delete_subject, customer) == (422, 42206)


def test_deletes(fresh, subject):
    for schema in (FIRST, SECOND):
        fresh().register_schema(subject, schema)
    assert fresh().delete_version(subject, 1) == 1
    assert fresh().get_versions(subject) == [2]
    assert fresh().get_versions(subject, deleted=True) == [1, 2]
    assert fresh().lookup_schema(subject, FIRST, deleted=True).version == 1
    assert fresh().delete_version(subject, 1, permanent=True) == 1
    assert fresh().delete_subject(subject) == [2]
    assert subject not in fresh().get_subjects()
    assert subject in fresh().get_subjects(deleted=True)
    assert fresh().delete_subject(subject, permanent=True) == [2]
    assert subject not in fresh().get_subjects(deleted=True)


def test_config(fresh, subject):
    client = fresh()
    client.register_schema(subject, FIRST)
    assert client.get_compatibility() == "BACKWARD"
    assert client.test_compatibility(subject, SECOND)
    assert not client.test_compatibility(subject, BREAKING, verbose=True)
    assert not client.test_compatibility_all_versions(subject, BREAKING)
    client.set_compatibility(subject, "NONE")
    assert client.get_compatibility(subject) == "NONE"
    assert client.test_compatibility(subject, BREAKING)
    client.set_config(subject, ServerConfig(compatibility=ConfigCompatibilityLevel.FULL, compatibility_group="major"))
    config = client.get_config(subject)
    assert (config.compatibility_level, config.compatibility_group) == (ConfigCompatibilityLevel.FULL, "major")
    client.delete_config(subject)
    assert refusal(client.get_config, subject) == (404, 40408)


def test_mode(fresh, subject):
    client = fresh()
    assert client.get_global_mode() == "READWRITE"
    assert client.update_mode(subject, "READONLY") == "READONLY"
    assert client.get_mode(subject) == "READONLY"
    assert refusal(client.register_schema, subject, FIRST) == (422, 42205)
    client.delete_mode(subject)
    assert client.register_schema(subject, FIRST) > 0


def test_typed_errors(fresh, subject):
    client = fresh()
    client.register_schema(subject, FIRST)
    assert refusal(client.get_latest_version, "absent") == (404, 40401)
    assert refusal(client.get_version, subject, 9) == (404, 40402)
    assert refusal(client.get_schema, 999_999) == (404, 40403)
    assert refusal(client.lookup_schema, subject, SECOND) == (404, 40403)
    assert refusal(client.register_schema, subject, Schema("{", "AVRO")) == (422, 42201)
    assert refusal(client.set_compatibility, subject, "SIDEWAYS") == (422, 42203)
    with pytest.raises(SchemaRegistryError, match="READER_FIELD_MISSING_DEFAULT_VALUE") as raised:
        client.register_schema(subject, BREAKING)
    assert raised.value.http_status_code == 409


@pytest.mark.parametrize(
    ("strategy", "expected"), [(record_subject_name_strategy, "R"), (topic_record_subject_name_strategy, "named-R")], ids=["record", "both"]
)
def test_subject_naming(fresh, strategy, expected):
    context = SerializationContext("named", MessageField.VALUE)
    data = AvroSerializer(fresh(), FIRST, conf={"subject.name.strategy": strategy})({"a": 1}, context)
    assert fresh().get_versions(expected) == [1]
    # This reader asks for the id under the topic's subject, which does not hold it.
    assert AvroDeserializer(fresh())(data, context) == {"a": 1}


def test_one_client_reads_and_then_writes(fresh, subject):
    made = fresh().register_schema(subject, FIRST)
    client = fresh()
    read = client.get_schema(made, subject)
    assert client.lookup_schema(subject, read).schema_id == made
    assert client.register_schema(subject, read) == made


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("choice", ["lookup", "latest", "id"])
def test_protobuf_without_auto_register(fresh, choice, normalize):
    kind = message_class("shop.Order")
    order = kind(id=7, note="", counts={"a": 1}, iban="NL")
    context = SerializationContext(f"orders-{choice}-{normalize}", MessageField.VALUE)
    registered = ProtobufSerializer(kind, fresh(), {"normalize.schemas": normalize})(order, context)
    settings = {"lookup": {}, "latest": {"use.latest.version": True}, "id": {"use.schema.id": int.from_bytes(registered[1:5])}}[choice]
    data = ProtobufSerializer(kind, fresh(), {"auto.register.schemas": False, "normalize.schemas": normalize, **settings})(order, context)
    assert data == registered
    assert ProtobufDeserializer(kind, schema_registry_client=fresh())(data, context) == order
