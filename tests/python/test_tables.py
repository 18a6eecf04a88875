import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
import talweg
from conftest import as_json

DOSE = np.geomspace(0.01, 1, 12)
TABLE = pandas.DataFrame({"dose": DOSE, "rate": 200 * DOSE / (0.06 + DOSE) + np.sin(np.arange(12))})


def fit(data):
    return talweg.run({"lab": "fit", "data": data, "model": "rate = vmax*dose/(km + dose)", "runs": []})


def test_a_table_gives_the_same_fit_in_every_form():
    TABLE.to_csv("plain.csv", index=False)
    TABLE.to_csv("german.CSV", index=False, sep=";", decimal=",", encoding="utf-16")
    TABLE.to_excel("book.xlsx", index=False)
    expected = fit(TABLE).result["parameters"]
    assert expected["vmax"] == pytest.approx(200, abs=2)

    rows = [list(TABLE.columns), *TABLE.to_numpy()]
    frames = [TABLE.set_index("dose"), TABLE.set_index("dose", drop=False), TABLE.set_axis(range(50, 62))]
    for data in ["plain.csv", Path("plain.csv"), "german.CSV", "book.xlsx", rows, *frames]:
        assert fit(data).result["parameters"] == pytest.approx(expected, rel=1e-9)


def test_a_guessed_sheet_is_said():
    with pandas.ExcelWriter("book.xlsx") as writer:
        TABLE.head(2).to_excel(writer, sheet_name="Pilot", index=False)
        TABLE.to_excel(writer, sheet_name="Main", index=False)
    with pytest.warns(talweg.TalwegWarning, match="the largest is read: “Main”") as caught:
        assert fit("book.xlsx").warnings == [str(caught[0].message)]


@pytest.mark.filterwarnings("ignore::talweg.TalwegWarning")
def test_missing_values_and_categories_reach_the_planner():
    frame = pandas.DataFrame(
        {
            "metal, form": pandas.Categorical(["Pt", "Ni", "Pt", "Ni", "Pt", "Ni"]),
            "heat": pandas.array([10, 20, 30, 40, 50, 60], dtype="Int64"),
            "yield": [1.5, 2.5, 4.0, 3.0, 2.0, np.nan],
        }
    )
    text = '"metal, form",heat,yield\nPt,10,1.5\nNi,20,2.5\nPt,30,4\nNi,40,3\nPt,50,2\nNi,60,\n'
    from_frame, from_text = (talweg.run({"lab": "bayes", "data": data}).result for data in (frame, text))
    assert as_json(from_frame) == as_json(from_text)


def test_a_shape_may_be_a_geometry_or_numbered_columns():
    corners = [(0, 0), (4, 0), (4, 3), (0, 3), (0, 0)]
    rectangle = SimpleNamespace(__geo_interface__={"type": "Polygon", "coordinates": (corners,)})
    for shape in [rectangle, pandas.DataFrame(corners), np.array(corners)]:
        report = talweg.run({"lab": "covering", "shape": shape, "n": 1, "baselines": [], "restarts": 1})
        assert report.result["radius"] == pytest.approx(2.5, rel=1e-6)


def test_a_saved_spec_cannot_read_a_file():
    TABLE.to_csv("private.csv", index=False)
    Path("theirs.json").write_text(json.dumps({"lab": "fit", "data": "private.csv"}))
    with pytest.raises(talweg.InputError, match="^data: "):
        talweg.run("theirs.json")


def test_saving_spares_the_table_that_was_read():
    TABLE.to_csv("curve.csv", index=False)
    lab = talweg.Lab()
    lab.spec = {"lab": "fit", "data": "curve.csv"}
    for report in [fit("curve.csv"), lab.report]:
        with pytest.raises(talweg.InputError, match="would replace.*another folder"):
            report.save(".")
    assert list(Path().iterdir()) == [Path("curve.csv")]


def test_plain_forms_of_a_table_give_the_same_fit():
    expected = fit(TABLE).result["parameters"]
    TABLE.to_csv("run.001", index=False)
    forms = [
        TABLE.to_dict("list"),
        TABLE.to_dict("records"),
        TABLE.set_index("dose")["rate"],
        TABLE.to_records(index=False),
    ]
    for data in [*forms, "run.001"]:
        assert fit(data).result["parameters"] == expected


@pytest.mark.parametrize("labels", [[0, 1], [1, 2], ["1", "2"]])
def test_numbers_in_the_header_are_no_row(labels):
    frame = pandas.DataFrame([[1, 20], [2, 40], [3, 60], [4, 80]], columns=labels)
    result = talweg.run({"lab": "fit", "data": frame, "model": "column_2 = a*column_1"}).result
    assert result["parameters"]["a"] == pytest.approx(20, rel=1e-12)


@pytest.mark.filterwarnings("ignore::talweg.TalwegWarning")
def test_categories_are_kept_or_said_to_be_numbers():
    frame = pandas.DataFrame(
        {"additive": ["None", "salt"] * 3, "lot": pandas.Categorical([1, 5, 9] * 2), "y": range(6)}
    )
    report = talweg.run({"lab": "bayes", "data": frame, "batch": 8})
    assert "“lot” are read as numbers" in report.warnings[0]
    assert set(report.table("suggestions")["additive"]) == {"None", "salt"}


def test_walls_may_be_a_list_of_geometries():
    lines = [[[0.5, 0], [0.5, 0.4]], [[0.2, 0.7], [0.9, 0.7]]]
    geometries = [SimpleNamespace(__geo_interface__={"type": "LineString", "coordinates": line}) for line in lines]
    spec = {"lab": "covering", "centres": [[0.3, 0.3]], "steps": 0}
    radii = [talweg.run({**spec, "walls": walls}).result["radius"] for walls in (geometries, lines, [])]
    assert radii[0] == radii[1] > radii[2]
