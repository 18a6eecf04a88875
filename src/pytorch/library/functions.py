"""The functions of typed rules and formulas that PyTorch lacks."""

from typing import Any

import torch
from torch import Tensor


def scalar(value: float | Tensor) -> Tensor:
    """A number as a tensor, with which 1/0 is infinite and raises no error."""
    return torch.as_tensor(value, dtype=torch.float64)


def scalars(numbers: dict[str, Any], *names: str) -> list[Tensor]:
    return [scalar(numbers[name]) for name in names]


def peak_rate(group: dict[str, Any]) -> Tensor:
    """The rate at the top of the schedule."""
    return scalar(group.get("max_lr", group.get("initial_lr", group["lr"])))


def root(a: Tensor, n: Tensor | int) -> Tensor:
    """The nth root, which for an odd n takes negative numbers too."""
    sign = torch.where((a < 0) & (n % 2 == 1), -1, 1)
    return sign * (sign * a) ** (1 / n)


def as_matrix(v: Tensor) -> Tensor:
    """A vector is one row, and a convolution has a row for each output."""
    return v.reshape(len(v) if v.ndim > 1 else 1, -1)


def layer_norm(v: Tensor) -> Tensor:
    return v.norm().expand_as(v)


def layer_maxabs(v: Tensor) -> Tensor:
    return v.abs().max().expand_as(v)


def layer_sum(v: Tensor) -> Tensor:
    return v.sum().expand_as(v)


def layer_mean(v: Tensor) -> Tensor:
    return v.mean().expand_as(v)


def row_mean(v: Tensor) -> Tensor:
    matrix = as_matrix(v)
    return matrix.mean(1, keepdim=True).expand_as(matrix).reshape(v.shape)


def column_mean(v: Tensor) -> Tensor:
    matrix = as_matrix(v)
    return matrix.mean(0, keepdim=True).expand_as(matrix).reshape(v.shape)


def rows(v: Tensor) -> Tensor:
    return torch.full_like(v, as_matrix(v).shape[0])


def columns(v: Tensor) -> Tensor:
    return torch.full_like(v, as_matrix(v).shape[1])


def orthogonalize(v: Tensor) -> Tensor:
    """Approximates the U V^T of a singular value decomposition, by the Newton-Schulz quintic of Jordan et al. (2024)."""
    matrix = as_matrix(v)
    is_tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (-4.7750 * gram + 2.0315 * gram @ gram) @ x
    return (x.T if is_tall else x).reshape(v.shape)
