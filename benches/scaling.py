"""Times the command, and takes its peak memory, at a usual size and at ten times that."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable


def table(rows: int, columns: int) -> str:
    header = ",".join(f"c{column}" for column in range(columns))
    lines = (",".join(f"{math.sin(row * (column + 1.3)):.4f}" for column in range(columns)) for row in range(rows))
    return "\n".join([header, *lines])


def gear(corners: int) -> list[list[float]]:
    angles = (math.tau * corner / corners for corner in range(corners))
    return [[(1 + 0.2 * math.cos(7 * angle)) * wave(angle) for wave in (math.cos, math.sin)] for angle in angles]


def walls(count: int) -> list[list[list[float]]]:
    """Short ones, spread over the unit square."""
    return [[[x, y], [x, y + 0.04]] for x, y in sites(count)]


def sites(count: int) -> list[list[float]]:
    return [[(index + 0.5) / count, index * 0.618034 % 0.95] for index in range(count)]


def half_planes(count: int) -> list[str]:
    angles = (math.tau * index / count for index in range(count))
    return [f"{math.cos(angle):.4f}x + {math.sin(angle):.4f}y <= 1" for angle in angles]


COVER = {"lab": "covering", "baselines": [], "restarts": 2}
ALONE = {"lab": "bayes", "baselines": [], "seeds": 1}
NETWORKS = {"lab": "training-map", "preset": "fractal"}
SHARPNESS = {"lab": "training", "measure": "sharpness", "runs": [{"optimizer": "momentum"}]}
MARK = {"lab": "learning-to-watermark", "prompts": 0, "steps": 1}
FIT = {"lab": "fit", "model": "c0 = a + b*c1 + exp(k*c2)"}
COMPARE = {"lab": "compare", "budget": 100}
SENSORS = {**COVER, "n": 8}
PRUNE = {"lab": "tyr-pruner", "preset": "quick"}
CASES: list[tuple[str, int, Callable[[int], dict[str, object]]]] = [
    ("terms of a formula", 20, lambda n: {"formula": "+".join(f"sin({k}x)cos(y+{k})" for k in range(n))}),
    ("variables", 10, lambda n: {"formula": "+".join(f"x{k + 1}^2" for k in range(n))}),
    ("steps of a race", 2000, lambda n: {"steps": n}),
    ("constraints of a race", 20, lambda n: {"formula": "(x - 2)^2 + (y - 1)^2", "constraints": half_planes(n)}),
    ("rows to fit", 5000, lambda n: {**FIT, "data": table(n, 3)}),
    ("problems of a comparison", 6, lambda n: {**COMPARE, "problems": ["noisy-bowl", "moons"] * (n // 2)}),
    ("seeds of a comparison", 20, lambda n: {**COMPARE, "problems": ["noisy-bowl", "moons"], "seeds": n}),
    ("cells of a map", 65536, lambda n: {"lab": "sweep", "resolution": math.isqrt(n)}),
    ("balls", 12, lambda n: {**COVER, "n": n}),
    ("corners", 1000, lambda n: {**COVER, "shape": gear(n)}),
    ("walls", 20, lambda n: {**SENSORS, "walls": walls(n)}),
    ("sites for sensors", 200, lambda n: {**SENSORS, "candidates": sites(n)}),
    ("evaluations", 40, lambda n: {**ALONE, "evaluations": n}),
    (
        "inputs of Bayesian optimization",
        2,
        lambda n: {**ALONE, "evaluations": 50, "formula": "+".join(f"x{k + 1}^2" for k in range(n))},
    ),
    ("rows of experiments", 100, lambda n: {"lab": "bayes", "data": table(n, 4)}),
    ("candidates for experiments", 5000, lambda n: {"lab": "bayes", "data": table(50, 4), "candidates": table(n, 3)}),
    ("rows of examples", 1800, lambda n: {"lab": "training", "data": table(n, 20)}),
    ("pixels of a map of training", 1024, lambda n: {**NETWORKS, "resolution": math.isqrt(n)}),
    ("weights whose sharpness is measured", 750, lambda n: {**SHARPNESS, "hidden": [n // 75]}),
    ("windows that calibrate a pruning", 16, lambda n: {**PRUNE, "windows": n, "calibration_windows": n}),
    ("characters for the detector", 2000, lambda n: {**MARK, "text": ("Call me Ishmael. " * n)[:n]}),
]


def measure(spec: dict[str, object]) -> tuple[float, float]:
    with tempfile.TemporaryFile("w+") as file:
        json.dump({**spec, "backend": "cpu"}, file)
        file.seek(0)
        started = time.perf_counter()
        command = ["target/release/talweg", "run", "-"]
        child = subprocess.Popen(command, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"This failed: {json.dumps(spec)[:200]}")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if os.uname().sysname == "Darwin" else 1e3)


# A larger size would otherwise make better use of the threads, and seem to scale better than it does.
if sys.platform == "linux":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
print("| Size | Seconds | Ratio | Peak MB | Ratio |\n| --- | --- | --- | --- | --- |")
for name, size, spec_of in CASES:
    (time_1, memory_1), (time_10, memory_10) = measure(spec_of(size)), measure(spec_of(10 * size))
    times = f"{time_1:.2f} → {time_10:.2f} | {time_10 / time_1:.1f}"
    print(
        f"| {size:,} → {10 * size:,} {name} | {times} | {memory_1:.0f} → {memory_10:.0f} | {memory_10 / memory_1:.1f} |",
        flush=True,
    )
