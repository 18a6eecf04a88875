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

Spec = Mapping[str, Any] | str | os.PathLike[str]
"""A dictionary, JSON text, a lab's name, a link from the page, or the path of a saved spec."""

# Under these keys, a string that looks like a file's name is one.
FILE_KEYS = {"data", "validation", "candidates", "shape", "walls", "fixed", "selector"}
FILE_NAME = re.compile(r"[^\r\n]*\.[A-Za-z]\w{1,7}")
LAB_NAME = re.compile(r"[a-z][a-z-]+")
MAX_DEPTH = 64


def csv_of(frame: Any) -> str:
    """A pandas DataFrame as CSV. An index counts as a column if it has a name."""
    has_header = list(frame.columns) != list(range(len(frame.columns)))
    if frame.columns.nlevels > 1:
        frame = frame.set_axis([" ".join(map(str, names)).strip() for names in frame.columns], axis="columns")
    has_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    return str(frame.to_csv(index=has_index, header=has_header, lineterminator="\n"))


class Encoder:
    """Makes JSON of Python's values, and remembers the files that it has read for them."""

    def __init__(self) -> None:
        self.files: list[Path] = []
        self.warnings: list[str] = []

    def json(self, value: object, name: str = "") -> str:
        return json.dumps(self._plain(value, [name] if name else []))

    def spec(self, spec: Spec) -> str:
        """A file or a link may be a stranger's, so the paths in it are never read."""
        if not isinstance(spec, str | os.PathLike):
            return self.json(spec)
        if isinstance(spec, str) and spec.lstrip().startswith("{"):
            return spec
        if isinstance(spec, str) and LAB_NAME.fullmatch(spec):
            return self.json({"lab": spec})
        path = Path(spec).expanduser()
        self.files.append(path.absolute())
        return _native.read_spec(path)

    def _read(self, file: Path, path: str) -> str:
        try:
            text, warning = _native.read_table(file)
        except InputError as error:
            raise input_error(path, str(error)) from None
        self.files.append(file.absolute())
        if warning:
            self.warnings.append(f"{warning} For another, pass pandas.read_excel(…, sheet_name=…).")
            warn(self.warnings[-1])
        return text

    def _plain(self, value: Any, keys: list[str]) -> object:
        path = ".".join(keys)
        key = path.rpartition(".")[2]
        if len(keys) > MAX_DEPTH:
            raise input_error(keys[0], f"This is nested more than {MAX_DEPTH} levels deep.")
        if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
            raise input_error(path, "Expected a finite number.")
        if isinstance(value, os.PathLike) and key == "checkpoint":
            return str(Path(value).expanduser().absolute())
        if isinstance(value, os.PathLike) or (
            key in FILE_KEYS and isinstance(value, str) and FILE_NAME.fullmatch(value)
        ):
            return self._read(Path(value).expanduser(), path)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {str(name): self._plain(item, [*keys, str(name)]) for name, item in value.items()}
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return [self._plain(item, [*keys, str(index)]) for index, item in enumerate(value)]
        return self._from_library(value, keys)

    def _from_library(self, value: Any, keys: list[str]) -> object:
        """Known by their methods, so that none of these libraries has to be installed."""
        if hasattr(value, "__geo_interface__"):
            return json.dumps(value.__geo_interface__, default=str) + "\n"
        if hasattr(value, "columns") and hasattr(value, "to_csv"):
            return csv_of(value)
        if hasattr(value, "write_csv"):
            return str(value.write_csv())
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
