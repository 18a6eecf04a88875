"""The sweep of www/src/site/cases/sweeps.ts in JAX and in the command. JAX is written in several ways."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import jax
import jax.numpy as jnp
import numpy as np
from beside_jax import PRECISIONS, Array, Call, compare, compiled, main, sharded

SIDE = 256
RATE = 0.02
ROUNDS = 15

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


def candidates(loss: Loss, starts: list[Array]) -> dict[str, Call]:
    ways = variants(loss)
    found = {name: compiled(sweep, [jnp.asarray(start) for start in starts]) for name, sweep in ways.items()}
    if jax.device_count() > 1:
        found |= {f"{name}, sharded": sharded(ways[name], starts) for name in ["scan", "scan in chunks"]}
    return found


def timings(loss: Loss, precision: str) -> list[str]:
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
    return compare(spec, ways, 0.01, ROUNDS)


def rows(cores: int) -> list[list[str]]:
    return [
        [loss.name, f"{loss.steps:,}", kind, str(cores), *timings(loss, kind)] for loss in LOSSES for kind in PRECISIONS
    ]


if __name__ == "__main__":
    main("Adam from 65,536 starts", ["Formula", "Steps", "Precision", "Cores"], rows)
