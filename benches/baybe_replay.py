"""BayBE beside Talweg's replay, on finished tables whose last column is to be raised. Prints the table as JSON.

REPLAY_SEEDS is the number of campaigns on each table.
"""

import json
import math
import os
import statistics
import time
import warnings
from dataclasses import dataclass

import baybe
import pandas as pd
import torch
from baybe.parameters import CategoricalParameter, NumericalDiscreteParameter
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget
from finished_tables import finished_tables, plan

BATCH = 5
EXPERIMENTS = 50
EARLY = 20
SEEDS = int(os.environ.get("REPLAY_SEEDS", "10"))


@dataclass
class Campaigns:
    """The best result of each seed, early and at the end, and the mean time of a batch that a model chose."""

    early: list[float]
    final: list[float]
    milliseconds: float

    def cells(self) -> list[str]:
        def summary(values: list[float]) -> str:
            return f"{statistics.mean(values):.1f} ± {statistics.stdev(values) / math.sqrt(len(values)):.1f}"

        return [f"{self.milliseconds:,.1f} ms", summary(self.early), summary(self.final)]


def with_baybe(table: pd.DataFrame) -> Campaigns:
    *inputs, outcome = table.columns
    designs = table.groupby(inputs, as_index=False)[outcome].mean()
    parameters = [
        NumericalDiscreteParameter(name, designs[name].unique())
        if pd.api.types.is_numeric_dtype(designs[name])
        else CategoricalParameter(name, list(designs[name].unique()))
        for name in inputs
    ]
    space = SearchSpace.from_dataframe(designs[inputs], parameters)
    objective = NumericalTarget(outcome).to_objective()

    early, final, times = [], [], []
    for seed in range(SEEDS):
        baybe.active_settings.random_seed = seed
        campaign = baybe.Campaign(space, objective, allow_recommending_already_measured=False)
        results: list[float] = []
        while len(results) < EXPERIMENTS:
            began = time.perf_counter()
            batch = campaign.recommend(BATCH)
            # The first batches pay for imports, and have no model.
            if results and (seed > 0 or len(results) > BATCH):
                times.append(time.perf_counter() - began)
            measured = batch.merge(designs)
            campaign.add_measurements(measured)
            results += list(measured[outcome])
        early.append(max(results[:EARLY]))
        final.append(max(results))
    return Campaigns(early, final, 1e3 * statistics.mean(times))


def with_talweg(table: pd.DataFrame) -> Campaigns:
    """The time is that of the whole command, with its start and its figures."""
    began = time.perf_counter()
    curves = plan(table, replay=True, batch=BATCH, evaluations=EXPERIMENTS, seeds=SEEDS)["replay"]["seeds"]
    milliseconds = 1e3 * (time.perf_counter() - began) / (SEEDS * (EXPERIMENTS / BATCH - 1))
    return Campaigns([curve[EARLY - 1] for curve in curves], [curve[-1] for curve in curves], milliseconds)


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    # BayBE's linear_operator imports with this decorator, which PyTorch 2.16 has dropped. It is only on a solver for
    # matrices far larger than these.
    torch.jit.script = lambda function: function
    rows = []
    for name, table in finished_tables().items():
        rows.append([name, "Talweg", *with_talweg(table).cells()])
        rows.append([name, f"BayBE {baybe.__version__}", *with_baybe(table).cells()])
    title = f"Batches of {BATCH} on one thread: means over {SEEDS} seeds, with their standard errors"
    columns = ["Table", "Who", "A batch", f"Best of {EARLY}", f"Best of {EXPERIMENTS}"]
    print(json.dumps({"title": title, "columns": columns, "rows": rows}))


if __name__ == "__main__":
    main()
