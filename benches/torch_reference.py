"""Writes tests/reference/dynamics.json: what PyTorch, in double precision, makes of some specs of the network labs.

Only the random numbers are Talweg's. The networks, losses, optimizers, schedules and Hessians are PyTorch's own.
"""

import csv
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from draws import Stream, noise

Spec = dict[str, Any]
Tensor = Any

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "scaled-relu": lambda z: math.sqrt(2) * torch.relu(z),
    "tanh": torch.tanh,
    "square": torch.square,
}
OPTIMIZERS = {
    "sgd": torch.optim.SGD,
    "momentum": torch.optim.SGD,
    "adam": torch.optim.Adam,
    "adamw": torch.optim.AdamW,
    "rmsprop": torch.optim.RMSprop,
    "adagrad": torch.optim.Adagrad,
}
DEFAULTS: Spec = {"activation": "relu", "biases": True, "initial": "uniform", "batch": 32, "seed": 0, "steps": 20}


def axis(param: str, low: float, high: float) -> Spec:
    return {"param": param, "range": [low, high], "n": 2}


MAPS: list[Spec] = [
    {
        "data": "noise-16",
        "hidden": [16],
        "activation": "tanh",
        "biases": False,
        "loss": "mse",
        "initial": "normal",
        "parametrization": "mean-field",
        "batch": 0,
        "run": {"optimizer": "sgd", "lr": 1},
        "x": axis("layer_rates.0", 0.1, 100),
        "y": axis("layer_rates.1", 0.01, 10),
    },
    {
        "data": "digits",
        "hidden": [8, 8],
        "parametrization": "mup",
        "run": {"optimizer": "adam"},
        "x": axis("lr", 0.001, 0.02),
        "y": axis("width", 5, 40),
    },
    {
        "data": "digits",
        "hidden": [12],
        "activation": "tanh",
        "initial": "xavier",
        "run": {"optimizer": "adamw", "lr": 0.02, "weight_decay": 0.5, "schedule": {"kind": "cosine"}},
        "x": axis("batch", 3, 70),
        "y": axis("beta1", 0.5, 0.95),
    },
    {
        "data": "noise-8",
        "hidden": [5, 3],
        "activation": "scaled-relu",
        "batch": 7,
        "run": {"optimizer": "momentum", "lr": 0.05, "momentum": 0.8, "weight_decay": 0.1},
        "x": axis("seed", 3, 4),
        "y": axis("initial_scale", 0.5, 2),
    },
    {
        "data": "digits",
        "hidden": [6],
        "activation": "square",
        "loss": "mse",
        "batch": 0,
        "steps": 8,
        "run": {"optimizer": "rmsprop", "lr": 0.002, "eps": 0.001},
        "x": axis("layer_scales.1", 0.1, 1),
        "y": axis("alpha", 0.9, 0.99),
    },
    {
        "data": "noise-8",
        "hidden": [],
        "batch": 0,
        "run": {"optimizer": "adagrad"},
        "x": axis("lr", 0.01, 0.1),
        "y": axis("weight_decay", 0, 0.5),
    },
]

CURVATURES: list[Spec] = [
    {"data": "noise-8", "hidden": [6, 5], "activation": "tanh", "batch": 0, "run": {"optimizer": "sgd", "lr": 0.5}},
    {"data": "noise-8", "hidden": [4], "activation": "square", "loss": "mse", "run": {"optimizer": "adam", "lr": 0.01}},
    {"data": "digits", "hidden": [8], "run": {"optimizer": "momentum", "lr": 0.1, "momentum": 0.9}},
    {"data": "digits", "hidden": [7, 6], "activation": "tanh", "run": {"optimizer": "adam", "lr": 0.02}},
]


def load(name: str) -> list[tuple[Tensor, Tensor]]:
    """The inputs and the targets of the training rows, and of the test rows."""
    if name == "digits":
        lines = list(csv.reader(Path("data/digits.csv").read_text().splitlines()))[1:]
        table = torch.tensor([[float(cell) for cell in line] for line in lines])
        inputs, targets = table[:, :-1] / 16, torch.nn.functional.one_hot(table[:, -1].long()).double()
    else:
        table = torch.tensor(noise(int(name.removeprefix("noise-"))))
        inputs, targets = table[:, :-1], table[:, -1:]
    trains = torch.arange(len(table)) % 5 != 4
    return [(inputs[rows], targets[rows]) for rows in (trains, ~trains)]


def first_matrix(initial: str, stream: Stream, outputs: int, inputs: int) -> Tensor:
    if initial == "uniform":
        uniform = [[2 * stream.uniform() - 1 for _ in range(inputs)] for _ in range(outputs)]
        return torch.tensor(uniform) / math.sqrt(inputs)
    variance = 1 / inputs if initial == "normal" else 2 / (inputs + outputs)
    return torch.tensor(stream.normals(outputs, inputs)) * math.sqrt(variance)


