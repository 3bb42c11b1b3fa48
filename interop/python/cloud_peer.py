"""The Python serializers for Glue and Azure, driven by ../go/vendors, which describes the requests."""

import json
import sys
import traceback
from base64 import b64decode, b64encode
from pathlib import Path

from aws_schema_registry import DataAndSchema, KafkaDeserializer, KafkaSerializer, SchemaRegistryClient, codec
from aws_schema_registry.avro import AvroSchema
from aws_schema_registry.jsonschema import JsonSchema
from azure.schemaregistry.encoder.avroencoder import AvroEncoder
from azure.schemaregistry.encoder.jsonencoder import JsonSchemaEncoder

from clouds import azure_client, glue_client
from registry import Json, Registry

DRAFT = "http://json-schema.org/draft-07/schema"


def glue(request: Json) -> Json:
    client = SchemaRegistryClient(glue_client(request["url"]), request["group"], wait_interval_seconds=0)
    if request["action"] == "read":
        return {"value": KafkaDeserializer(client).deserialize(request["name"], b64decode(request["data"])).data}
    schema = (AvroSchema if request["format"] == "AVRO" else JsonSchema)(request["schema"])
    serializer = KafkaSerializer(client, schema_naming_strategy=lambda topic, *_: topic)
    data = serializer.serialize(request["name"], DataAndSchema(request["value"], schema))
    if request["compress"]:
        # The package can compress, but its serializer has no setting for it.
        data = codec.encode(*codec.decode(data), compression=True)
    return {"data": b64encode(data).decode()}


def azure(request: Json) -> Json:
    with azure_client(Registry(request["url"], Path(request["certificate"]))) as client:
        if request["format"] == "AVRO":
            encoder = AvroEncoder(client=client, group_name=request["group"], auto_register=True)
        else:
            encoder = JsonSchemaEncoder(client=client, group_name=request["group"], validate=DRAFT)
        if request["action"] == "read":
            return {"value": encoder.decode({"content": b64decode(request["data"]), "content_type": request["contentType"]})}
        if request["format"] == "JSON":
            # This encoder only looks up.
            client.register_schema(request["group"], request["name"], request["schema"], "Json")
        message = encoder.encode(request["value"], schema=request["schema"])
        return {"data": b64encode(message["content"]).decode(), "contentType": message["content_type"]}


def main() -> None:
    handle = {"glue": glue, "azure": azure}[sys.argv[1]]
    for line in sys.stdin:
        try:
            answer = handle(json.loads(line))
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
