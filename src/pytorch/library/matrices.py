"""The optimizers that have no equations in the language of typed rules."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from .bases import TensorwiseOptimizer, VectorOptimizer, flatten
from .functions import as_matrix, orthogonalize


def gram_matrices(g: Tensor) -> dict[int, Tensor]:
    """G G^T for side 0 of a matrix, and G^T G for side 1. A vector has only its long side."""
    height, width = g.shape
    grams = {0: g @ g.T} if height > 1 else {}
    return grams | {1: g.T @ g} if width > 1 or height == 1 else grams


def transformed(v: Tensor, factors: dict[int, Tensor]) -> Tensor:
    """A V B^T, where A and B are the factors of the sides that have one."""
    for side, factor in factors.items():
        v = factor @ v if side == 0 else v @ factor.T
    return v


class Shampoo(TensorwiseOptimizer):
    """Shampoo, as in Gupta, Koren and Singer (2018), without momentum or grafting."""

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.1,
        eps: float = 1e-6,
        weight_decay: float = 0,
        precondition_frequency: int = 1,
    ) -> None:
        super().__init__(
            params, {"lr": lr, "eps": eps, "weight_decay": weight_decay, "frequency": precondition_frequency}
        )

    def update(self, x: Tensor, g: Tensor, t: Tensor, group: dict[str, Any], state: dict[str, Any]) -> Tensor:
        g = as_matrix(g + group["weight_decay"] * x)
        sums = state.setdefault("sums", {})
        roots = state.setdefault("roots", {})
        grams = gram_matrices(g)
        for side, gram in grams.items():
            sums[side] = sums.get(side, 0) + gram
            if t % group["frequency"] == 0:
                values, vectors = torch.linalg.eigh(sums[side].double())
                powers = (group["eps"] + values.clamp(min=0)) ** (-0.5 / len(grams))
                roots[side] = (vectors * powers @ vectors.T).to(g.dtype)
        return x - group["lr"] * transformed(g, roots).reshape(x.shape)


def first_basis(statistic: Tensor) -> Tensor:
    """The eigenvectors as rows. The null space takes those that diag(1, ..., n) has within it."""
    values, vectors = torch.linalg.eigh(statistic.double())
    is_null = values <= 1e-10 * values.max()
    null = vectors[:, is_null]
    ramp = torch.arange(1, len(values) + 1).to(values)
    rotation = torch.linalg.eigh(null.T * ramp @ null).eigenvectors
    return torch.cat([vectors[:, ~is_null].flip(1), null @ rotation], 1).T.to(statistic.dtype)


def renewed_basis(basis: Tensor, statistic: Tensor) -> tuple[Tensor, Tensor]:
    """One power step and a QR factorization. Also gives the old place of each new vector."""
    products = (basis @ statistic).double()
    eigenvalues = (basis * products).sum(1)
    order = eigenvalues.argsort(descending=True, stable=True)
    # The shift leaves the null space's vectors in place.
    shifted = products + (1e-6 * eigenvalues.sum()).clamp(min=1e-100) * basis.double()
    return torch.linalg.qr(shifted[order].T).Q.T.to(basis.dtype), order


def rotated(v: Tensor, bases: dict[int, Tensor]) -> Tensor:
    """Without the entries that are only rounding, which Adam would turn into a step."""
    v = transformed(v, bases)
    return torch.where(v.abs() < 1e-13 * v.abs().max(), 0, v)


class Soap(TensorwiseOptimizer):
    """SOAP (Vyas et al., 2024): Adam in the eigenbases of Shampoo's statistics. Vectors are preconditioned too."""

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.003,
        beta1: float = 0.95,
        beta2: float = 0.95,
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        precondition_frequency: int = 10,
    ) -> None:
        numbers = {"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, dict(numbers, frequency=precondition_frequency))

    def update(self, x: Tensor, g: Tensor, t: Tensor, group: dict[str, Any], state: dict[str, Any]) -> Tensor:
        lr, beta1, beta2 = group["lr"], group["beta1"], group["beta2"]
        g = as_matrix(g)
        # The first step only sets the bases.
        if t == 0:
            state["statistics"] = {side: (1 - beta2) * gram for side, gram in gram_matrices(g).items()}
            state["bases"] = {side: first_basis(statistic) for side, statistic in state["statistics"].items()}
            state.update(m=torch.zeros_like(g), v=torch.zeros_like(g))
            return x

        statistics, bases = state["statistics"], state["bases"]
        state["m"] = beta1 * state["m"] + (1 - beta1) * g
        state["v"] = beta2 * state["v"] + (1 - beta2) * rotated(g, bases) ** 2
        unbias = (1 - beta2**t).sqrt() / (1 - beta1**t)
        within = unbias * rotated(state["m"], bases) / (state["v"].sqrt() + group["eps"])
        u = transformed(within, {side: basis.T for side, basis in bases.items()})

        for side, gram in gram_matrices(g).items():
            statistics[side] = beta2 * statistics[side] + (1 - beta2) * gram
            if t % group["frequency"] == 0:
                bases[side], order = renewed_basis(bases[side], statistics[side])
                state["v"] = state["v"].index_select(side, order)
        return (1 - lr * group["weight_decay"]) * (x - lr * u.reshape(x.shape))


def best_direction(d: Tensor, norm: str) -> Tensor:
    """The point of a norm's unit ball that is best aligned with the matrix d."""
    m, n = d.shape
    if norm == "spectral":
        return orthogonalize(d) * math.sqrt(m / n)
    if norm == "sign":
        return d.sign() / n
    if norm == "column":
        return d / (d.norm(dim=0) / math.sqrt(m) + 1e-8)
    if norm == "row":
        return d / (d.norm(dim=1, keepdim=True) * math.sqrt(n) + 1e-8)
    return d / (d.norm() / math.sqrt(m * n) + 1e-8)


def matrix_norm(w: Tensor, norm: str) -> Tensor:
    m, n = w.shape
    if norm == "spectral":
        return torch.linalg.matrix_norm(w, 2) * math.sqrt(n / m)
    if norm == "sign":
        return w.abs().max() * n
    if norm == "column":
        return w.norm(dim=0).max() / math.sqrt(m)
    if norm == "row":
        return w.norm(dim=1).max() * math.sqrt(n)
    return w.norm() / math.sqrt(m * n)


class LayeredScion(VectorOptimizer):
    """Scion (Pethick et al., 2025), with a norm for each layer. With a threshold `rho` it is Clipped Scion."""

    def __init__(
        self,
        params: Iterable[Any],
        lr: float,
        rho: float | None = None,
        radius: float = 1,
        input_norm: str = "spectral",
        hidden_norm: str = "spectral",
        output_norm: str = "sign",
        output_radius: float = 10,
        bias_radius: float = 1,
        alpha: float = 0.1,
        constrained: bool = False,
        short_step: bool = False,
    ) -> None:
        super().__init__(
            params, {"lr": lr, "rho": rho, "alpha": alpha, "constrained": constrained, "short_step": short_step}
        )
        matrices = [param for param in self.params if param.ndim > 1]
        balls = []
        for param in self.params:
            if param.ndim < 2:
                balls.append(("rms", bias_radius))
            elif param is matrices[-1]:
                balls.append((output_norm, output_radius))
            else:
                balls.append((input_norm if param is matrices[0] else hidden_norm, radius))
        self.param_groups[0]["balls"] = balls

    def update(self, x: Tensor, t: Tensor, group: dict[str, Any], state: dict[str, Any]) -> Tensor:
        d = state["d"] = (1 - group["alpha"]) * state.get("d", 0) + group["alpha"] * self.grad(x)
        layers = zip(self.split(d), group["balls"])
        v = flatten(radius * best_direction(as_matrix(part), norm) for part, (norm, radius) in layers)
        if group["constrained"]:
            v = x + v
        if group["rho"] is None:
            return x - group["lr"] * v

        gap = (d @ v).clamp(min=0)
        if group["short_step"]:
            layers = zip(self.split(v), group["balls"])
            size = max(matrix_norm(as_matrix(part), norm) / radius for part, (norm, radius) in layers)
            gap = gap / size**2 if size > 0 else 0 * gap
        return x - group["lr"] * (gap / group["rho"]).clamp(max=1) * v
