"""Confluent's Python serializers with their rules, driven by go/datarules: a JSON line in, a JSON line out."""

import base64
import json
import sys
import time
from dataclasses import dataclass
from functools import cache

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.schema_registry.rule_registry import RuleRegistry
from confluent_kafka.schema_registry.rules.cel.cel_executor import CelExecutor
from confluent_kafka.schema_registry.rules.cel.cel_field_executor import CelFieldExecutor
from confluent_kafka.schema_registry.rules.encryption.encrypt_executor import Clock, EncryptionExecutor, FieldEncryptionExecutor
from confluent_kafka.schema_registry.rules.encryption.localkms.local_driver import LocalKmsDriver
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.message import Message

from registry import Json

NAMING = {"subject.name.strategy.type": "TOPIC"}
LATEST = {**NAMING, "auto.register.schemas": False, "use.latest.version": True}


@dataclass
class Request:
    registry: str
    key: str
    secret: str
    format: str
    topic: str
    daysAhead: int
    # One of the two: an invoice to write, or a message to read, in base64.
    invoice: Json | None = None
    message: str = ""


class ClockAhead(Clock):
    def __init__(self, days: int) -> None:
        self.days = days

    def now(self) -> int:
        return round((time.time() + self.days * 86400) * 1000)


@cache
def connect(url: str, key: str, days_ahead: int) -> tuple[SchemaRegistryClient, RuleRegistry]:
    executors, clock = RuleRegistry(), ClockAhead(days_ahead)
    for executor in CelExecutor(), CelFieldExecutor(), FieldEncryptionExecutor(clock), EncryptionExecutor(clock):
        executors.register_executor(executor)
    bearer = {"credentials.source": "STATIC_TOKEN", "token": key, "logical.cluster": "any", "identity.pool.id": "any"} if key else {}
    return SchemaRegistryClient({"url": url, **{f"bearer.auth.{name}": value for name, value in bearer.items()}}), executors


def invoice_class(client: SchemaRegistryClient, topic: str) -> type[Message]:
    """Stands in for generated code."""
    pool = descriptor_pool.Default()
    pool.AddSerializedFile(base64.b64decode(client.get_latest_version(f"{topic}-value", fmt="serialized").schema.schema_str))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("billing.Invoice"))


def write(request: Request, client: SchemaRegistryClient, context: SerializationContext, **rules: object) -> bytes:
    invoice = request.invoice
    if request.format == "PROTOBUF":
        kind = invoice_class(client, request.topic)
        return ProtobufSerializer(kind, client, LATEST, **rules)(json_format.ParseDict(invoice, kind()), context)
    if request.format == "AVRO":
        return AvroSerializer(client, conf=LATEST, **rules)({**invoice, "scan": base64.b64decode(invoice["scan"])}, context)
    return JSONSerializer(None, client, conf=LATEST, **rules)(invoice, context)


def read(request: Request, client: SchemaRegistryClient, context: SerializationContext, **rules: object) -> Json:
    message = base64.b64decode(request.message)
    if request.format == "PROTOBUF":
        invoice = ProtobufDeserializer(invoice_class(client, request.topic), NAMING, client, **rules)(message, context)
        return json_format.MessageToDict(invoice)
    if request.format == "AVRO":
        invoice = AvroDeserializer(client, conf=NAMING, **rules)(message, context)
        return {**invoice, "scan": base64.b64encode(invoice["scan"]).decode()}
    return JSONDeserializer(None, schema_registry_client=client, conf=NAMING, **rules)(message, context)


def causes(error: BaseException | None) -> str:
    return f"{error!r}; {causes(error.__cause__)}" if error else ""


def answer(request: Request) -> Json:
    client, executors = connect(request.registry, request.key, request.daysAhead)
    context = SerializationContext(request.topic, MessageField.VALUE)
    rules = {"rule_conf": {"secret": request.secret}, "rule_registry": executors}
    try:
        if request.invoice:
            return {"message": base64.b64encode(write(request, client, context, **rules)).decode()}
        return {"invoice": read(request, client, context, **rules)}
    except Exception as error:
        return {"error": causes(error)}


if __name__ == "__main__":
    LocalKmsDriver.register()
    for line in sys.stdin:
        print(json.dumps(answer(Request(**json.loads(line)))), flush=True)
