"""stempel migrate, from a _schemas topic on the real broker and from moto."""

import io
import json
import os
import subprocess
import uuid

import fastavro
import pytest
from aws_schema_registry import DataAndSchema, KafkaDeserializer, KafkaSerializer
from aws_schema_registry import SchemaRegistryClient as GlueRegistryClient
from aws_schema_registry.avro import AvroSchema
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

from clouds import glue_client
from moto_glue import serve_moto
from registry import serve

MONEY = {"type": "record", "name": "shop.Money", "fields": [{"name": "cents", "type": "long"}]}


def order(*fields):
    return {"type": "record", "name": "shop.Order", "fields": [{"name": "id", "type": "long"}, *fields]}


@pytest.fixture
def target(binary, tmp_path):
    with serve(binary, tmp_path) as running:
        yield running


@pytest.fixture
def stempel(binary, target):
    def run(*arguments, status=0, **variables):
        own = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "STEMPEL_"))}
        own |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
        done = subprocess.run([binary, *arguments, "--url", target.url], env=own | variables, capture_output=True, text=True, timeout=60)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def broker():
    if address := os.environ.get("INTEROP_BROKER"):
        return address
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("INTEROP_BROKER names no Kafka broker: use interop/run")


def produce(broker, topic, records):
    producer = Producer({"bootstrap.servers": broker})
    failures = []
    for key, value in records:
        producer.produce(topic, value, key, on_delivery=lambda error, _: error and failures.append(error))
    assert producer.flush(30) == 0 and not failures


def logged(keytype, key, value):
    return json.dumps({"keytype": keytype, **key, "magic": int(keytype == "SCHEMA")}), value and json.dumps(key | value)


def version(subject, number, id, schema, **more):
    value = schema and {"id": id, "schema": json.dumps(schema), "deleted": False, **more}
    return logged("SCHEMA", {"subject": subject, "version": number}, value)


def framed(id, schema, value):
    named = {}
    fastavro.parse_schema(MONEY, named)
    out = io.BytesIO()
    fastavro.schemaless_writer(out, fastavro.parse_schema(schema, named), value)
    return b"\0" + id.to_bytes(4) + out.getvalue()


def test_from_the_schemas_topic(broker, stempel, target):
    log, orders = (f"{name}-{uuid.uuid4()}" for name in ("_schemas", "orders"))
    admin = AdminClient({"bootstrap.servers": broker})
    for created in admin.create_topics([NewTopic(log, 1, config={"cleanup.policy": "compact"}), NewTopic(orders, 1)]).values():
        created.result(30)
    priced = order({"name": "total", "type": "shop.Money"})
    records = [
        logged("NOOP", {}, None),
        version(f"{orders}-value", 1, 41, order()),
        logged("DELETE_SUBJECT", {"subject": f"{orders}-value"}, {"version": 1}),
        version(f"{orders}-value", 2, 57, priced, references=[{"name": "shop.Money", "subject": "money", "version": 1}]),
        version("money", 1, 43, MONEY),
        version(":.test:money", 1, 41, MONEY),
        version("gone", 1, 900, "string"),
        version("gone", 1, 900, None),
        logged("CONFIG", {"subject": "money"}, {"compatibilityLevel": "FULL"}),
        ("not JSON", "{}"),
    ]
    produce(broker, log, records)
    values = [{"id": 1}, {"id": 2, "total": {"cents": 250}}]
    messages = [framed(41, order(), values[0]), framed(57, priced, values[1])]
    produce(broker, orders, [(None, message) for message in messages])

    source = ("migrate", "--from", f"kafka://{broker}/{log}")
    stempel(*source, "--verify", status=1)
    assert "offset 9" in stempel(*source, status=1).stdout
    stempel(*source, "--allow-skipped")
    stempel(*source, "--verify", "--allow-skipped")

    client = SchemaRegistryClient({"url": target.url})
    assert [AvroDeserializer(client)(message, SerializationContext(orders, MessageField.VALUE)) for message in messages] == values
    assert [json.loads(line) for line in stempel("consume", orders, "--brokers", broker).stdout.splitlines()] == values
    assert client.get_versions(f"{orders}-value") == [2]
    assert client.get_version(":.test:money", 1).schema_id == 41
    assert client.get_compatibility("money") == "FULL"
    assert client.register_schema("new", Schema('"int"', "AVRO")) > 900


