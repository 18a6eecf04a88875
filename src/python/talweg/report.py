"""What a run returns."""

import io
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from .arguments import Array, array_of, number, vector
from .errors import InputError, input_error

if TYPE_CHECKING:
    import pandas

Size = tuple[float, float]

# A list of so many numbers becomes an array.
LONG_LIST = 32


def long_array(items: list[Any]) -> NDArray[Any] | None:
    """None unless the lists are rectangular, and hold enough numbers and nothing else. A null becomes NaN."""
    cells = np.array(items, dtype=object)
    kinds = set(map(type, cells.flat))
    if cells.size < LONG_LIST or not kinds <= {int, float, NoneType}:
        return None
    return np.array(items, dtype=np.int64 if kinds == {int} else np.float64)


def with_arrays(value: Any, arrays: Mapping[str, Array]) -> Any:
    """Puts each array in the place of the reference to it. An array of codes becomes one of their names."""
    if isinstance(value, list):
        array = long_array(value)
        return [with_arrays(item, arrays) for item in value] if array is None else array
    if not isinstance(value, dict):
        return value
    if "$array" not in value:
        return {key: with_arrays(item, arrays) for key, item in value.items()}
    array = arrays[value["$array"]]
    return np.array(value["names"])[array.astype(np.intp)] if "names" in value else array


def picture_options(size: Size | None, font_size: float | None) -> tuple[Size | None, float | None]:
    sides = None if size is None else vector(size, "size")
    if sides is not None and sides.size != 2:
        raise input_error("size", "Expected a width and a height, as in (1920, 1080).")
    return (
        None if sides is None else (sides[0], sides[1]),
        None if font_size is None else number(font_size, "font_size"),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """The keys of the JSON report as attributes. It can be pickled."""

    spec: dict[str, Any]
    """With every default filled in."""
    result: dict[str, Any]
    """The lab's numbers. Paths, maps and all long lists of numbers are NumPy arrays."""
    backend: str
    """"gpu" if any part of the work ran there, and else "cpu". `compute` has the details."""
    compute: list[dict[str, Any]]
    warnings: list[str]
    figures: list[dict[str, Any]]
    """Each has an `id`, which `table`, `svg` and `png` take, a `title` and a `caption`."""
    claims: list[dict[str, Any]]
    evidence: list[dict[str, Any]] = field(default_factory=list)
    fidelity: str | None = None
    """For a paper's method: what is a reconstruction, and how the scale differs."""
    nulls: dict[str, str] = field(default_factory=dict)
    """By key of the result, what a None or NaN there means."""
    timeline: int | None = None
    arrays: dict[str, Array]
    """All arrays by name, including those that only the figures use."""
    files: dict[str, bytes]
    """What the run has made besides figures, such as a model."""
    _bodies: bytes
    _inputs: Sequence[Path]

    def table(self, figure: str) -> "pandas.DataFrame":
        """A figure's numbers as in its CSV file, where some are rounded. This needs pandas."""
        import pandas

        text = self._figures().csv(str(figure))
        if not text:
            return pandas.DataFrame()
        # A category may be called "None" or "NA".
        return pandas.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""])

    def svg(self, figure: str | None = None, *, size: Size | None = None, font_size: float | None = None) -> str:
        """A figure, by default the first plot. `size` is its width and height, and `font_size` that of its ticks."""
        return self._figures().svg(str(figure or self._require_plot()), *picture_options(size, font_size))

    def png(self, figure: str | None = None, *, size: Size | None = None, font_size: float | None = None) -> bytes:
        """As `svg`."""
        return self._figures().png(str(figure or self._require_plot()), *picture_options(size, font_size))

    def save(self, folder: str | os.PathLike[str], *, size: Size | None = None, font_size: float | None = None) -> None:
        """Writes what `talweg run --out` does: each figure as SVG, PNG and CSV, and the `files`."""
        options = picture_options(size, font_size)
        try:
            self._figures().save(Path(folder).expanduser(), list(self.files.items()), self._inputs, *options)
        except InputError as error:
            raise InputError(str(error).replace("another --out", "another folder"), error.path or "folder") from None

    def _figures(self) -> _native.Figures:
        arrays = {name: (array.shape, array.tobytes()) for name, array in self.arrays.items()}
        return _native.Figures(json.dumps(self.spec), self._bodies, arrays)

    def _require_plot(self) -> str:
        plot = first_plot(self)
        if plot is None:
            raise input_error("figure", "This report has only tables.")
        return str(plot["id"])

    def __repr__(self) -> str:
        figures = ", ".join(figure["id"] for figure in self.figures)
        return f"<talweg.Report of {self.spec['lab']}. result: {', '.join(self.result)}. figures: {figures}>"

    def _repr_png_(self) -> bytes | None:
        return self.png(size=(720, 450)) if first_plot(self) else None


def first_plot(report: Report, preferred: Sequence[str] = ()) -> dict[str, Any] | None:
    """The first of the `preferred` ids that names a plot, or else the report's first plot."""
    plots = {figure["id"]: figure for figure in report.figures if "table" not in figure["body"]}
    return next((plots[name] for name in [*preferred, *plots] if name in plots), None)


def unpack(packed: "_native.Packed", inputs: Sequence[Path], earlier_warnings: Sequence[str]) -> Report:
    text, flat_arrays, files, bodies = packed
    arrays = {name: array_of(data).reshape(shape) for name, (shape, data) in flat_arrays.items()}
    keys = json.loads(text)
    keys["result"] = with_arrays(keys["result"], arrays)
    keys["warnings"] = [*earlier_warnings, *keys["warnings"]]
    known = {key.name: keys[key.name] for key in fields(Report) if key.name in keys}
    return Report(**known, arrays=arrays, files=files, _bodies=bodies, _inputs=inputs)
