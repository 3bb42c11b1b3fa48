"""moto's Glue on loopback. It lacks three of the operations that list, so they are added here, over its own data."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from moto.core.responses import ActionResult
from moto.glue.responses import GlueResponse
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server


def list_schemas(self: GlueResponse) -> ActionResult:
    registry = self.glue_backend.registries[self._get_param("RegistryId")["RegistryName"]]
    return ActionResult({"Schemas": [schema.as_dict() for schema in registry.schemas.values()]})


def list_schema_versions(self: GlueResponse) -> ActionResult:
    names = self._get_param("SchemaId")
    schema = self.glue_backend.registries[names["RegistryName"]].schemas[names["SchemaName"]]
    return ActionResult({"Schemas": [version.get_schema_version_as_dict() for version in schema.schema_versions.values()]})


def query_schema_version_metadata(self: GlueResponse) -> ActionResult:
    wanted = self._get_param("SchemaVersionId")
    schemas = (schema for registry in self.glue_backend.registries.values() for schema in registry.schemas.values())
    version = next(schema.schema_versions[wanted] for schema in schemas if wanted in schema.schema_versions)
    infos = {
        key: {"MetadataValue": newest, "OtherMetadataValueList": [{"MetadataValue": value} for value in others]}
        for key, (*others, newest) in version.metadata.items()
    }
    return ActionResult({"SchemaVersionId": wanted, "MetadataInfoMap": infos})


@contextmanager
def serve_moto() -> Iterator[str]:
    for operation in (list_schemas, list_schema_versions, query_schema_version_metadata):
        setattr(GlueResponse, operation.__name__, operation)
    server = make_server("127.0.0.1", 0, create_backend_app("glue"), threaded=True)
    thread = Thread(target=server.serve_forever, args=(0.05,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()
