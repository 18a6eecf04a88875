"""Checks of numeric arguments, with errors that name them."""

import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import input_error

Array = NDArray[np.float64]


def whole(value: object, name: str, least: int, most: int) -> int:
    if isinstance(value, int | float | np.integer | np.floating) and least <= value <= most and value == int(value):
        return int(value)
    raise input_error(name, f"Expected a whole number from {least} to {most}, not {value!r:.80}.")


def vector(values: ArrayLike, name: str) -> Array:
    """One number or a list of them. Other shapes are flattened in row-major order."""
    try:
        array = np.asarray(values)
        # NumPy would also take None for NaN, and text for the number that it spells.
        if array.dtype.kind in "biuf" or all(isinstance(value, numbers.Real) for value in array.flat):
            return array.astype(np.float64).ravel()
    except (ValueError, OverflowError) as error:
        raise input_error(name, f"Expected numbers ({error}).") from None
    raise input_error(name, f"Expected numbers, not {values!r:.80}.")


def number(value: ArrayLike, name: str) -> float:
    array = vector(value, name)
    if array.size != 1:
        raise input_error(name, f"Expected one number, not {array.size}.")
    return float(array[0])


def array_of(data: bytes) -> Array:
    """A copy, because an array on `bytes` could not be written to."""
    return np.frombuffer(data, dtype=np.float64).copy()
