"""NIST's 54 cases in SciPy's `least_squares` and in the `fit` lab, and one large fit. It prints a table as JSON."""

import io
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import least_squares

ROUNDS = 5
FUNCTIONS = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "arctan": np.arctan, "pi": np.pi}
# With these, both of SciPy's methods get six digits on all or almost all cases.
TIGHT = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15, "max_nfev": 100_000}
SETTINGS: dict[str, dict[str, Any]] = {
    "SciPy, defaults": {},
    "SciPy, tuned, trf": {**TIGHT, "jac": "cs"},
    "SciPy, tuned, lm": {**TIGHT, "jac": "cs", "method": "lm"},
}

Problem = dict[str, Any]


def residuals(problem: Problem) -> Callable[[Any], Any]:
    table = np.genfromtxt(io.StringIO(problem["data"]), delimiter=",", names=True)
    columns = {name: np.ascontiguousarray(table[name]) for name in table.dtype.names}
    left, right = problem["model"].split("=")
    source = f"lambda {', '.join(problem['parameters'])}: {right} - {left}"
    function = eval(source, {**FUNCTIONS, **columns})
    return lambda parameters: function(*parameters)


def is_certified(found: list[float], problem: Problem) -> bool:
    return bool(np.allclose(found, list(problem["parameters"].values()), rtol=1e-6, atol=0))


def in_scipy(cases: list[tuple[Problem, Problem]], settings: dict[str, Any]) -> tuple[list[float], int]:
    """Each case's best time in milliseconds, and the number that reach six digits."""
    times, solved = [], 0
    for problem, start in cases:
        function = residuals(problem)
        rounds = []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            with np.errstate(all="ignore"):
                fit = least_squares(function, list(start.values()), **settings)
            rounds.append(1e3 * (time.perf_counter() - began))
        times.append(min(rounds))
        solved += is_certified(fit.x, problem)
    return times, solved


def talweg(arguments: list[str], text: str) -> str:
    return subprocess.run(
        ["target/release/talweg", *arguments], input=text, capture_output=True, text=True, check=True
    ).stdout


def in_talweg(cases: list[tuple[Problem, Problem]]) -> tuple[list[float], int]:
    """The same. Its times include reading the table and the model, and the standard errors."""
    specs = [
        json.dumps(
            {"lab": "fit", "data": problem["data"], "model": problem["model"], "start": start, "pictures": False}
        )
        for problem, start in cases
    ]
    times = [float(line) for line in talweg(["bench", "--specs"], "\n".join(specs * ROUNDS)).split()]
    found = [json.loads(talweg(["run", "-"], spec))["result"]["parameters"] for spec in specs]
    solved = sum(
        is_certified([own[name] for name in problem["parameters"]], problem) for own, (problem, _) in zip(found, cases)
    )
    return [min(times[index :: len(specs)]) for index in range(len(specs))], solved


def large_fit() -> float:
    """Three Gaussian peaks on a level, with ten parameters and 100,000 rows. The time includes the figures."""
    x = np.linspace(0, 100, 100_000)
    peaks = [(5, 25, 4), (3, 45, 8), (4, 70, 6)]
    y = (
        1
        + sum(a * np.exp(-(((x - m) / s) ** 2)) for a, m, s in peaks)
        + np.random.default_rng(0).normal(0, 0.2, len(x))
    )
    start = {"c": 0.0}
    for index, (a, m, s) in enumerate(peaks):
        start |= {f"a{index}": 0.7 * a, f"m{index}": m + 3, f"s{index}": 1.4 * s}
    spec = {
        "lab": "fit",
        "data": "x,y\n" + "".join(f"{a:.4f},{b:.4f}\n" for a, b in zip(x, y)),
        "model": "y = c + " + " + ".join(f"a{index}*exp(-((x - m{index})/s{index})^2)" for index in range(3)),
        "start": start,
    }
    return float(talweg(["bench", "--specs"], json.dumps(spec)))


def main() -> None:
    problems = json.loads(Path("tests/reference/nist.json").read_text())["problems"]
    cases = [(problem, start) for problem in problems for start in problem["starts"]]
    own, solved = in_talweg(cases)
    rows = [["Talweg", solved, f"{sum(own):.0f} ms", f"{statistics.median(own):.2f} ms", ""]]
    for name, settings in SETTINGS.items():
        times, solved = in_scipy(cases, settings)
        faster = sum(ours < theirs for ours, theirs in zip(own, times))
        rows.append([name, solved, f"{sum(times):.0f} ms", f"{statistics.median(times):.2f} ms", faster])
    rows.append(["Talweg, 100,000 rows and 10 parameters", "", f"{large_fit():.0f} ms", "", ""])
    columns = ["Solver", "Cases to six digits", "Total", "Median", "Cases in which Talweg is faster"]
    print(json.dumps({"title": "Curve fitting", "columns": columns, "rows": rows}))


if __name__ == "__main__":
    main()