def test_from_moto(stempel, target):
    with serve_moto() as url:
        old = glue_client(url)
        arn = old.create_registry(RegistryName="shop", Description="The shop")["RegistryArn"]
        old.tag_resource(ResourceArn=arn, TagsToAdd={"team": "sales"})
        old.create_registry(RegistryName="empty")
        old.create_schema(SchemaName="flag", DataFormat="JSON", Compatibility="DISABLED", SchemaDefinition='{"type": "boolean"}')
        name = {"RegistryName": "shop", "SchemaName": "orders"}
        schemas = [AvroSchema(json.dumps(schema)) for schema in (order(), order({"name": "note", "type": "string", "default": ""}))]
        values = [{"id": 1}, {"id": 2, "note": "gift"}]
        first = old.create_schema(
            RegistryId={"RegistryName": "shop"},
            SchemaName="orders",
            DataFormat="AVRO",
            Compatibility="FULL_ALL",
            Description="Orders",
            Tags={"pii": "no"},
            SchemaDefinition=str(schemas[0]),
        )["SchemaVersionId"]
        old.put_schema_version_metadata(SchemaVersionId=first, MetadataKeyValue={"MetadataKey": "commit", "MetadataValue": "abc"})

        source = ("migrate", "--from", "glue://us-east-1")
        aws = {"AWS_ENDPOINT_URL": url, "AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"}
        client = SchemaRegistryClient({"url": target.url})
        stempel(*source, **aws)
        ids = {subject: client.get_version(subject, 1).schema_id for subject in ("flag", ":.shop:orders")}

        # What sorts first comes later, and must not move the ids that were given.
        old.create_schema(SchemaName="a", DataFormat="AVRO", Compatibility="NONE", SchemaDefinition='"int"')
        old.register_schema_version(SchemaId=name, SchemaDefinition=str(schemas[1]))
        serializer = KafkaSerializer(GlueRegistryClient(old, "shop"), schema_naming_strategy=lambda topic, *_: topic)
        messages = [serializer.serialize("orders", DataAndSchema(value, schema)) for value, schema in zip(values, schemas, strict=True)]
        stempel(*source, "--verify", status=1, **aws)
        stempel(*source, **aws)
        stempel(*source, "--verify", **aws)

    new = glue_client(target.url)
    deserializer = KafkaDeserializer(GlueRegistryClient(new, "shop"))
    assert [deserializer.deserialize("orders", message).data for message in messages] == values
    client = SchemaRegistryClient({"url": target.url})
    assert {subject: client.get_version(subject, 1).schema_id for subject in ids} == ids
    assert {registry["RegistryName"] for registry in new.list_registries()["Registries"]} == {"default-registry", "empty", "shop"}
    assert new.get_registry(RegistryId={"RegistryName": "shop"})["Description"] == "The shop"
    assert new.get_tags(ResourceArn=arn)["Tags"] == {"team": "sales"}
    found = new.get_schema(SchemaId=name)
    assert (found["Compatibility"], found["Description"], found["LatestSchemaVersion"]) == ("FULL_ALL", "Orders", 2)
    assert new.get_tags(ResourceArn=found["SchemaArn"])["Tags"] == {"pii": "no"}
    assert new.get_schema(SchemaId={"SchemaName": "flag"})["Compatibility"] == "DISABLED"
    assert new.query_schema_version_metadata(SchemaVersionId=first)["MetadataInfoMap"]["commit"]["MetadataValue"] == "abc"
