"""Python's tables and geometries as the text of a file. Each is known by its methods, so no library has to be there."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any


def is_number(value: object) -> bool:
    try:
        return math.isfinite(float(str(value)))
    except ValueError:
        return False


def is_list_of(value: object, is_item: Callable[[Any], bool]) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(is_item, value))


def csv_of_frame(frame: Any, warn: Callable[[str], None]) -> str:
    """A pandas DataFrame. An index counts as a column if it has a name."""
    for name, column in frame.items():
        if column.dtype == "category" and all(map(is_number, column.cat.categories)):
            warn(f"The categories of “{name}” are read as numbers. To keep them apart, give them names with a letter.")

    has_header = list(frame.columns) != list(range(len(frame.columns)))
    if frame.columns.nlevels > 1:
        frame = frame.set_axis([" ".join(map(str, names)).strip() for names in frame.columns], axis="columns")
    # A header of numbers would be taken for a row.
    if has_header and all(map(is_number, frame.columns)):
        frame = frame.add_prefix("column ")
    has_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    return str(frame.to_csv(index=has_index, header=has_header, lineterminator="\n"))


def csv_of_rows(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    cells = (["" if isinstance(cell, float) and math.isnan(cell) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(cells)
    return text.getvalue()


def csv_of_records(records: Sequence[Mapping[str, object]]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record))
    return csv_of_rows([names, *([record.get(name) for name in names] for record in records)])


def is_columns(value: object) -> bool:
    """Whether it is a dictionary of lists, all of one length."""
    if not isinstance(value, Mapping) or any(isinstance(column, str) for column in value.values()):
        return False
    return all(hasattr(column, "__len__") for column in value.values()) and len(set(map(len, value.values()))) == 1


def text_of_library_value(value: Any, warn: Callable[[str], None]) -> str | None:
    """For a DataFrame of pandas or Polars, a GeoDataFrame, and one or more Shapely geometries."""
    if hasattr(value, "__geo_interface__"):
        return json.dumps(value.__geo_interface__, default=str) + "\n"
    if is_list_of(value, lambda item: hasattr(item, "__geo_interface__")):
        features = [{"type": "Feature", "properties": {}, "geometry": item.__geo_interface__} for item in value]
        return json.dumps({"type": "FeatureCollection", "features": features}) + "\n"
    if hasattr(value, "columns") and hasattr(value, "to_csv"):
        return csv_of_frame(value, warn)
    return str(value.write_csv()) if hasattr(value, "write_csv") else None


def text_of_plain_table(value: Any, warn: Callable[[str], None]) -> str | None:
    """For the forms that are tables only where a table is expected: columns, records, a Series and an array."""
    if is_columns(value):
        return csv_of_rows([value.keys(), *zip(*value.values(), strict=True)])
    if is_list_of(value, lambda item: isinstance(item, Mapping)):
        return csv_of_records(value)
    if hasattr(value, "to_frame"):
        return text_of_library_value(value.to_frame(), warn)
    if names := getattr(getattr(value, "dtype", None), "names", None):
        return csv_of_rows([names, *value.tolist()])
    return csv_of_rows(value.tolist()) if getattr(value, "ndim", 0) == 2 else None
