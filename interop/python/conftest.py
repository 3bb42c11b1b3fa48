import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from registry import Registry, serve


@pytest.fixture(scope="session")
def binary(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if given := os.environ.get("INTEROP_STEMPEL"):
        return Path(given)
    built = tmp_path_factory.mktemp("bin") / "stempel"
    subprocess.run(["go", "build", "-o", built, "./cmd/stempel"], cwd=Path(__file__).parents[2], check=True)
    return built


@pytest.fixture(scope="module")
def registry(binary: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Registry]:
    with serve(binary, tmp_path_factory.mktemp("store")) as running:
        yield running
