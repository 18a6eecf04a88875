"""What the comparisons of the command with JAX share.

JAX's time is that of a compiled call whose inputs are already arrays. Talweg's is that of a whole run, from the spec to
the report.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

LEAST_AGREEMENT = 0.99
COMMAND = os.environ.get("TALWEG", "target/release/talweg")
PRECISIONS = {"single": np.float32, "double": np.float64}
COLUMNS = ["Talweg", "JAX", "Over Talweg's", "JAX's best", "Answers that agree"]

Array = Any
Call = Callable[[], Array]


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - began)


def best_time(work: Callable[[], object]) -> float:
    return min(milliseconds(work) for _ in range(3))


def compiled(function: Callable[..., Array], inputs: list[Array]) -> Call:
    # XLA keeps to 256 bits unless it is told otherwise, which is slower on some processors and faster on others.
    widths = [jax.jit(function, compiler_options={"xla_cpu_prefer_vector_width": bits}) for bits in (256, 512)]
    fastest = min(widths, key=lambda jitted: best_time(lambda: jitted(*inputs).block_until_ready()))
    return lambda: fastest(*inputs).block_until_ready()


def sharded(function: Callable[..., Array], inputs: list[Array]) -> Call:
    """With a device for each core, in place of XLA's own threads."""
    mesh = jax.sharding.Mesh(jax.devices(), "cores")
    split = jax.sharding.PartitionSpec("cores")
    shards = [jax.device_put(part, jax.sharding.NamedSharding(mesh, split)) for part in inputs]
    return compiled(jax.shard_map(function, mesh=mesh, in_specs=split, out_specs=split, check_vma=False), shards)


def compare(spec: dict[str, Any], ways: dict[str, Call], tolerance: float, rounds: int) -> list[str]:
    """The cells under COLUMNS, for the fastest of JAX's `ways`. The two take turns."""
    name = min(ways, key=lambda name: best_time(ways[name]))
    report = json.loads(subprocess.check_output([COMMAND, "run", "-"], input=json.dumps(spec), text=True))
    losses = np.array(report["result"]["loss"], dtype=float).ravel()
    agreement = np.mean(np.abs(ways[name]() - losses) <= tolerance * (0.01 + np.abs(losses)))
    if agreement < LEAST_AGREEMENT:
        raise SystemExit(f"JAX agrees on only {agreement:.2%} of {json.dumps(spec)}.")

    ours, theirs = [], []
    command = [COMMAND, "bench", "--specs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        assert own.stdin and own.stdout
        for seed in range(rounds):
            # A new seed keeps the session from answering out of its cache.
            print(json.dumps({**spec, "seed": seed}), file=own.stdin, flush=True)
            ours.append(float(own.stdout.readline()))
            theirs.append(milliseconds(ways[name]))
    own_time, their_time = statistics.median(ours), statistics.median(theirs)
    return [f"{own_time:.1f} ms", f"{their_time:.1f} ms", f"{their_time / own_time:.2f}×", name, f"{agreement:.2%}"]


def use_cores(cores: int) -> None:
    if cores == 1:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    # A power of two, so that the shards are equal and hold whole chunks.
    jax.config.update("jax_num_cpu_devices", min(16, 1 << (cores.bit_length() - 1)))


def main(title: str, columns: list[str], rows: Callable[[int], list[list[str]]]) -> None:
    """Prints a table as JSON, with the `rows` for one core and for all."""
    if len(sys.argv) > 1:
        use_cores(int(sys.argv[1]))
        print(json.dumps(rows(int(sys.argv[1]))))
        return
    # JAX counts the cores once, so each count has a process of its own. Only Linux can pin one.
    counts = sorted({1, len(os.sched_getaffinity(0))}) if sys.platform == "linux" else [os.cpu_count() or 2]
    parts = [json.loads(subprocess.check_output([sys.executable, "-B", sys.argv[0], str(count)])) for count in counts]
    title = f"{title}, natively, beside JAX {jax.__version__}"
    print(json.dumps({"title": title, "columns": columns + COLUMNS, "rows": [row for part in parts for row in part]}))
