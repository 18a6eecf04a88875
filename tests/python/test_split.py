import multiprocessing
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas
import pytest
import talweg
from conftest import as_json
from dask.distributed import Client

pytestmark = pytest.mark.filterwarnings("ignore::talweg.TalwegWarning")

X = np.linspace(-1, 1, 60)
# A formula without randomness, one with noise and a budget of its own, one that some runs fail on, and two networks.
SPEC = {
    "lab": "compare",
    "backend": "cpu",
    "seed": 7,
    "seeds": 3,
    "budget": 30,
    "problem": 2,
    "problems": [
        "valley",
        {"preset": "noisy-bowl", "steps": 45},
        {"formula": "log(x) + y^2", "start": [1, 1], "scatter": 0.3},
        {"data": "moons", "hidden": [6]},
        {"data": pandas.DataFrame({"x": X, "y": np.sin(3 * X)}), "target": "y", "hidden": [4]},
    ],
    "runs": [{"rule": "m = b*m + g; x = x - lr*sign(m)", "tune": ["b"]}, {"optimizer": "adam"}],
}


@pytest.fixture(scope="module")
def whole():
    return talweg.run(SPEC)


def assert_same(split, whole):
    for key in ["result", "spec", "warnings", "compute", "figures", "arrays"]:
        assert as_json(getattr(split, key)) == as_json(getattr(whole, key)), key
    assert split.files == whole.files


def test_a_dask_cluster_gives_the_same_report(whole):
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        assert_same(talweg.run(SPEC, executor=client.get_executor()), whole)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count > 0).values())


def test_processes_give_the_same_report(whole):
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert_same(talweg.run(SPEC, executor=pool), whole)


def test_there_is_a_task_for_each_tuning_and_for_each_seed_of_a_problem(whole):
    tasks = []
    fractions = []

    class Counting(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            tasks.append(arguments)
            return super().submit(function, *arguments)

    with Counting(2) as pool:
        assert_same(talweg.run(SPEC, executor=pool, progress=fractions.append), whole)
    assert len(set(tasks)) == 5 * (2 + 3)
    assert fractions == sorted(fractions) and fractions[-1] == 1


def test_a_workers_failure_cancels_the_other_tasks():
    futures = []

    class Failing:
        def submit(self, *_):
            futures.append(Future())
            if len(futures) == 3:
                futures[-1].set_exception(MemoryError())
            return futures[-1]

    with pytest.raises(MemoryError):
        talweg.run(SPEC, executor=Failing())
    assert sum(future.cancelled() for future in futures) == len(futures) - 1


def test_only_a_comparison_is_split():
    with ThreadPoolExecutor() as pool, pytest.raises(talweg.InputError, match="^lab: .*compare"):
        talweg.run("sweep", executor=pool)
