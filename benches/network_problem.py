"""The networks of www/src/site/cases/networks.ts. As a script, it prints their data and first weights as JSON."""

import json

from draws import Stream, noise

N = 16
SIDE = 32
STEPS = 100
RANGES: list[list[float]] = [[1, 100], [0.1, 10]]
SPEC = {
    "lab": "training-map",
    "preset": "fractal",
    "data": f"noise-{N}",
    "hidden": [N],
    "resolution": SIDE,
    "x": {"range": RANGES[0], "log": True},
    "y": {"range": RANGES[1], "log": True},
    "colour": "loss",
    "backend": "cpu",
}


def problem() -> dict[str, list[float] | list[list[float]]]:
    """The output for a row x is tanh(√(2/N)·hidden·x)·output/N. The rates are those of each network, row by row."""
    rows = [row for index, row in enumerate(noise(N)) if index % 5 != 4]
    weights = Stream(0, "weights")
    hidden_rates, output_rates = ([low * (high / low) ** (k / (SIDE - 1)) for k in range(SIDE)] for low, high in RANGES)
    return {
        "inputs": [row[:-1] for row in rows],
        "targets": [row[-1] for row in rows],
        "hidden": weights.normals(N, N),
        "output": weights.normals(1, N)[0],
        "rates": [[hidden, output] for output in output_rates for hidden in hidden_rates],
    }


if __name__ == "__main__":
    print(json.dumps(problem()))
