"""The widget without a browser, and the manual's examples. tests/browser/notebook.spec.js has it in JupyterLab."""

import base64
import re

import nbclient
import nbformat
import pytest
import talweg
from conftest import ROOT


def test_the_spec_is_resolved_and_the_report_follows_it():
    lab = talweg.Lab({"formula": "x^2 + y^2", "runs": [{"optimizer": "sgd", "lr": 0.1}], "start": [1, 1]})
    assert lab.spec["steps"] > 0
    assert lab.report is lab.report
    lab.patch({"runs.0.lr": 0.25})
    assert list(lab.report.result["runs"][0]["path"][1]) == [0.5, 0.5]

    before = lab.spec
    lab.spec["runs"].clear()
    with pytest.raises(talweg.InputError, match="^steps: "):
        lab.spec = {"steps": -1}
    assert lab.spec == before
    lab.spec = "fit"
    assert "parameters" in lab.report.result


def test_the_page_can_read_only_the_widgets_files():
    lab = talweg.Lab()
    sent = []
    lab.send = lambda message, buffers: sent.append(buffers)
    for name in ["talweg.js", "moby-dick/config.json", "../lab.py", talweg.__file__]:
        lab._handle_custom_msg({"kind": "read", "name": name}, [])
    assert [len(buffers) for buffers in sent] == [1, 1, 0, 0]


def test_the_tour_runs_from_start_to_finish_and_keeps_a_picture():
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    nbclient.execute(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [output for cell in cells for output in cell.outputs if output.get("name") == "stderr"] == []
    widget, picture = cells[1].outputs
    assert "application/vnd.jupyter.widget-view+json" in widget.data
    assert len(base64.b64decode(picture.data["image/png"])) > 20_000
    assert cells[-1].outputs[0].data["text/plain"] == "array([ 1., -2.,  3.])"


@pytest.mark.filterwarnings("ignore::talweg.TalwegWarning")
def test_the_manuals_examples_run():
    for page, least in [("README.md", 1), ("docs/python.md", 5)]:
        examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert len(examples) >= least
        # What the examples leave to their reader.
        given = {"measure": lambda solvent, heat: len(solvent) * heat}
        exec("\n".join(examples), given)  # noqa: S102
