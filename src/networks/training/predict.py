"""Predicts with a network that Talweg trained: python predict.py TABLE.csv [run-N.safetensors]

It needs torch and safetensors, and network.json beside it. The table is UTF-8 text with the input columns.
"""

import csv
import io
import json
import math
import re
import sys
import unicodedata
import warnings
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

FOLDER = Path(__file__).parent
NETWORK = json.loads((FOLDER / "network.json").read_text(encoding="utf-8"))
ACTIVATIONS = {
    "relu": torch.relu,
    "scaled-relu": lambda x: math.sqrt(2) * torch.relu(x),
    "tanh": torch.tanh,
    "square": torch.square,
}


def predict(weights: dict[str, torch.Tensor], features: list[list[float]]) -> torch.Tensor:
    """The outputs for rows of raw features, in which NaN is a gap: logits, or the standardised quantity."""
    mean = torch.tensor(NETWORK["mean"], dtype=torch.float64)
    scale = torch.tensor(NETWORK["scale"], dtype=torch.float64)
    x = ((torch.tensor(features, dtype=torch.float64) - mean) / scale).nan_to_num(0).float()
    for layer in range(len(NETWORK["widths"]) - 1):
        if layer > 0:
            x = ACTIVATIONS[NETWORK["activation"]](x)
        x = torch.nn.functional.linear(x, weights[f"layers.{layer}.weight"], weights.get(f"layers.{layer}.bias"))
    return x.double()


def number(cell: str, thousands: str | None) -> float:
    """A number as spreadsheets write it, or NaN. `thousands` decides what 1,234 or 1.234 is."""
    text = re.sub("[$€£¥]", "", unicodedata.normalize("NFKC", cell)).strip()
    text = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", re.sub("[−–]", "-", text)).removesuffix("%").rstrip()
    prefers_comma = thousands == "." or (thousands is None and "," in text)
    for decimal in ",." if prefers_comma else ".,":
        group = "." if decimal == "," else ","
        separator = rf"[{group}\s'’]"
        whole = rf"(\d*|[1-9]\d?\d?({separator}\d\d\d)+)"
        if re.fullmatch(rf"[-+]?(?=[{decimal}]?\d){whole}([{decimal}]\d*)?([eE][-+]?\d+)?", text):
            value = float(re.sub(separator, "", text).replace(decimal, "."))
            return value if abs(value) <= 1e100 else math.nan
    return math.nan


def encode(cell: str, column: dict[str, Any]) -> list[float]:
    """One feature for a number, or one for each category. An unknown category has none of them."""
    value = number(cell, column["thousands"])
    if not column["categories"]:
        if math.isnan(value):
            warnings.warn(f"{column['name']} has cells without a number, which get the mean of the training rows.")
        return [value]
    word = cell if column["keeps_case"] else cell.lower()
    found = word if math.isnan(value) else value
    if found not in column["categories"]:
        warnings.warn(f"{column['name']} has values that the network has no feature for.")
    return [float(found == category) for category in column["categories"]]


def find_columns(header: list[str]) -> list[int] | None:
    """The position of each input, or None. An unnamed column is "column 3", and a repeated name "name (2)"."""
    names: list[str] = []
    for position, cell in enumerate(header):
        stem = " ".join(cell.split()) or f"column {position + 1}"
        name, copy = stem, 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names.append(name)
    positions = {name.lower().replace(" ", ""): position for position, name in enumerate(names)}
    positions.update({name: position for position, name in enumerate(names)})
    wanted = [column["name"] for column in NETWORK["inputs"]]
    keys = [name if name in positions else name.lower().replace(" ", "") for name in wanted]
    return [positions[key] for key in keys] if all(key in positions for key in keys) else None


def read_rows(path: str) -> list[tuple[int, list[str]]]:
    """Each row's number as a spreadsheet shows it, with its cells of the input columns."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"{path} cannot be read as a UTF-8 text file: {error}")
    for delimiter in NETWORK["delimiter"] + "\t;,| ":
        lines = io.StringIO(re.sub(r"\Asep=.\r?\n", "", text), newline=None)
        records = enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1)
        rows = [(row, [cell.strip() for cell in cells]) for row, cells in records]
        rows = [(row, cells) for row, cells in rows if not re.fullmatch("|[-:]{3,}", "".join(cells))]
        if not NETWORK["has_header"]:
            rows.insert(0, (0, [""] * max((len(cells) for _, cells in rows), default=0)))
        for index, (_, header) in enumerate(rows[:200]):
            below = rows[index + 1 :]
            # R leaves the row names out of the header.
            if below and all(len(cells) == len(header) + 1 for _, cells in below) and any(c[-1] for _, c in below):
                header = ["", *header]
            if below and (positions := find_columns(header)):
                return [(row, [cells[at] if at < len(cells) else "" for at in positions]) for row, cells in below]
    sys.exit(f"{path} needs rows with the columns {', '.join(column['name'] for column in NETWORK['inputs'])}.")


def main(table: str, weights: str = str(FOLDER / NETWORK["default"])) -> None:
    rows = read_rows(table)
    features = [[x for part in map(encode, cells, NETWORK["inputs"]) for x in part] for _, cells in rows]
    outputs = predict(load_file(weights), features)

    target = NETWORK["target"]
    writer = csv.writer(io.TextIOWrapper(sys.stdout.buffer, "utf-8", write_through=True), lineterminator="\n")
    writer.writerow(["row", "prediction", "chance"] if target["classes"] else ["row", "prediction"])
    for (row, _), output in zip(rows, outputs):
        if target["classes"]:
            name = target["classes"][output.argmax()]
            # A spreadsheet would run such text as a formula.
            is_formula = name.startswith(("=", "+", "-", "@")) and math.isnan(number(name, None))
            chances = output.softmax(0) if NETWORK.get("outputs_are_logits", True) else output.clamp(0, 1)
            writer.writerow([row, "'" + name if is_formula else name, chances.max().item()])
        else:
            writer.writerow([row, target["mean"] + target["scale"] * output.item()])


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
