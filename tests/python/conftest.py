import json
import subprocess
import sys
from pathlib import Path

import pytest
import talweg

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("talweg")


def pytest_sessionstart():
    assert ROOT not in Path(talweg.__file__).parents, "These tests are for the installed wheel."


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report_of_command(spec, *flags):
    output = subprocess.run(
        [COMMAND, "run", "-", *flags], input=json.dumps(spec), capture_output=True, text=True, check=True
    )
    return json.loads(output.stdout)


def as_json(value):
    """A result as the command prints it."""
    text = json.dumps(value, default=lambda array: array.tolist())
    return json.loads(text, parse_constant=lambda _: None)
