"""`talweg python`: the script of a race or of training gives Talweg's own numbers."""

import json
import unittest

from support import BUILT_IN, SWITCHED, TOLERANCE, TYPED_RULES, execute, miss, report, talweg

RUNS = [*({"optimizer": name} for name in BUILT_IN), *SWITCHED, *TYPED_RULES]
FOUR_VARIABLES = {
    "formula": "(x1*x2 - 1)^2 + (x3*x4 - a)^2 + sin(x1 + x3)/4 + (x2 - x4)^2/9",
    "constants": {"a": 0.5},
    "start": [0.4, -0.6, 1.1, 0.2],
    "steps": 40,
}
NETWORK = {"lab": "training", "data": "moons", "hidden": [6, 5], "activation": "tanh", "batch": 16, "steps": 25}

SCHEDULES = [
    *(
        {"kind": kind}
        for kind in [
            "cosine",
            "linear",
            "step",
            "multistep",
            "exponential",
            "warmup_cosine",
            "onecycle",
            "rex",
            "wsd",
            "uba",
        ]
    ),
    {"kind": "cosine", "eta_min": 0.003},
    {"kind": "onecycle", "pct_start": 0.025},
    {"kind": "warmup_cosine", "warmup": 0},
    {"kind": "uba", "warmup": 5, "phases": 3, "eta_min": 0.001},
    {"kind": "uba", "phase_lengths": [10, 30], "phase_phi": [0.5, 4]},
    {"kind": "custom", "formula": "lr/(1 + k t) + 0.001(t < T/2)", "k": 0.2},
    {"kind": "custom", "formula": "lambda t: 0.9**t if t > 3 else 1"},
    {"kind": "custom", "formula": "0.5"},
]

misses = []


def tearDownModule():
    print(f"\n{len(misses)} runs, of which the worst misses by {max(misses):.1e}")


class Scripts(unittest.TestCase):
    def hold(self, found, expected):
        misses.append(miss(found, expected))
        self.assertLess(misses[-1], TOLERANCE)

    def each_run(self, spec, runs):
        """Each run's result, with the names that its script defines."""
        for first in range(0, len(runs), 16):
            part = {**spec, "runs": runs[first : first + 16]}
            names = execute(talweg("python", spec=part))
            yield from ((run, result, names) for run, result in zip(part["runs"], report(part)["result"]["runs"]))

    def hold_races(self, spec, runs):
        for run, result, names in self.each_run(spec, runs):
            with self.subTest(run=json.dumps(run)):
                self.assertIn(result["stop"]["reason"], ["budget", "converged"])
                self.hold(names["paths"][result["label"]], result["path"])

    def hold_training(self, spec, runs):
        for run, result, names in self.each_run({**spec, "precision": "double", "resolution": 0}, runs):
            with self.subTest(run=json.dumps(run)):
                found = names["results"][result["label"]]
                self.hold([found["train"], found["test"]], [result["train"]["loss"][-1], result["test"]["loss"][-1]])

    def test_every_rule_in_a_race(self):
        self.hold_races({"preset": "meander", "steps": 60}, RUNS)

    def test_every_rule_with_noise_and_a_schedule(self):
        runs = [{**run, "schedule": {"kind": "cosine"}} for run in RUNS]
        self.hold_races({**FOUR_VARIABLES, "noise": 0.3, "seed": 7}, runs)

    def test_other_settings(self):
        decaying = [name for name in BUILT_IN if name not in "muon clipped-gd scion clipped-scion gd agd cagd rhgd"]
        runs = [
            *({"optimizer": name, "weight_decay": 0.1} for name in decaying),
            *({"optimizer": name, "adaptive": True, "alpha_hat": 0.5} for name in ["agd", "cagd", "rhgd"]),
            {"optimizer": "schedule-free-adamw", "warmup_steps": 7},
            {"optimizer": "clipped-scion", "norm": "sign", "constrained": True, "short_step": True, "radius": 2},
            {"optimizer": "shampoo", "precondition_frequency": 3, "eps": 0.1},
        ]
        self.hold_races({**FOUR_VARIABLES, "noise": 0.1}, runs)

    def test_shapes(self):
        layered = [{"optimizer": name} for name in ["muon", "soap", "shampoo"]] + SWITCHED[:1] + TYPED_RULES[1:5]
        for shapes in ["2x2", "3x1, 1"]:
            self.hold_races({**FOUR_VARIABLES, "noise": 0.1}, [{**run, "shapes": shapes} for run in layered])

    def test_every_schedule(self):
        for run in [{"optimizer": "momentum"}, TYPED_RULES[2]]:
            self.hold_races(FOUR_VARIABLES, [{**run, "schedule": schedule} for schedule in SCHEDULES])

    def test_conjugate_gradients_stop_where_ours_do(self):
        rule = "init old = 1; p = -g + dot(g, g)/old*p; old = dot(g, g); x = x - dot(g, p)/dot(p, hvp(p))*p"
        self.hold_races({"formula": "x^2 + y^2", "start": [1, 2]}, [{"rule": rule}])
        self.hold_races({"preset": "valley"}, [{"rule": f"stop if norm(g) < 1e-9; {rule}"}])

    def test_the_functions_of_formulas(self):
        for formula in [
            "erf(x) + erfc y + cot(x + 1)^2 + sec(y/2) + csch(x + 2) + coth(y + 2) + asinh(x) + hypot(x, y, 1)",
            "f(e, w) = e pi + cbrt(w - 3) + root(e - 2, 5) + softplus(w) + sigmoid(e) + 2^-e + 2^3^0.5 w",
            "(x^2 if x > 0.4 else 0.16) + max(y, 0.1)^2 + clip(x, 0, 0.45) + |y| + (x < y) - -x/3",
            "1 if x > 0 else y",
        ]:
            self.hold_races({"formula": formula, "start": [0.5, 0.3], "steps": 20, "goal": "max"}, [{}])

    def test_tuned_rates(self):
        self.hold_races({"preset": "valley", "tune": True, "steps": 30}, [{"optimizer": "adam"}, {"optimizer": "sam"}])
        self.hold_training({**NETWORK, "tune": True}, [{"optimizer": "adam"}])

    def test_every_rule_on_a_network(self):
        self.hold_training({**NETWORK, "seed": 3}, RUNS)

    def test_every_norm_of_scion(self):
        runs = [
            {"optimizer": "scion", "input_norm": "column", "hidden_norm": "row", "output_norm": "spectral"},
            {"optimizer": "scion", "norm": "sign"},
            {"optimizer": "clipped-scion", "norm": "euclidean"},
            {"optimizer": "clipped-scion", "constrained": True, "short_step": True},
            {"optimizer": "clipped-scion", "constrained": True, "short_step": True, "input_norm": "row"},
        ]
        self.hold_training(NETWORK, runs)

    def test_other_networks(self):
        table = "a,kind,y\n" + "".join(f"{row % 7},{'uv'[row % 2]},{row * 0.37 % 5}\n" for row in range(40))
        runs = [{"optimizer": "adamw", "schedule": {"kind": "wsd"}}, {"optimizer": "muon"}]
        for spec in [
            {"data": "digits", "activation": "relu", "hidden": [32], "batch": 32, "steps": 100},
            {"data": table, "batch": 0, "activation": "square", "biases": False, "initial": "orthogonal"},
            {"loss": "mse", "parametrization": "mup", "layer_rates": [2, 1, 0.5], "activation": "scaled-relu"},
            {"parametrization": "mean-field", "output_bias": False, "train_share": 0.5},
        ]:
            self.hold_training({**NETWORK, **spec}, runs)
