"""Runs the command, and the Python that it writes."""

import contextlib
import io
import json
import os
import subprocess

import torch

TOLERANCE = 1e-9

# Every function that a typed rule has, and names that Python or the exported code has taken.
TYPED_RULES = [
    {"rule": "m = b*m + g; x = x - lr*sign(m)"},
    {
        "label": "LAMB",
        "rule": """m = beta1*m + (1 - beta1)*g
            v = beta2*v + (1 - beta2)*g^2
            u = m/(1 - beta1^(t + 1))/(sqrt(v/(1 - beta2^(t + 1))) + eps) + wd*x
            trust = if(layer_norm(x) > 0 and layer_norm(u) > 0, layer_norm(x)/layer_norm(u), 1)
            x = x - lr*trust*u""",
    },
    {"rule": "m = b*m + g; x -= lr*if(hidden(), orthogonalize(m)*sqrt(rows()/columns()), m/peak()/100)"},
    {"rule": "v = b*v + g^2; x -= lr*g/sqrt(row_mean(v)*column_mean(v)/layer_mean(v) + 1e-3)/(1 + layer_maxabs(g))"},
    {"rule": "x -= lr*orthogonalize(g)/(1 + norm(g) + abs(layer_sum(g)) + mean(g^2) + sum(0.1) + hidden())"},
    {"rule": "h = hvp(g); x -= lr*g/(1 + maxabs(h)); stop if t == 20"},
    {"rule": "x -= lr*(g + 0.1*randn()*rand() - 0.1*randn())*(1 - t/T)"},
    {"rule": "y = x - lr*g; stop if t > 12; x = if(loss(y) < loss(x), y - lr*grad(y)/9, x - lr*g/9)"},
    {"rule": "init old = x; init k = 2; c = 1/t; x -= lr*g/k + if(t > 0, c, 0)*(x - old)/9; old = x + g*lr; k += 1"},
    {
        "rule": "torch = lambda*state + self*g; state = torch; été = 1/0; x -= lr*min(état, été)*clip(torch, -pi, e)",
        "label": '1 "quoted" \\ label"""',
        "self": 0.5,
        "état": 0.3,
    },
    {"rule": "x -= lr*(cbrt(g)*(g > 0) + root(g, 5)*(g <= 0) + atan2(g, 1) + softplus(g) - log(2))/max(3, t, 2)"},
]

BUILT_IN = [
    "sgd",
    "momentum",
    "nesterov",
    "adagrad",
    "rmsprop",
    "adam",
    "adamw",
    "lion",
    "nadam",
    "radam",
    "adopt",
    "ademamix",
    "schedule-free-sgd",
    "schedule-free-adamw",
    "prodigy",
    "adadelta",
    "muon",
    "shampoo",
    "soap",
    "clipped-gd",
    "scion",
    "clipped-scion",
    "sam",
    "gd",
    "agd",
    "cagd",
    "rhgd",
]

SWITCHED = [
    *(
        {"optimizer": name, "cautious": True}
        for name in ["momentum", "nesterov", "adam", "adamw", "lion", "nadam", "radam"]
    ),
    *({"optimizer": name, "cautious": True} for name in ["adopt", "ademamix"]),
    {"optimizer": "adam", "amsgrad": True, "beta2": 0.9},
    {"optimizer": "adamw", "amsgrad": True, "cautious": True, "beta2": 0.9},
]


def talweg(*arguments, spec):
    command = [os.environ["TALWEG"], *arguments, "-"]
    done = subprocess.run(command, input=json.dumps(spec), capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def report(spec):
    return json.loads(talweg("run", spec={**spec, "backend": "cpu"}))


def execute(code, given=()):
    """The names that it defines, and the `given` ones."""
    names = dict(given)
    torch.set_default_dtype(torch.float32)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, names)  # noqa: S102
    return names


def miss(found, expected):
    """The largest difference, relative to numbers above 1."""
    found, expected = (torch.as_tensor(numbers, dtype=torch.float64) for numbers in (found, expected))
    assert found.shape == expected.shape, f"{found.shape} against {expected.shape}"
    return ((found - expected).abs() / expected.abs().clamp(min=1)).max().item()