class Run:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.train, self.test = load(spec["data"])
        widths = [self.train[0].shape[1], *spec["hidden"], self.train[1].shape[1]]
        self.stream = Stream(spec["seed"], "weights")
        self.weights: list[Tensor] = []
        self.rates: list[float] = []
        self.multipliers: list[float] = []
        for layer in range(len(widths) - 1):
            self.add_layer(layer, widths[layer + 1], widths[layer])

    def add_layer(self, layer: int, outputs: int, inputs: int) -> None:
        spec = self.spec
        is_last = layer == len(spec["hidden"])
        scale = spec.get("initial_scale", 1) * spec.get(f"layer_scales.{layer}", 1)
        rate = matrix_rate = spec.get(f"layer_rates.{layer}", 1)
        multiplier = 1.0
        if spec.get("parametrization") == "mean-field":
            scale *= math.sqrt(inputs)
            multiplier = 1 / inputs if is_last else math.sqrt(2 / inputs)
        elif spec.get("parametrization") == "mup" and is_last:
            scale *= math.sqrt(inputs / 32)
            multiplier = 32 / inputs
        elif spec.get("parametrization") == "mup" and layer > 0:
            matrix_rate *= 32 / inputs

        self.multipliers.append(multiplier)
        self.weights.append((scale * first_matrix(spec["initial"], self.stream, outputs, inputs)).requires_grad_())
        self.rates.append(matrix_rate)
        if spec["biases"]:
            self.weights.append(torch.zeros(outputs, requires_grad=True))
            self.rates.append(rate)

    def outputs(self, weights: list[Tensor], x: Tensor) -> Tensor:
        parts = iter(weights)
        for layer, multiplier in enumerate(self.multipliers):
            x = ACTIVATIONS[self.spec["activation"]](x) if layer > 0 else x
            x = torch.nn.functional.linear(x, multiplier * next(parts), next(parts) if self.spec["biases"] else None)
        return x

    def loss(self, weights: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
        outputs = self.outputs(weights, x)
        if self.spec.get("loss") == "mse":
            return torch.nn.functional.mse_loss(outputs, y)
        if y.shape[1] > 1:
            return torch.nn.functional.cross_entropy(outputs, y)
        return torch.nn.functional.mse_loss(outputs, y) / 2

    def fit(self) -> Any:
        """Returns the optimizer."""
        spec = self.spec
        options = dict(spec["run"])
        kind = OPTIMIZERS[options.pop("optimizer")]
        has_schedule = options.pop("schedule", None) is not None
        if "beta1" in options:
            options["betas"] = (options.pop("beta1"), 0.999)
        groups = [
            {"params": [part], "lr": rate * options["lr"]} for part, rate in zip(self.weights, self.rates, strict=True)
        ]
        optimizer = kind(groups, **options)
        scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, spec["steps"]) if has_schedule else None

        x, y = self.train
        for t in range(spec["steps"]):
            stream = Stream(spec["seed"], "batch", t)
            rows = [int(stream.uniform() * len(x)) for _ in range(spec["batch"])] or list(range(len(x)))
            optimizer.zero_grad()
            self.loss(self.weights, x[rows], y[rows]).backward()
            optimizer.step()
            if scheduler:
                scheduler.step()
        return optimizer

    def hessian(self) -> Tensor:
        def of_vector(vector: Tensor) -> Tensor:
            parts = vector.split([part.numel() for part in self.weights])
            return self.loss([part.view_as(like) for part, like in zip(parts, self.weights, strict=True)], *self.train)

        return torch.autograd.functional.hessian(
            of_vector, torch.cat([part.detach().flatten() for part in self.weights])
        )


def pixel(spec: Spec, settings: dict[str, float]) -> dict[str, float]:
    spec = {**spec, "run": dict(spec["run"])}
    for param, value in settings.items():
        if param == "width":
            spec["hidden"] = [value] * len(spec["hidden"])
        elif param in ("batch", "seed", "initial_scale") or param.startswith("layer_"):
            spec[param] = value
        else:
            spec["run"][param] = value
    run = Run(spec)
    run.fit()
    found = {"loss": run.loss(run.weights, *run.train), "test_loss": run.loss(run.weights, *run.test)}
    if spec["data"] == "digits":
        found["test_accuracy"] = (
            (run.outputs(run.weights, run.test[0]).argmax(1) == run.test[1].argmax(1)).double().mean()
        )
    return {key: value.item() for key, value in found.items()}


def map_case(spec: Spec) -> Spec:
    x, y = spec["x"], spec["y"]
    pixels = [[pixel(spec, {x["param"]: a, y["param"]: b}) for a in x["range"]] for b in y["range"]]
    grids = {key: [[found[key] for found in row] for row in pixels] for key in pixels[0][0]}
    return {"spec": {"lab": "training-map", **spec}, "result": grids}


def curvature_case(spec: Spec) -> Spec:
    run = Run(spec)
    first = torch.linalg.eigvalsh(run.hessian())[-1].item()
    optimizer = run.fit()
    hessian = run.hessian()
    eigenvalues = [float(f"{value:.12g}") for value in torch.linalg.eigvalsh(hessian).flip(0).tolist()]
    case = {"first_sharpness": first, "eigenvalues": eigenvalues}
    if spec["run"]["optimizer"] == "adam":
        v = torch.cat([optimizer.state[part]["exp_avg_sq"].flatten() for part in run.weights])
        root = ((v / (1 - 0.999 ** spec["steps"])).sqrt() + 1e-8).rsqrt()
        case["preconditioned_sharpness"] = torch.linalg.eigvalsh(root[:, None] * hessian * root)[-1].item()
    shared = {key: value for key, value in spec.items() if key != "run"}
    return {"spec": {"lab": "training", **shared, "runs": [spec["run"]]}, **case}


def main() -> None:
    torch.set_default_dtype(torch.float64)
    reference = {
        "source": f"benches/torch_reference.py, with PyTorch {torch.__version__}",
        "maps": [map_case(DEFAULTS | spec) for spec in MAPS],
        "curvatures": [curvature_case(DEFAULTS | spec) for spec in CURVATURES],
    }
    Path("tests/reference/dynamics.json").write_text(json.dumps(reference) + "\n")


if __name__ == "__main__":
    main()
