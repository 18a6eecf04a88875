"""The sweep of www/src/site/cases/sweeps.ts in JAX and in the command, taking turns. Prints a table as JSON.

JAX is written in several ways, and the fastest is shown. Its time is that of a compiled call whose inputs are already
arrays. Talweg's is that of a whole run, from the spec to the report.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

SIDE = 256
RATE = 0.02
ROUNDS = 15
LEAST_AGREEMENT = 0.99
COMMAND = os.environ.get("TALWEG", "target/release/talweg")
PRECISIONS = {"single": np.float32, "double": np.float64}

Array = Any
Sweep = Callable[[Array, Array], Array]


@dataclass
class Loss:
    name: str
    formula: str
    value: Callable[[Array, Array], Array]
    gradient: Callable[[Array, Array], tuple[Array, Array]]
    steps: int = 100


def rosenbrock_gradient(x: Array, y: Array) -> tuple[Array, Array]:
    r = y - x * x
    return 2 * (x - 1) - 400 * x * r, 200 * r


def ripples_gradient(x: Array, y: Array) -> tuple[Array, Array]:
    bell = jnp.exp(-y * y)
    return 3 * jnp.cos(3 * x) * bell + 0.5 * x, y * (0.5 - 2 * jnp.sin(3 * x) * bell)


LOSSES = [
    Loss(
        "Rosenbrock",
        "(1 - x)^2 + 100(y - x^2)^2",
        lambda x, y: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
        rosenbrock_gradient,
    ),
    Loss(
        "sin and exp",
        "sin(3x) exp(-y^2) + (x^2 + y^2)/4",
        lambda x, y: jnp.sin(3 * x) * jnp.exp(-y * y) + (x * x + y * y) / 4,
        ripples_gradient,
    ),
]
LOSSES.append(replace(LOSSES[0], steps=1000))


def adam(loss: Loss, unroll: int = 1, scans: bool = True) -> Sweep:
    t = np.arange(1, loss.steps + 1)
    corrections = np.stack([RATE / (1 - 0.9**t), 1 / (1 - 0.999**t)], axis=1)

    def step(state: tuple[Array, ...], factors: Array) -> tuple[Array, ...]:
        x, y, mx, my, vx, vy = state
        gx, gy = loss.gradient(x, y)
        mx, my = 0.9 * mx + 0.1 * gx, 0.9 * my + 0.1 * gy
        vx, vy = 0.999 * vx + 0.001 * gx * gx, 0.999 * vy + 0.001 * gy * gy
        x -= factors[0] * mx / (jnp.sqrt(vx * factors[1]) + 1e-8)
        y -= factors[0] * my / (jnp.sqrt(vy * factors[1]) + 1e-8)
        return x, y, mx, my, vx, vy

    def sweep(x: Array, y: Array) -> Array:
        table = jnp.asarray(corrections, x.dtype)
        state = (x, y, *[jnp.zeros_like(x)] * 4)
        if scans:
            state, _ = jax.lax.scan(lambda state, factors: (step(state, factors), None), state, table, unroll=unroll)
        else:
            state = jax.lax.fori_loop(0, loss.steps, lambda t, state: step(state, table[t]), state)
        return loss.value(state[0], state[1])

    return sweep


def in_chunks(sweep: Sweep, size: int) -> Sweep:
    return lambda x, y: jax.lax.map(lambda xy: sweep(*xy), (x.reshape(-1, size), y.reshape(-1, size))).ravel()


def variants(loss: Loss) -> dict[str, Sweep]:
    return {
        "scan": adam(loss),
        "scan unrolled twice": adam(loss, unroll=2),
        "fori_loop": adam(loss, scans=False),
        "vmap": jax.vmap(adam(loss)),
        "scan in chunks": in_chunks(adam(loss), 4096),
    }


def candidates(loss: Loss, starts: list[Array]) -> dict[str, Callable[[], Array]]:
    """Each variant on XLA's own threads, and with a device for each core."""

    def call(sweep: Sweep, inputs: list[Array]) -> Callable[[], Array]:
        # XLA keeps to 256 bits unless it is told otherwise, which is slower on some processors and faster on others.
        widths = [jax.jit(sweep, compiler_options={"xla_cpu_prefer_vector_width": bits}) for bits in (256, 512)]
        fastest = min(widths, key=lambda jitted: best_time(lambda: jitted(*inputs).block_until_ready()))
        return lambda: fastest(*inputs).block_until_ready()

    found = {name: call(sweep, [jnp.asarray(start) for start in starts]) for name, sweep in variants(loss).items()}
    if jax.device_count() > 1:
        mesh = jax.sharding.Mesh(jax.devices(), "cores")
        split = jax.sharding.PartitionSpec("cores")
        shards = [jax.device_put(start, jax.sharding.NamedSharding(mesh, split)) for start in starts]
        for name in ["scan", "scan in chunks"]:
            sharded = jax.shard_map(variants(loss)[name], mesh=mesh, in_specs=split, out_specs=split, check_vma=False)
            found[f"{name}, sharded"] = call(sharded, shards)
    return found


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - began)


