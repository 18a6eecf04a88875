import json

import numpy as np
import pytest
import talweg
from conftest import ROOT

PYTORCH = json.loads((ROOT / "tests/reference/classic-optimizers.json").read_text())


def test_it_follows_pytorch():
    assert len(PYTORCH["cases"]) == 45
    for case in PYTORCH["cases"]:
        run = {"optimizer": case["optimizer"], "schedule": case.get("schedule"), **case["hyper"]}
        formula = PYTORCH["landscapes"][case["landscape"]]["formula"]
        stepper = talweg.Stepper(run, start=case["start"], steps=case["steps"])
        path = [stepper.x]
        while not stepper.done:
            if stepper.tell(talweg.evaluate(formula, stepper.ask()).gradient):
                path.append(stepper.x)
        np.testing.assert_allclose(np.array(path)[case["at"]], case["xy"], rtol=0, atol=1e-12)


def test_points_keep_the_shape_of_the_start():
    stepper = talweg.Stepper({"optimizer": "sgd", "lr": 0.5}, start=np.ones((2, 3), dtype=np.float32), steps=2)
    gradient = np.arange(6).reshape(3, 2)
    with pytest.raises(talweg.InputError, match=r"gradient: .*\(2, 3\)"):
        stepper.tell(gradient)
    assert stepper.tell(gradient.T)
    np.testing.assert_array_equal(stepper.x, 1 - 0.5 * gradient.T)
    assert (stepper.step, stepper.lr, stepper.done) == (1, 0.5, False)


def test_rates_are_pytorchs_cosine():
    rates = talweg.rates({"kind": "cosine"}, lr=2, steps=10)
    np.testing.assert_allclose(rates, 1 + np.cos(np.pi * np.arange(10) / 10), rtol=1e-14)


@pytest.mark.parametrize(
    ("run", "options", "path"),
    [
        ({"optimizer": "adma"}, {}, "optimizer"),
        ({"optimizer": "adam"}, {"steps": -1}, "steps"),
        ({"optimizer": "adam"}, {"steps": 10**400}, "steps"),
        ({"optimizer": "adam"}, {"start": ["1"]}, "start"),
        ({"optimizer": "adam"}, {"seed": 0.5}, "seed"),
    ],
)
def test_bad_input_names_its_key(run, options, path):
    with pytest.raises(talweg.InputError) as caught:
        talweg.Stepper(run, **{"start": [1, 2], "steps": 5, **options})
    assert caught.value.path == path
