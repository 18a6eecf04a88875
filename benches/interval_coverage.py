"""How often the planner's picks turn out within two standard deviations of its predictions. Prints a table as JSON."""

import json
import statistics

import pandas as pd
from finished_tables import finished_tables, plan

SEEDS = 100
ROWS = 40
BATCH = 5


def coverage(table: pd.DataFrame) -> list[str]:
    """From random tables of `ROWS` rows, with every design as a candidate. A design's result is the mean of its rows."""
    *inputs, outcome = table.columns
    means = table.groupby(inputs)[outcome].mean()
    candidates = table[inputs].to_csv(index=False)
    errors, deviations = [], []
    for seed in range(SEEDS):
        for pick in plan(table.sample(ROWS, random_state=seed), candidates=candidates, batch=BATCH)["suggestions"]:
            errors.append(pick["predicted"][0] - float(means[tuple(pick["x"])]))
            deviations.append(pick["sd"][0])
    inside = statistics.mean(abs(error) <= 2 * sd for error, sd in zip(errors, deviations))
    return [f"{inside:.0%}", *(f"{value:.1f}" for value in [statistics.mean(errors), statistics.mean(deviations)])]


def main() -> None:
    rows = [[name, *coverage(table)] for name, table in finished_tables().items()]
    title = f"{BATCH} picks from each of {SEEDS} random tables of {ROWS} rows"
    columns = ["Table", "Within two sd", "Mean prediction above the result", "Mean sd"]
    print(json.dumps({"title": title, "columns": columns, "rows": rows}))


if __name__ == "__main__":
    main()
