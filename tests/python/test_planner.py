import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest
import talweg


def test_it_finds_a_minimum_and_predicts_it():
    planner = talweg.Planner(bounds=np.array([[-2, 2], [0.001, 10]]), log=[1])
    for _ in range(8):
        for suggestion in planner.ask(3):
            a, b = suggestion.x
            planner.tell(np.array(suggestion.x), (a - 1) ** 2 + (np.log10(b) + 1) ** 2)
    assert planner.best[0].y[0] < 0.01
    near, far = planner.predict([1, 0.1]), planner.predict([0, 1])
    assert near.predicted[0] == pytest.approx(0, abs=0.01)
    assert far.predicted[0] == pytest.approx(2, abs=3 * far.sd[0])
    assert near.sd[0] < far.sd[0] < 0.5
    assert planner.validate()[0].is_informative
    assert planner.importance().shape == (1, 2)


def test_categories_constraints_and_rows_by_name():
    planner = talweg.Planner(
        inputs=["solvent", "heat"],
        bounds=[None, (20, 120)],
        levels={"solvent": ["THF", "toluene"]},
        constraints="if solvent = THF then heat <= 66",
        goal=["max", {"at_most": 5}],
    )
    planner.tell(pandas.Series({"heat": 80, "solvent": "toluene"}), [41, 3])
    assert planner.observations == [talweg.Observation(["toluene", 80], [41, 3])]
    assert all(solvent == "toluene" or heat <= 66 for solvent, heat in (each.x for each in planner.ask(12)))


def test_candidates_run_out_and_a_failure_is_not_repeated():
    planner = talweg.Planner(
        candidates=pandas.DataFrame({"a": [1, 2, 3], "b": [5, 4, 9]}), inputs=["a", "b"], noisy=False
    )
    first, second = planner.ask(2)
    planner.fail(first)
    planner.cancel(second.x)
    assert not planner.used_up
    rest = [each.x for each in planner.ask(3)]
    assert planner.used_up
    assert sorted([first.x, *rest]) == [[1, 5], [2, 4], [3, 9]]


def test_names_booleans_and_whole_numbers_come_back_as_they_went_in():
    planner = talweg.Planner(
        {"layers": (1, 8)},
        whole=["layers"],
        levels={"stir": [True, False]},
        outcomes=["yield", "cost"],
        goal=["max", "min"],
    )
    (suggestion,) = planner.ask()
    assert [type(setting) for setting in suggestion.x] == [int, bool]
    planner.tell({"stir": np.False_, "layers": 3}, pandas.Series({"cost": 3, "yield": 90}))
    planner.tell(planner.observations[0], {"yield": 80, "cost": 4})
    assert planner.observations == [talweg.Observation([3, False], y) for y in ([90, 3], [80, 4])]


def test_threads_may_share_a_planner():
    planner = talweg.Planner([[0, 1]])

    def experiment(_):
        (x,) = planner.ask()[0].x
        planner.tell(x, (x - 0.3) ** 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(experiment, range(16)))
    assert len(planner.observations) == 16


def test_an_interrupted_ask_changes_nothing():
    points = np.random.default_rng(0).random((150, 6))
    interrupted, untouched = (talweg.Planner([[0, 1]] * 6) for _ in range(2))
    for planner in (interrupted, untouched):
        for x in points:
            planner.tell(x, np.sin(5 * x).sum())

    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    with pytest.raises(KeyboardInterrupt):
        interrupted.ask(30)
    signal.signal(signal.SIGALRM, earlier)
    assert interrupted.ask() == untouched.ask()


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda _: talweg.Planner([[1, 0]]), "bounds"),
        (lambda planner: planner.ask(1.5), "count: "),
        (lambda planner: planner.ask(101), "100"),
        (lambda planner: planner.tell([0.5], 1), "x: "),
        (lambda planner: planner.tell([0.5, 0.5], None), "outcomes: "),
        (lambda planner: planner.tell([0.5, 0.5], float("nan")), "outcomes: .*fail"),
        (lambda planner: planner.tell([0.5, 0.5], {"yield": 1}), "outcomes: .*y1"),
        (lambda planner: planner.tell(planner.ask(2), [1, 2]), "x: .*one experiment"),
        (lambda planner: planner.predict([0.5, 0.5]), "no model"),
    ],
)
def test_bad_input_is_refused(act, words):
    with pytest.raises(talweg.InputError, match=words):
        act(talweg.Planner([[0, 1], [0, 1]]))
