"""Confluent's Python producer and consumer, driven by the Go tests: a JSON line in, a JSON line out."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, header_schema_id_serializer, prefix_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import json_format

from orders import message_class, order_schema
from registry import Json

TIMEOUT_SECONDS = 30
BROKER = {"bootstrap.servers": os.environ["INTEROP_BROKER"], "fetch.wait.max.ms": 10, "log_level": 3}


@dataclass
class Request:
    action: str
    registry: str
    topic: str
    format: str
    # Protobuf: the message's full name.
    message: str = ""
    # Avro: the writer's schemas when producing, the reader's when consuming. Without them, an order is meant.
    keySchema: str = ""
    valueSchema: str = ""
    inHeader: bool = False
    normalize: bool = False
    records: list[Json] = field(default_factory=list)
    offset: int = 0
    count: int = 0


Codec = Callable[[Any, SerializationContext], Any]


def serializer(client: SchemaRegistryClient, request: Request, text: str) -> Codec:
    settings: Json = {"schema.id.serializer": header_schema_id_serializer if request.inHeader else prefix_schema_id_serializer}
    settings["normalize.schemas"] = request.normalize
    if request.format == "PROTOBUF":
        kind = message_class(request.message)
        serialize = ProtobufSerializer(kind, client, settings)
        return lambda value, context: serialize(json_format.ParseDict(value, kind()), context)
    schema = Schema(text, request.format) if text else order_schema(client, request.format)
    return AvroSerializer(client, schema, conf=settings) if request.format == "AVRO" else JSONSerializer(schema, client, conf=settings)


def deserializer(client: SchemaRegistryClient, request: Request, text: str) -> Codec:
    if request.format == "PROTOBUF":
        deserialize = ProtobufDeserializer(message_class(request.message), schema_registry_client=client)
        return lambda data, context: json_format.MessageToDict(deserialize(data, context))
    return AvroDeserializer(client, text or None) if request.format == "AVRO" else JSONDeserializer(None, schema_registry_client=client)


def produce(client: SchemaRegistryClient, request: Request, producer: Producer) -> list[Json]:
    write_key = serializer(client, request, request.keySchema) if request.keySchema else lambda *_: None
    write_value = serializer(client, request, request.valueSchema)
    producer.list_topics(request.topic, TIMEOUT_SECONDS)
    failures = []
    for record in request.records:
        headers: list[tuple[str, bytes]] = []
        key = write_key(record.get("key"), SerializationContext(request.topic, MessageField.KEY, headers))
        value = write_value(record["value"], SerializationContext(request.topic, MessageField.VALUE, headers))
        producer.produce(request.topic, value, key, headers=headers, on_delivery=lambda error, _: error and failures.append(error))
    assert producer.flush(TIMEOUT_SECONDS) == 0 and not failures, failures
    return []


def consume(client: SchemaRegistryClient, request: Request, consumer: Consumer) -> list[Json]:
    read_key = deserializer(client, request, request.keySchema) if request.keySchema else lambda *_: None
    read_value = deserializer(client, request, request.valueSchema)
    # Otherwise a new topic is noticed only after a second.
    consumer.list_topics(request.topic, TIMEOUT_SECONDS)
    consumer.assign([TopicPartition(request.topic, 0, request.offset)])
    records = []
    for message in consumer.consume(request.count, TIMEOUT_SECONDS):
        assert not message.error(), message.error()
        key = read_key(message.key(), SerializationContext(request.topic, MessageField.KEY, message.headers()))
        value = read_value(message.value(), SerializationContext(request.topic, MessageField.VALUE, message.headers()))
        records.append({"key": key, "value": value})
    consumer.unassign()
    return records


def main() -> None:
    producer = Producer(BROKER)
    with closing(Consumer({**BROKER, "group.id": "python-peer", "enable.auto.commit": False})) as consumer:
        for line in sys.stdin:
            try:
                request = Request(**json.loads(line))
                with SchemaRegistryClient({"url": request.registry}) as client:
                    records = produce(client, request, producer) if request.action == "produce" else consume(client, request, consumer)
                answer: Json = {"records": records}
            except Exception:
                answer = {"error": traceback.format_exc()}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
