"""The build backend for `pip install` from source. It is maturin, after `make` has built the widget's modules."""

import subprocess
from pathlib import Path

from maturin import build_sdist

__all__ = ["build_sdist", "build_wheel"]


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    subprocess.run(["make", "wheel"], check=True)
    (wheel,) = Path("target/wheels").glob("*.whl")
    (Path(wheel_directory) / wheel.name).write_bytes(wheel.read_bytes())
    return wheel.name
