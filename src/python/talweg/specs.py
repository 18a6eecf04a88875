"""Specs as Python has them, with DataFrames, paths and arrays, turned into JSON."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _native
from .errors import InputError, input_error, warn
from .tables import text_of_library_value, text_of_plain_table

Spec = Mapping[str, Any] | str | os.PathLike[str]
"""A dictionary, JSON text, a lab's name, a link from the page, or the path of a saved spec."""

TABLE_KEYS = {"data", "candidates"}
# Under these keys, a string that looks like a file's name is one.
FILE_KEYS = {*TABLE_KEYS, "validation", "shape", "walls", "fixed", "selector"}
FILE_NAME = re.compile(r"[^\r\n]*\.[A-Za-z]\w{1,7}")
LAB_NAME = re.compile(r"[a-z][a-z-]+")
MAX_DEPTH = 64


def is_file_name(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return bool(FILE_NAME.fullmatch(value)) or ("." in value and "\n" not in value and os.path.isfile(value))


class Encoder:
    """Makes JSON of Python's values. It remembers the files that it has read for them, and its warnings."""

    def __init__(self) -> None:
        self.inputs: list[Path] = []
        self.warnings: list[str] = []

    def json(self, value: object, name: str = "") -> str:
        return json.dumps(self._plain(value, [name] if name else []))

    def spec(self, spec: Spec) -> str:
        """A file, a link or JSON text may be a stranger's, so the files that it names are never read."""
        if not isinstance(spec, str | os.PathLike):
            return self.json(spec)
        if isinstance(spec, str) and spec.lstrip().startswith("{"):
            return spec
        if isinstance(spec, str) and LAB_NAME.fullmatch(spec):
            return self.json({"lab": spec})
        file = Path(spec).expanduser()
        self.inputs.append(file.absolute())
        return _native.read_spec(file)

    def _warn(self, warning: str) -> None:
        self.warnings.append(warning)
        warn(warning)

    def _read(self, file: Path, keys: list[str]) -> str:
        try:
            text, warning = _native.read_table(file)
        except InputError as error:
            raise input_error(".".join(keys), str(error)) from None
        self.inputs.append(file.absolute())
        if warning:
            self._warn(f"{warning} For another, pass pandas.read_excel(…, sheet_name=…).")
        return text

    def _plain(self, value: Any, keys: list[str]) -> object:
        """`keys` lead to the value. In a patch, one of them may be a whole dotted path."""
        if len(keys) > MAX_DEPTH:
            raise input_error(keys[0], f"This is nested more than {MAX_DEPTH} levels deep.")
        if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
            raise input_error(".".join(keys), "Expected a finite number.")

        key = keys[-1].rpartition(".")[2] if keys else ""
        if isinstance(value, os.PathLike) and key == "checkpoint":
            return str(Path(value).expanduser().absolute())
        if isinstance(value, os.PathLike) or (key in FILE_KEYS and is_file_name(value)):
            return self._read(Path(value).expanduser(), keys)
        if value is None or isinstance(value, str | int | float):
            return value

        if text := text_of_library_value(value, self._warn):
            return text
        if key in TABLE_KEYS and (text := text_of_plain_table(value, self._warn)):
            return text
        if isinstance(value, Mapping):
            return {str(name): self._plain(item, [*keys, str(name)]) for name, item in value.items()}
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return [self._plain(item, [*keys, str(index)]) for index, item in enumerate(value)]
        if hasattr(value, "tolist") and type(items := value.tolist()) is not type(value):
            return self._plain(items, keys)
        raise input_error(".".join(keys), f"A value of the type {type(value).__name__} cannot be used here.")


def resolve(spec: Spec) -> dict[str, Any]:
    """Checks a spec without running it, and fills in every default."""
    return dict(json.loads(_native.resolve(Encoder().spec(spec))))


def encode_link(spec: Spec) -> str:
    """The part of the page's address after `#` that replays a spec."""
    return _native.encode_link(Encoder().spec(spec))


def decode_link(link: str) -> dict[str, Any]:
    """The spec in a link, or in its part after `#`."""
    return dict(json.loads(_native.decode_link(link)))


def labs() -> list[dict[str, Any]]:
    """Each lab's `id`, `title`, `summary` and `parameters`."""
    return list(json.loads(_native.labs()))
