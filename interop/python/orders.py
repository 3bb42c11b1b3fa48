"""The schemas of ../schemas, as Confluent's client wants them."""

import importlib
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.message import Message
from grpc_tools import protoc

SCHEMAS = Path(__file__).parents[1] / "schemas"


def order_schema(client: SchemaRegistryClient, schema_type: str) -> Schema:
    """Registers what an order refers to, in AVRO or JSON, and returns the order's own schema."""
    extension = {"AVRO": "avsc", "JSON": "json"}[schema_type]
    references: list[SchemaReference] = []
    for part in ("money", "customer"):
        file = f"{part}.{extension}"
        schema = Schema((SCHEMAS / file).read_text(), schema_type, references)
        client.register_schema(file, schema)
        name = f"shop.{part.title()}" if schema_type == "AVRO" else file
        references = [SchemaReference(name, file, client.lookup_schema(file, schema).version)]
    return Schema((SCHEMAS / f"order.{extension}").read_text(), schema_type, references)


@cache
def _load_generated_code() -> None:
    with TemporaryDirectory() as folder:
        includes = [f"-I{SCHEMAS}", f"-I{files('grpc_tools') / '_proto'}"]
        assert protoc.main(["protoc", *includes, f"--python_out={folder}", *map(str, SCHEMAS.glob("shop/*.proto"))]) == 0
        sys.path.insert(0, folder)
        importlib.import_module("shop.order_pb2")
        sys.path.remove(folder)


def message_class(full_name: str) -> type[Message]:
    _load_generated_code()
    return message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(full_name))
