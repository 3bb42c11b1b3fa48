"""Each client shows a key through its usual settings, and raises its usual error for a refusal."""

import os
import subprocess

import pytest
from azure.core.exceptions import ClientAuthenticationError, HttpResponseError, ResourceNotFoundError
from botocore.exceptions import ClientError
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError

from clouds import azure_client, glue_client
from records import FIRST, SECOND
from registry import serve_tls

ADMIN_KEY = "the-admin-key-of-a-test"
SEALING_KEY = "the-sealing-key-of-a-test"
NAME = "shop"


@pytest.fixture(scope="module")
def registry(binary, tmp_path_factory):
    with serve_tls(binary, tmp_path_factory.mktemp("store"), "--admin-key", ADMIN_KEY, "--sealing-key", SEALING_KEY) as running:
        confluent(running, bearer(ADMIN_KEY)).register_schema("wages", Schema(FIRST))
        yield running


@pytest.fixture(scope="module")
def secret(binary, registry):
    command = [binary, "key", "create", NAME, "--grant", "writer:orders-*", "--url", registry.url, "--token", ADMIN_KEY]
    return subprocess.check_output(command, text=True, env={**os.environ, "SSL_CERT_FILE": str(registry.certificate)}).strip()


def confluent(registry, settings):
    settings = {"url": registry.url, "ssl.ca.location": str(registry.certificate), "max.retries": 0, **settings}
    return SchemaRegistryClient(settings)


def bearer(secret):
    # Only Confluent Cloud reads the last two.
    return {
        "bearer.auth.credentials.source": "STATIC_TOKEN",
        "bearer.auth.token": secret,
        "bearer.auth.logical.cluster": "unused",
        "bearer.auth.identity.pool.id": "unused",
    }


@pytest.mark.parametrize("way", ["basic", "url", "bearer"])
def test_confluent(registry, secret, way):
    def client(secret):
        ways = {
            "basic": {"basic.auth.user.info": f"{NAME}:{secret}"},
            "url": {"url": registry.url.replace("://", f"://{NAME}:{secret}@")},
            "bearer": bearer(secret),
        }
        return confluent(registry, ways[way])

    def refusal(call, *arguments):
        with pytest.raises(SchemaRegistryError) as raised:
            call(*arguments)
        return raised.value.http_status_code, raised.value.error_code

    made = client(secret).register_schema(f"orders-{way}", Schema(FIRST))
    assert client(secret).get_latest_version(f"orders-{way}").schema_id == made
    assert "wages" not in client(secret).get_subjects()
    assert refusal(client(secret).get_latest_version, "wages") == (404, 40401)
    assert refusal(client(secret).register_schema, "wages", Schema(SECOND)) == (403, 40301)
    assert refusal(client(secret).delete_subject, f"orders-{way}") == (403, 40301)
    assert refusal(client("wrong").get_subjects) == (401, 401)


def test_boto3(registry, secret):
    def client(secret):
        return glue_client(registry.url, verify=str(registry.certificate), aws_access_key_id=NAME, aws_secret_access_key=secret)

    glue, wages = client(secret), {"RegistryName": "default-registry", "SchemaName": "wages"}
    made = glue.create_schema(SchemaName="orders-glue", DataFormat="AVRO", Compatibility="BACKWARD", SchemaDefinition=FIRST)
    assert glue.get_schema_version(SchemaVersionId=made["SchemaVersionId"])["SchemaDefinition"] == FIRST
    with pytest.raises(glue.exceptions.EntityNotFoundException):
        glue.get_schema(SchemaId=wages)
    with pytest.raises(glue.exceptions.AccessDeniedException):
        glue.register_schema_version(SchemaId=wages, SchemaDefinition=SECOND)
    with pytest.raises(glue.exceptions.AccessDeniedException):
        glue.delete_schema(SchemaId={"SchemaArn": made["SchemaArn"]})
    with pytest.raises(ClientError, match="InvalidSignatureException"):
        client("wrong").list_schemas()


def test_azure(registry, secret):
    with azure_client(registry, secret) as client:
        made = client.register_schema("default-registry", "orders-azure", FIRST, "Avro")
        assert client.get_schema(made.id).definition == FIRST
        with pytest.raises(ResourceNotFoundError):
            client.get_schema(group_name="default-registry", name="wages", version=1)
        with pytest.raises(HttpResponseError) as raised:
            client.register_schema("default-registry", "wages", SECOND, "Avro")
        assert raised.value.status_code == 403
    with azure_client(registry, "wrong") as client, pytest.raises(ClientAuthenticationError):
        client.get_schema(made.id)
