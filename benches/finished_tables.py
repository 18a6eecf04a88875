"""Finished tables for the planner's benchmarks, whose last column is to be raised. REPLAY_TABLES has further paths."""

import itertools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TALWEG = os.environ.get("TALWEG", "target/release/talweg")


def made_up_screen() -> pd.DataFrame:
    """Three categories and two numbers, with an effect of each level and of each pair of levels."""
    counts = [12, 4, 4, 3, 3]
    random = np.random.default_rng(0)
    levels = np.array(list(itertools.product(*map(range, counts))))
    score = np.zeros(len(levels))
    for first, second in itertools.combinations_with_replacement(range(len(counts)), 2):
        effects = random.normal(scale=0.8 if first == second else 0.3, size=(counts[first], counts[second]))
        score += effects[levels[:, first], levels[:, second]]
    names = {name: [f"{name} {level}" for level in levels[:, axis]] for axis, name in enumerate("ABC")}
    numbers = {"heat": 90 + 15 * levels[:, 3], "dose": 1 + levels[:, 4]}
    return pd.DataFrame(names | numbers | {"yield": (100 / (1 + np.exp(2 - score))).round(2)})


def finished_tables() -> dict[str, pd.DataFrame]:
    further = {Path(path).stem: pd.read_csv(path) for path in os.environ.get("REPLAY_TABLES", "").split()}
    return {"A made-up screen": made_up_screen()} | further


def plan(table: pd.DataFrame, **keys: object) -> Any:
    """The result of the `bayes` lab on one thread."""
    *inputs, outcome = table.columns
    spec = {"lab": "bayes", "backend": "cpu", "data": table.to_csv(index=False), "inputs": inputs}
    text = json.dumps(spec | {"outcomes": [outcome], "goal": "max"} | keys)
    command = [TALWEG, "run", "-", "--threads", "1"]
    return json.loads(subprocess.run(command, input=text, capture_output=True, check=True, text=True).stdout)["result"]