def best_time(work: Callable[[], object]) -> float:
    return min(milliseconds(work) for _ in range(3))


def compare(loss: Loss, precision: str) -> list[str]:
    spec = {
        "lab": "sweep",
        "formula": loss.formula,
        "bounds": [[-2, 2], [-2, 2]],
        "resolution": SIDE,
        "steps": loss.steps,
        "run": {"optimizer": "adam", "lr": RATE},
        "backend": "cpu",
        "precision": precision,
        "pictures": False,
    }
    axis = np.linspace(-2, 2, SIDE, dtype=PRECISIONS[precision])
    ways = candidates(loss, [start.ravel() for start in np.meshgrid(axis, axis)])
    name = min(ways, key=lambda name: best_time(ways[name]))

    report = json.loads(subprocess.check_output([COMMAND, "run", "-"], input=json.dumps(spec), text=True))
    losses = np.array(report["result"]["loss"], dtype=float).ravel()
    agreement = np.mean(np.abs(ways[name]() - losses) <= 0.01 * (0.01 + np.abs(losses)))
    if agreement < LEAST_AGREEMENT:
        raise SystemExit(f"JAX agrees on only {agreement:.2%} of {loss.name} in {precision} precision.")

    ours, theirs = [], []
    with subprocess.Popen(
        [COMMAND, "bench", "--specs"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as own:
        assert own.stdin and own.stdout
        for seed in range(ROUNDS):
            # A new seed keeps the session from answering out of its cache.
            print(json.dumps({**spec, "seed": seed}), file=own.stdin, flush=True)
            ours.append(float(own.stdout.readline()))
            theirs.append(milliseconds(ways[name]))
    own_time, their_time = statistics.median(ours), statistics.median(theirs)
    return [f"{own_time:.1f} ms", f"{their_time:.1f} ms", f"{their_time / own_time:.2f}×", name, f"{agreement:.2%}"]


def rows(cores: int) -> list[list[str]]:
    if cores == 1:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    # A power of two, so that the shards are equal and hold whole chunks.
    jax.config.update("jax_num_cpu_devices", min(16, 1 << (cores.bit_length() - 1)))
    return [
        [loss.name, f"{loss.steps:,}", kind, str(cores), *compare(loss, kind)] for loss in LOSSES for kind in PRECISIONS
    ]


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(rows(int(sys.argv[1]))))
        return
    # JAX counts the cores once, so each count has a process of its own. Only Linux can pin one.
    counts = sorted({1, len(os.sched_getaffinity(0))}) if sys.platform == "linux" else [os.cpu_count() or 2]
    parts = [json.loads(subprocess.check_output([sys.executable, __file__, str(count)])) for count in counts]
    title = f"Adam from 65,536 starts, natively, beside JAX {jax.__version__}"
    columns = [
        "Formula",
        "Steps",
        "Precision",
        "Cores",
        "Talweg",
        "JAX",
        "Over Talweg's",
        "JAX's best",
        "Answers that agree",
    ]
    print(json.dumps({"title": title, "columns": columns, "rows": [row for part in parts for row in part]}))


if __name__ == "__main__":
    main()
