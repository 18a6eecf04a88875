"""The networks of network_problem.py in JAX and in the command. JAX is written in several ways, and the fastest is shown."""

import math
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from beside_jax import Array, Call, compare, compiled, main, sharded
from network_problem import SPEC, STEPS, N, problem

ROUNDS = 9
CHUNKS = [2, 4, 16]
GAIN = math.sqrt(2 / N)

Weights = tuple[Array, Array]


def trainers(arrays: dict[str, Array]) -> dict[str, Callable[[Array], Array]]:
    """From one network's two rates to its last loss."""
    x, y = arrays["inputs"], arrays["targets"]

    def loss(weights: Weights) -> Array:
        return jnp.mean((weights[1] / N @ jnp.tanh(GAIN * weights[0] @ x.T) - y) ** 2)

    def by_hand(weights: Weights) -> Weights:
        a = jnp.tanh(GAIN * weights[0] @ x.T)
        delta = (weights[1] / N @ a - y) * (2 / len(y) / N)
        return GAIN * ((weights[1][:, None] * delta * (1 - a * a)) @ x), a @ delta

    def train(gradient: Callable[[Weights], Weights], rates: Array) -> Array:
        def step(weights: Weights, _: None) -> tuple[Weights, None]:
            hidden, output = gradient(weights)
            return (weights[0] - rates[0] * hidden, weights[1] - rates[1] * output), None

        return loss(jax.lax.scan(step, (arrays["hidden"], arrays["output"]), length=STEPS)[0])

    return {"grad": partial(train, jax.grad(loss)), "by hand": partial(train, by_hand)}


def candidates() -> dict[str, Call]:
    arrays = {name: jnp.asarray(values, jnp.float32) for name, values in problem().items()}
    rates = [arrays["rates"]]
    found = {}
    for gradient, train in trainers(arrays).items():
        found[f"vmap, {gradient}"] = compiled(jax.vmap(train), rates)
        for size in CHUNKS:
            chunked = partial(jax.lax.map, train, batch_size=size)
            name = f"map in chunks of {size}, {gradient}"
            if jax.device_count() > 1:
                found[f"{name}, sharded"] = sharded(chunked, rates)
            found[name] = compiled(chunked, rates)
    return found


def rows(cores: int) -> list[list[str]]:
    return [[str(cores), *compare(SPEC, candidates(), 1e-4, ROUNDS)]]


if __name__ == "__main__":
    main("1,024 networks of 16-16-1 on 272 examples for 100 steps", ["Cores"], rows)
