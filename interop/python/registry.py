"""Runs the real binary for a test."""

import json
import re
import ssl
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Registry:
    url: str
    # The certificate to trust, if the URL is an HTTPS one.
    certificate: Path | None = None

    def send(self, method: str, path: str, body: Json) -> Json:
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), {"Content-Type": "application/json"}, method=method)
        trust = ssl.create_default_context(cafile=self.certificate) if self.certificate else None
        with urllib.request.urlopen(request, context=trust) as answer:
            return json.load(answer)


@contextmanager
def serve(binary: Path, folder: Path, *flags: str) -> Iterator[Registry]:
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--store", folder / "stempel.db", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first_line = process.stderr.readline()
            url = re.search(r"url=(\S+)", first_line)
            assert url, first_line
            yield Registry(url[1])
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def serve_tls(binary: Path, folder: Path, *flags: str) -> Iterator[Registry]:
    certificate, key = folder / "cert.pem", folder / "key.pem"
    subprocess.run([Path(__file__).parents[1] / "certificate", certificate, key], check=True)
    with serve(binary, folder, "--tls-cert", str(certificate), "--tls-key", str(key), *flags) as running:
        yield Registry(running.url, certificate)
