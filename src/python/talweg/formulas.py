"""Exact derivatives of a typed formula."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from .arguments import Array, number, vector
from .errors import warn


@dataclass(frozen=True)
class Evaluation:
    value: float
    gradient: Array
    hessian: Array
    read_as: str
    """The formula as it was understood."""


def evaluate(formula: str, at: ArrayLike, constants: Mapping[str, float] | None = None) -> Evaluation:
    """A formula's value, gradient and Hessian at a point. What is not finite is NaN, and a warning says why."""
    pairs = [(name, number(value, f"constants.{name}")) for name, value in (constants or {}).items()]
    found = json.loads(_native.evaluate(str(formula), vector(at, "at").tolist(), pairs))
    if "reason" in found:
        warn(found["reason"])
    value, gradient, hessian = (np.array(found[key], dtype=np.float64) for key in ("value", "gradient", "hessian"))
    return Evaluation(float(value), gradient, hessian, found["read_as"])
