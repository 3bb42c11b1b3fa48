"""AWS's and Azure's clients, with dummy credentials, pointed at a test's server."""

import os
import time
from dataclasses import dataclass

import boto3
from azure.core.credentials import AccessToken
from azure.schemaregistry import SchemaRegistryClient
from botocore.client import BaseClient
from botocore.config import Config

from registry import Registry

# Also when pytest is run by hand: no metadata service, no metrics, and none of this machine's profiles.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", AWS_CSM_ENABLED="false", AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull
)
os.environ.pop("AWS_PROFILE", None)

AWS = boto3.Session(aws_access_key_id="dummy", aws_secret_access_key="dummy", region_name="us-east-1")


def glue_client(url: str, *, validate: bool = True, **settings: str) -> BaseClient:
    config = Config(retries={"total_max_attempts": 1}, proxies={}, parameter_validation=validate)
    return AWS.client("glue", endpoint_url=url, config=config, **settings)


@dataclass
class FixedToken:
    token: str

    def get_token(self, *_scopes: str, **_options: object) -> AccessToken:
        return AccessToken(self.token, int(time.time()) + 3600)


def azure_client(registry: Registry, token: str = "dummy", **options: str) -> SchemaRegistryClient:
    host = registry.url.removeprefix("https://")
    return SchemaRegistryClient(
        host, FixedToken(token), connection_verify=str(registry.certificate), use_env_settings=False, retry_total=0, **options
    )
