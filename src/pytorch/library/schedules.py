"""The schedules that PyTorch lacks."""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LRScheduler

from .functions import scalar


class BudgetSchedule(LRScheduler):
    """The base of a schedule that spans so many `steps`. After those it keeps its last rate."""

    def __init__(self, optimizer: torch.optim.Optimizer, steps: int, **numbers: Any) -> None:
        self.steps = max(steps, 1)
        self.numbers = numbers
        super().__init__(optimizer)

    def rate(self, lr: Tensor, t: Tensor, T: Tensor) -> Tensor:
        """The rate of step t = 0, ..., T - 1, where `lr` is the optimizer's own."""
        raise NotImplementedError

    def get_lr(self) -> list[float]:
        t = min(self.last_epoch, self.steps - 1)
        return [float(self.rate(scalar(lr), scalar(t), scalar(self.steps))) for lr in self.base_lrs]


class Uba(BudgetSchedule):
    """The unified budget-aware schedule (Tang et al., 2025). `phi` is its shape in each of its phases."""

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        steps: int,
        phi: list[float],
        eta_min: float = 0,
        warmup: int = 0,
        phase_lengths: list[int] | None = None,
    ) -> None:
        ends = [k * (steps - warmup) // len(phi) for k in range(len(phi) + 1)]
        lengths = phase_lengths or [end - start for start, end in pairwise(ends)]
        super().__init__(optimizer, steps, phi=phi, eta_min=eta_min, warmup=warmup, lengths=lengths)

    def rate(self, lr: Tensor, t: Tensor, T: Tensor) -> Tensor:
        eta_min, warmup = self.numbers["eta_min"], self.numbers["warmup"]
        if t < warmup:
            return lr * (t + 1) / warmup
        j = t - warmup
        for k, (n, phi) in enumerate(zip(self.numbers["lengths"], self.numbers["phi"])):
            if j < n:
                rise = 1 + torch.cos(((j + 0.5) / n + k) * math.pi)
                return eta_min + (lr - eta_min) * 2 * rise / (2 * phi + (2 - phi) * rise)
            j = j - n
        return lr
