"""Azure's SDK and its encoders, over TLS."""

import json
import uuid

import pytest
from azure.core.exceptions import HttpResponseError, ResourceNotFoundError
from azure.schemaregistry.encoder.avroencoder import AvroEncoder
from azure.schemaregistry.encoder.jsonencoder import InvalidContentError, JsonSchemaEncoder

from clouds import azure_client
from records import BREAKING, FIRST, SECOND
from registry import serve_tls

MAX_REQUEST_BYTES = 100_000
DRAFT = "https://json-schema.org/draft/2020-12/schema"
PERSON = json.dumps({"$schema": DRAFT, "title": "Person", "type": "object", "properties": {"name": {"type": "string"}}})


@pytest.fixture(scope="module")
def registry(binary, tmp_path_factory):
    with serve_tls(binary, tmp_path_factory.mktemp("store"), "--max-request-size", str(MAX_REQUEST_BYTES)) as running:
        yield running


@pytest.fixture
def client(registry):
    with azure_client(registry) as opened:
        yield opened


def new_group(registry, schema_type):
    name = uuid.uuid4().hex
    level = "None" if schema_type == "Custom" else "Backward"
    registry.send("PUT", f"/$schemagroups/{name}", {"schemaType": schema_type, "schemaCompatibility": level})
    return name


@pytest.mark.parametrize(
    ("api_version", "kind", "text"),
    [
        ("2021-10", "Avro", FIRST),
        ("2022-10", "Avro", FIRST),
        ("2022-10", "Json", PERSON),
        ("2022-10", "Custom", "naam: Zoë\n"),
        ("2023-07-01", "Avro", FIRST),
    ],
)
def test_register_look_up_and_fetch(registry, api_version, kind, text):
    group = new_group(registry, kind)
    with azure_client(registry, api_version=api_version) as client:
        made = client.register_schema(group, "n.R", text, kind)
        assert (made.group_name, made.name, made.version, made.format) == (group, "n.R", 1, kind)
        assert uuid.UUID(made.id).hex == made.id
        assert client.register_schema(group, "n.R", text, kind).id == made.id
        assert vars(client.get_schema_properties(group, "n.R", text, kind)) == vars(made)
        for got in client.get_schema(made.id), client.get_schema(group_name=group, name="n.R", version=1):
            assert (got.definition, vars(got.properties)) == (text, vars(made))


def test_avro_encoder(registry, client):
    group = new_group(registry, "Avro")
    with pytest.raises(ResourceNotFoundError):
        AvroEncoder(client=client, group_name=group).encode({"a": 1}, schema=FIRST)
    registering = AvroEncoder(client=client, group_name=group, auto_register=True)
    message = registering.encode({"a": 1}, schema=FIRST)
    assert AvroEncoder(client=client, group_name=group).encode({"a": 1}, schema=FIRST) == message
    assert AvroEncoder(client=client).decode(message, readers_schema=SECOND) == {"a": 1, "b": 0}
    assert AvroEncoder(client=client).decode(registering.encode({"a": 1, "b": 2}, schema=SECOND)) == {"a": 1, "b": 2}
    with pytest.raises(HttpResponseError, match="Give c a default") as raised:
        registering.encode({"a": 1, "c": 2}, schema=BREAKING)
    assert (raised.value.status_code, raised.value.error.code) == (400, "InvalidRequest")


def test_json_encoder(registry, client):
    group = new_group(registry, "Json")
    made = client.register_schema(group, "Person", PERSON, "Json")
    message = JsonSchemaEncoder(client=client, group_name=group, validate=DRAFT).encode({"name": "Zoë"}, schema=PERSON)
    assert message["content_type"] == f"application/json;serialization=Json+{made.id}"
    reader = JsonSchemaEncoder(client=client, validate=DRAFT)
    assert reader.decode(message) == {"name": "Zoë"}
    with pytest.raises(InvalidContentError):
        reader.decode({**message, "content": b'{"name": 1}'})


def test_typed_errors(registry, client):
    group = new_group(registry, "Avro")
    client.register_schema(group, "n.R", FIRST, "Avro")
    missing = (ResourceNotFoundError, 404, "ItemNotFound")
    invalid = (HttpResponseError, 400, "InvalidRequest")
    for expected, call in [
        (missing, lambda: client.get_schema(uuid.uuid4().hex)),
        (missing, lambda: client.get_schema(group_name=group, name="n.R", version=2)),
        (missing, lambda: client.get_schema_properties(group, "n.R", SECOND, "Avro")),
        (missing, lambda: client.get_schema_properties(group, "other", FIRST, "Avro")),
        (missing, lambda: client.register_schema("nowhere", "n.R", FIRST, "Avro")),
        (invalid, lambda: client.get_schema("no-id")),
        (invalid, lambda: client.register_schema(group, "n.R", "{", "Avro")),
        (invalid, lambda: client.register_schema(group, "n.R", "", "Avro")),
        (invalid, lambda: client.register_schema(group, "deep", '{"type":"array","items":' * 300 + '"int"' + "}" * 300, "Avro")),
        ((HttpResponseError, 415, "InvalidSchemaType"), lambda: client.register_schema(group, "Person", PERSON, "Json")),
    ]:
        with pytest.raises(HttpResponseError) as raised:
            call()
        assert (type(raised.value), raised.value.status_code, raised.value.error.code) == expected


def test_a_request_past_the_limit(registry, client):
    with pytest.raises(HttpResponseError, match="max-request-size") as raised:
        client.register_schema(new_group(registry, "Avro"), "n.R", FIRST + " " * MAX_REQUEST_BYTES, "Avro")
    assert 400 <= raised.value.status_code < 500 and raised.value.error.code
