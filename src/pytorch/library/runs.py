"""Races and training runs, with the random numbers that Talweg draws."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .bases import flatten
from .functions import scalar


def mix(z: int) -> int:
    """The finalizer of SplitMix64."""
    z = (z + 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def uniform(bits: int) -> float:
    return ((bits >> 12) + 0.5) / (1 << 52)


def normal(bits: int) -> float:
    return math.sqrt(-2 * math.log(uniform(bits))) * math.cos(2 * math.pi * uniform(mix(bits)))


def random_bits(seed: int, stream: int, first: int) -> Iterator[int]:
    key = mix(mix(seed) ^ stream)
    return (mix(key ^ index) for index in count(first))


def take_step(optimizer: Any, loss: Callable[[], Tensor], bits: Iterator[int]) -> None:
    """A rule that draws random numbers takes them from `bits`."""
    optimizer.rand = lambda: scalar(uniform(next(bits)))
    optimizer.randn = lambda: torch.tensor([normal(next(bits)) for _ in optimizer.start])
    if getattr(optimizer, "needs_closure", False):
        optimizer.step(loss)
    else:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()


class Landscape(NamedTuple):
    f: Callable[[Tensor], Tensor]
    start: list[float]
    steps: int
    # The standard deviation added to each coordinate of each gradient.
    noise: float
    seed: int


def race(
    name: str,
    problem: Landscape,
    make_optimizer: Callable[[list[Tensor]], Any],
    make_schedule: Callable[[Any], Any] | None = None,
    shapes: list[list[int]] | None = None,
) -> list[list[float]]:
    """The points of one run. `shapes` divide the coordinates into tensors."""
    start = torch.tensor(problem.start)
    shapes = shapes or [[1, len(start)]]
    parts = start.split([math.prod(shape) for shape in shapes])
    params = [part.reshape(shape).clone().requires_grad_() for part, shape in zip(parts, shapes)]
    optimizer = make_optimizer(params)
    schedule = make_schedule(optimizer) if make_schedule and problem.steps > 0 else None

    def add_noise(_: Tensor) -> None:
        """Once the last parameter has its gradient."""
        if all(param.grad is not None for param in params):
            for param in params:
                noise = torch.tensor([normal(next(noise_bits)) for _ in range(param.numel())])
                param.grad += problem.noise * noise.reshape(param.shape)

    if problem.noise > 0:
        for param in params:
            param.register_post_accumulate_grad_hook(add_noise)

    def loss() -> Tensor:
        x = flatten(params)
        # The second term gives a gradient where the formula is a constant.
        return problem.f(x) + 0 * x.sum()

    path = [problem.start]
    limit = 1e12 * max(1, abs(float(problem.f(start))))
    for t in range(problem.steps):
        if not abs(float(problem.f(torch.tensor(path[-1])))) <= limit or getattr(optimizer, "has_stopped", False):
            break
        noise_bits = random_bits(problem.seed, t, 2**32)
        take_step(optimizer, loss, random_bits(problem.seed, t, 0))
        path.append(flatten(params).tolist())
        if schedule and t + 1 < problem.steps:
            schedule.step()
    print(f"{name}: loss {float(problem.f(torch.tensor(path[-1]))):.6g} at {path[-1]} after {len(path) - 1} steps")
    return path


class Perceptron(torch.nn.Module):
    """Each of `layers` has its first `weight`, perhaps a `bias`, a `multiplier` of the weight, and their `rates`."""

    def __init__(self, layers: list[dict[str, Any]], activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.activation = activation
        self.multipliers = [layer["multiplier"] for layer in layers]
        self.linears = torch.nn.ModuleList()
        # Factors of the optimizer's steps, in the order of the parameters.
        self.rates: list[float] = []
        for layer in layers:
            first = {key: torch.tensor(layer[key]) for key in ["weight", "bias"] if key in layer}
            outputs, inputs = first["weight"].shape
            self.linears.append(torch.nn.Linear(inputs, outputs, bias="bias" in first))
            self.linears[-1].load_state_dict(first)
            self.rates += layer["rates"][: len(first)]

    def forward(self, x: Tensor) -> Tensor:
        for index, (linear, multiplier) in enumerate(zip(self.linears, self.multipliers)):
            x = self.activation(x) if index > 0 else x
            x = torch.nn.functional.linear(x, multiplier * linear.weight, linear.bias)
        return x


class Task(NamedTuple):
    # The first `layers`, and the inputs and targets of `train` and of `test`.
    data: dict[str, Any]
    activation: Callable[[Tensor], Tensor]
    loss: Callable[[Tensor, Tensor], Tensor]
    # 0 for all rows.
    batch: int
    steps: int
    seed: int


def stream_bits(seed: int, purpose: bytes, t: int) -> Iterator[int]:
    stream = 0
    for word in [*purpose, t]:
        stream = mix(stream) ^ word
    return random_bits(seed, stream, 1)


def train(
    name: str,
    task: Task,
    make_optimizer: Callable[[list[Tensor]], Any],
    make_schedule: Callable[[Any], Any] | None = None,
) -> dict[str, Any]:
    """The trained `model`, with its `train` and its `test` loss."""
    model = Perceptron(task.data["layers"], task.activation)
    optimizer = make_optimizer(list(model.parameters()))
    schedule = make_schedule(optimizer) if make_schedule else None
    examples = {part: [torch.tensor(table) for table in task.data[part]] for part in ["train", "test"]}
    inputs, targets = examples["train"]

    def batch_loss(t: int) -> Callable[[], Tensor]:
        bits = stream_bits(task.seed, b"batch", t)
        drawn = [int(uniform(next(bits)) * len(inputs)) for _ in range(task.batch)] or slice(None)
        return lambda: task.loss(model(inputs[drawn]), targets[drawn])

    for t in range(task.steps):
        before = [param.detach().clone() for param in model.parameters()]
        take_step(optimizer, batch_loss(t), stream_bits(task.seed, b"rule", t))
        for param, old, rate in zip(model.parameters(), before, model.rates):
            if rate != 1:
                param.data = old + rate * (param.data - old)
        if getattr(optimizer, "has_stopped", False) or not flatten(model.parameters()).norm() < 1e100:
            break
        if schedule and t + 1 < task.steps:
            schedule.step()

    losses = {part: task.loss(model(inputs), targets).item() for part, (inputs, targets) in examples.items()}
    print(f"{name}: training loss {losses['train']:.6g} and test loss {losses['test']:.6g}")
    return {"model": model, **losses}
