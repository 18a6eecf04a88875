import json
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import talweg
from conftest import COMMAND, ROOT, as_json, report_of_command

RACE = {"formula": "x^2 + 10y^2", "start": [1, 1], "steps": 50, "runs": [{"optimizer": "sgd", "lr": 0.05}]}
# It would take hours.
ENDLESS = {"lab": "compare", "budget": 50_000, "problems": ["digits"], "seeds": 200}


def without_timings(result):
    for method in result.get("methods", []):
        method.pop("milliseconds", None)
    return result


def test_a_path_is_an_array_of_the_exact_iterates():
    path = talweg.run(RACE).result["runs"][0]["path"]
    assert path.dtype == np.float64
    np.testing.assert_allclose(path[:20, 0], 0.9 ** np.arange(20), rtol=1e-14)


@pytest.mark.filterwarnings("ignore::talweg.TalwegWarning")
@pytest.mark.parametrize("lab", [lab["id"] for lab in talweg.labs()])
def test_every_lab_gives_the_commands_report(lab):
    spec = {"lab": lab, "preset": "quick", "backend": "cpu"}
    report = pickle.loads(pickle.dumps(talweg.run(spec)))
    printed = report_of_command(spec)
    assert without_timings(as_json(report.result)) == without_timings(printed["result"])
    assert (report.spec, report.warnings) == (printed["spec"], printed["warnings"])
    assert [claim["claim"] for claim in report.claims] == [claim["claim"] for claim in printed["claims"]]
    assert report.svg().startswith("<svg")


def test_maps_and_long_lists_are_arrays():
    result = talweg.run({"lab": "sweep", "resolution": 16, "outputs": ["loss", "stop"]}).result
    assert result["loss"].shape == result["stop"].shape == (16, 16)
    assert result["stop"].dtype.kind == "U"
    curve = talweg.run({"lab": "training", "preset": "quick"}).result["runs"][0]
    assert (curve["train"]["loss"].dtype, curve["steps"].dtype) == (np.float64, np.int64)


def test_a_spec_may_be_text_a_link_a_file_or_a_name():
    Path("race.json").write_text(json.dumps(RACE))
    link = talweg.encode_link(RACE)
    with_arrays = {**RACE, "start": np.ones(2), "steps": np.int64(50)}
    for spec in [json.dumps(RACE), link, f"https://example.org/#{link}", "race.json", Path("race.json"), with_arrays]:
        assert talweg.resolve(spec) == talweg.decode_link(link)
    assert talweg.resolve("fit")["lab"] == "fit"


circular = {}
circular["runs"] = [circular]


@pytest.mark.parametrize(
    ("spec", "path", "words"),
    [
        ({"runs": [{"optimizer": "adam", "lr": -1}]}, "runs.0.lr", "-1"),
        ({"runs": [{"optimizer": "adam", "lr": float("nan")}]}, "runs.0.lr", "finite"),
        ({"start": np.array([1, np.inf])}, "start.1", "finite"),
        ({"formula": "x^2 +"}, "formula", "^"),
        ({"stpes": 5}, "stpes", "steps"),
        ({"steps": {1, 2}}, "steps", "set"),
        ({"lab": "fit", "data": "absent.csv"}, "data", "absent.csv"),
        ({"lab": "bays"}, "lab", "bayes"),
        (circular, "runs", "nested"),
    ],
)
def test_bad_input_names_its_key(spec, path, words):
    with pytest.raises(talweg.InputError) as caught:
        talweg.run(spec)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert error.path == path
    assert str(error).startswith(f"{path}: ") and words in str(error)


def test_warnings_point_at_the_caller():
    with pytest.warns(talweg.TalwegWarning) as caught:
        report = talweg.run({"lab": "bayes", "data": "a,y\n1,2\n2,oops\n3,5\n4,1\n"})
    assert [str(warning.message) for warning in caught] == report.warnings
    assert {warning.filename for warning in caught} == {__file__}


def test_figures_are_those_of_the_command():
    report = talweg.run(RACE)
    report.save("python", size=(800, 600))
    report_of_command(RACE, "--out", "command", "--size", "800x600")
    python, command = (
        {path.name: path.read_bytes() for path in Path(name).iterdir()} for name in ("python", "command")
    )
    assert python == command
    assert python["map.png"] == report.png(size=(800, 600))
    assert len(report.table("summary")) == 1
    with pytest.raises(talweg.InputError, match="convergence"):
        report.svg("curves")


def test_other_threads_go_on_and_progress_can_stop_a_run():
    ticks = []
    fractions = []
    is_over = threading.Event()

    def tick():
        while not is_over.wait(0.002):
            ticks.append(time.monotonic())

    def on_progress(fraction):
        fractions.append(fraction)
        if len(fractions) == 10:
            raise TimeoutError

    threading.Thread(target=tick).start()
    with pytest.raises(TimeoutError):
        talweg.run(ENDLESS, progress=on_progress, threads=1)
    is_over.set()
    assert fractions == sorted(fractions) and fractions[-1] > 0
    # Holding the GIL between two calls of `on_progress` would allow one tick for each.
    assert len(ticks) > 3 * len(fractions)

    used = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - used < 0.1


def test_a_long_run_shows_a_bar_on_a_terminal():
    script = f"""
import io, signal, sys, talweg
class Terminal(io.StringIO):
    def isatty(self): return True
    def write(self, text):
        if "%" in text:
            print(text)
            signal.raise_signal(signal.SIGINT)
sys.stderr = Terminal()
talweg.run({ENDLESS})
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=False)
    assert "so far" in output.stdout


def test_ctrl_c_stops_a_run():
    script = f"import talweg; talweg.run({ENDLESS}, progress=lambda _: print(flush=True))"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=10)[1]


def test_the_command_has_its_exit_codes_and_stops_on_ctrl_c():
    refused = subprocess.run([COMMAND, "run", "-"], input='{"steps": -1}', capture_output=True, text=True, check=False)
    assert (refused.returncode, refused.stderr[:14]) == (2, "error: steps: ")

    Path("spec.json").write_text(json.dumps(ENDLESS))
    with subprocess.Popen([COMMAND, "run", "spec.json", "--out", "started"]) as child:
        while not Path("started").exists() and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=10) == -signal.SIGINT


def test_the_package_is_typed_and_has_the_version_of_the_npm_package():
    folder = Path(talweg.__file__).parent
    assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()
    assert talweg.__version__ == json.loads((ROOT / "package.json").read_text())["version"]
