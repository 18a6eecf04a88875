"""Optimizers and schedules for your own loop."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from .arguments import Array, array_of, number, vector, whole
from .errors import input_error, warn
from .specs import Encoder

MAX_STEPS = 2**31
MAX_RATES = 10_000_000
MAX_SEED = 2**53 - 1


class Stepper:
    """An optimizer driven with your own gradients: evaluate at `ask()`, then `tell` what you found.

    Args:
        run: An entry of a spec's "runs": any first-order optimizer or typed rule, with any schedule. A name alone
            gives that optimizer's defaults.
        start: The first point. Every later one has its shape.
        steps: The budget that the schedule spans.
        seed: For the rules that draw random numbers.
    """

    def __init__(self, run: Mapping[str, Any] | str, *, start: ArrayLike, steps: int, seed: int = 0) -> None:
        self._stepper = _native.Stepper(
            Encoder().json({"optimizer": run} if isinstance(run, str) else run),
            vector(start, "start").tobytes(),
            whole(steps, "steps", 0, MAX_STEPS),
            whole(seed, "seed", 0, MAX_SEED),
        )
        self._shape = np.shape(start)
        self._has_warned = False

    def ask(self) -> Array:
        """The point whose gradient is wanted. Some methods ask about more than one point per step."""
        return array_of(self._stepper.ask()).reshape(self._shape)

    def tell(self, gradient: ArrayLike, loss: float | None = None) -> bool:
        """Returns whether that completed a step. Only adaptive steps and rules that call `loss` need the loss."""
        numbers = vector(gradient, "gradient")
        if np.ndim(gradient) > 1 and len(self._shape) > 1 and np.shape(gradient) != self._shape:
            raise input_error("gradient", f"Expected the shape {self._shape}, not {np.shape(gradient)}.")
        is_step = self._stepper.tell(numbers.tobytes(), None if loss is None else number(loss, "loss"))
        if not self._has_warned and (warning := self._stepper.warning()):
            self._has_warned = True
            warn(warning)
        return is_step

    @property
    def x(self) -> Array:
        """The current iterate."""
        return array_of(self._stepper.x()).reshape(self._shape)

    @property
    def step(self) -> int:
        """The number of steps taken."""
        return self._stepper.step()

    @property
    def lr(self) -> float:
        """The scheduled rate of the next step."""
        return self._stepper.lr()

    @property
    def done(self) -> bool:
        """Whether the budget is used up, or a typed rule has stopped."""
        return self._stepper.is_done()


def rates(schedule: Mapping[str, Any] | str, *, lr: float, steps: int) -> Array:
    """The rate of each step of a schedule whose peak is `lr`."""
    peak = number(lr, "lr")
    if not math.isfinite(peak):
        raise input_error("lr", f"Expected a finite number, not {peak}.")
    return array_of(_native.rates(Encoder().json(schedule), peak, whole(steps, "steps", 0, MAX_RATES)))
