"""`talweg python --optimizers`: the classes work in a training loop of one's own."""

import io
import json
import unittest

import torch
from support import BUILT_IN, SWITCHED, TOLERANCE, TYPED_RULES, execute, miss, report, talweg

RUNS = [*({"optimizer": name} for name in BUILT_IN), *SWITCHED, *TYPED_RULES]


def exported(spec, model):
    """The optimizer and the schedule that the module's own docstring makes."""
    names = execute(talweg("python", "--optimizers", spec=spec))
    usage = "\n".join(line.strip() for line in names["__doc__"].splitlines() if line.startswith(" "))
    names = execute(usage, {**names, "model": model, "schedule": None})
    return names["optimizer"], names["schedule"]


def step(optimizer, loss):
    if getattr(optimizer, "needs_closure", False):
        optimizer.step(loss)
    else:
        optimizer.zero_grad(set_to_none=False)
        loss().backward()
        optimizer.step()


def convolutional_network():
    torch.manual_seed(0)
    layers = [torch.nn.Conv2d(1, 3, 2), torch.nn.Tanh(), torch.nn.Flatten(), torch.nn.Linear(12, 2)]
    return torch.nn.Sequential(*layers)


class Classes(unittest.TestCase):
    def test_the_classes_of_pytorchs_own_optimizers_follow_our_paths(self):
        for name in [
            "sgd",
            "momentum",
            "nesterov",
            "adagrad",
            "rmsprop",
            "adam",
            "adamw",
            "nadam",
            "radam",
            "adadelta",
        ]:
            with self.subTest(name):
                spec = {"preset": "meander", "steps": 60, "runs": [{"optimizer": name, "schedule": {"kind": "rex"}}]}
                expected = report(spec)["result"]["runs"][0]["path"]
                point = torch.nn.ParameterList([torch.tensor(expected[0], dtype=torch.float64)])
                optimizer, schedule = exported(spec, point)
                self.assertNotIn("torch", type(optimizer).__module__)

                path = [point[0].tolist()]
                for _ in range(60):
                    step(optimizer, lambda x=point[0]: x[0] ** 2 / 20 + (x[1] - x[0].sin()) ** 2)
                    schedule.step()
                    path.append(point[0].tolist())
                self.assertLess(miss(path, expected), TOLERANCE)

    def test_every_class_trains_in_single_precision_and_resumes_from_a_checkpoint(self):
        images = torch.linspace(-1, 2, 72, dtype=torch.float32).reshape(8, 1, 3, 3).sin()
        labels = torch.arange(8) % 2

        def train(model, optimizer, steps):
            torch.manual_seed(1)
            for _ in range(steps):
                step(optimizer, lambda: torch.nn.functional.cross_entropy(model(images), labels))
            return torch.nn.utils.parameters_to_vector(model.parameters()).detach()

        for run in RUNS:
            with self.subTest(run=json.dumps(run)):
                spec = {"lab": "training", "runs": [run]}
                torch.set_default_dtype(torch.float32)
                first, second = convolutional_network(), convolutional_network()
                optimizer, _ = exported(spec, first)
                self.assertIsInstance(optimizer, torch.optim.Optimizer)
                start = train(first, optimizer, 0)
                self.assertFalse(torch.equal(train(first, optimizer, 5), start))

                checkpoint = io.BytesIO()
                torch.save([first.state_dict(), optimizer.state_dict()], checkpoint)
                checkpoint.seek(0)
                resumed, _ = exported(spec, second)
                for target, state in zip([second, resumed], torch.load(checkpoint)):
                    target.load_state_dict(state)
                self.assertLess(miss(train(second, resumed, 5), train(first, optimizer, 5)), 1e-4)

    def test_a_closure_may_call_backward_and_is_asked_for(self):
        model = torch.nn.Linear(2, 1, dtype=torch.float64)
        optimizer, _ = exported({"runs": [{"optimizer": "sam", "lr": 0.1, "rho": 0.5}]}, model)
        with self.assertRaisesRegex(ValueError, "more than the gradient"):
            optimizer.step()

        def closure():
            optimizer.zero_grad()
            loss = model.bias.square().sum() / 2
            loss.backward()
            return loss

        torch.nn.init.ones_(model.bias)
        self.assertEqual(optimizer.step(closure).item(), 0.5)
        self.assertAlmostEqual(model.bias.item(), 1 - 0.1 * 1.5)
