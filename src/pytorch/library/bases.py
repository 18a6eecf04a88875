"""The base classes of exported rules. A subclass writes its step as `update`."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from .functions import scalar


def is_hidden(param: Tensor, optimizer: torch.optim.Optimizer) -> bool:
    """Whether it is a matrix, and not the last one. With `has_output_layer=False` that one counts too."""
    matrices = [other for group in optimizer.param_groups for other in group["params"] if other.ndim > 1]
    return param.ndim > 1 and not (optimizer.defaults["has_output_layer"] and param is matrices[-1])


def flatten(tensors: Iterable[Tensor]) -> Tensor:
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


class TensorwiseOptimizer(torch.optim.Optimizer):
    """The base of a rule that moves each parameter by itself."""

    def update(self, x: Tensor, g: Tensor, t: Tensor, group: dict[str, Any], state: dict[str, Any]) -> Tensor:
        """The parameter `x` after step `t`, from 0, in which its gradient is `g`."""
        raise NotImplementedError

    @torch.no_grad()
    def step(self, closure: Callable[[], Tensor] | None = None) -> Tensor | None:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for param in group["params"]:
                if param.grad is not None:
                    self.current_param = param
                    state = self.state[param]
                    t = state.get("t", 0)
                    param.copy_(self.update(param.clone(), param.grad.clone(), scalar(t), group, state))
                    state["t"] = t + 1
        return loss


class VectorOptimizer(torch.optim.Optimizer):
    """The base of a rule that sees all parameters as one vector.

    If it `needs_closure`, call `step(lambda: loss_function(model(inputs), targets))`. That closure may call
    `backward` too, unless the rule takes Hessian-vector products.
    """

    needs_closure = False
    # Whether it stops if a step is not finite once the gradient has vanished, as after a division of 0 by 0.
    may_break_down = False

    def update(self, x: Tensor, t: Tensor, group: dict[str, Any], state: dict[str, Any]) -> Tensor:
        """The vector `x` after step `t`, from 0."""
        raise NotImplementedError

    @property
    def params(self) -> list[Tensor]:
        return [param for param in self.param_groups[0]["params"] if param.requires_grad]

    @property
    def has_stopped(self) -> bool:
        return bool(self.state[self.params[0]].get("has stopped"))

    @torch.no_grad()
    def step(self, closure: Callable[[], Tensor] | None = None) -> Tensor | None:
        if len(self.param_groups) > 1:
            raise ValueError("This rule takes one group of parameters.")
        if self.needs_closure and closure is None:
            raise ValueError("This rule asks for more than the gradient at x. Call step(lambda: the loss).")
        if self.has_stopped:
            return None

        self.closure = closure
        self.start = flatten(self.params)
        self.first_loss: Tensor | None = None
        self.slope: Tensor | None = None
        state = self.state[self.params[0]]
        t = state.get("t", 0)
        x = self.update(self.start, scalar(t), self.param_groups[0], state)
        if self.may_break_down and self.slope is not None:
            first_slope = state.setdefault("first slope", self.slope)
            if not x.isfinite().all() and self.slope <= 1e-8 * first_slope:
                x = self.stop(self.start)
        self.move_to(x)
        state["t"] = t + 1
        return self.first_loss

    def stop(self, x: Tensor) -> Tensor:
        self.state[self.params[0]]["has stopped"] = True
        return x

    def split(self, vector: Tensor) -> list[Tensor]:
        parts = vector.split([param.numel() for param in self.params])
        return [part.reshape(param.shape) for part, param in zip(parts, self.params)]

    def each_layer(self, function: Callable[[Tensor], Tensor], vector: Tensor) -> Tensor:
        return flatten(map(function, self.split(vector)))

    def move_to(self, point: Tensor) -> None:
        for param, part in zip(self.params, self.split(point)):
            param.copy_(part)

    def evaluate(self, point: Tensor) -> tuple[Tensor, bool]:
        """The loss there, and whether the closure has called `backward`."""
        assert self.closure is not None
        self.move_to(point)
        self.zero_grad()
        with torch.enable_grad():
            loss = self.closure()
        if self.first_loss is None:
            self.first_loss = loss.detach()
        return loss, any(param.grad is not None for param in self.params)

    def loss(self, point: Tensor) -> Tensor:
        loss = self.evaluate(point)[0].detach()
        return torch.where(loss.isnan(), math.inf, loss)

    def grad(self, point: Tensor) -> Tensor:
        """Without a closure, the gradient that the parameters have."""
        if self.closure is not None:
            loss, has_gradient = self.evaluate(point)
            if not has_gradient:
                loss.backward()
        gradient = flatten(torch.zeros_like(param) if param.grad is None else param.grad for param in self.params)
        if self.slope is None:
            self.slope = gradient.norm()
        return gradient

    def hvp(self, direction: Tensor) -> Tensor:
        """The Hessian where the step began, times `direction`."""
        loss, has_gradient = self.evaluate(self.start)
        if has_gradient:
            raise ValueError("This rule takes second derivatives, so its closure must not call backward.")
        with torch.enable_grad():
            gradient = torch.autograd.grad(loss, self.params, create_graph=True, materialize_grads=True)
            slope = flatten(gradient) @ direction.to(self.start.dtype)
        if not slope.requires_grad:
            return torch.zeros_like(direction)
        return flatten(torch.autograd.grad(slope, self.params, materialize_grads=True))

    def rand(self) -> Tensor:
        return torch.rand((), dtype=torch.float64)

    def randn(self) -> Tensor:
        return torch.randn_like(self.start)
